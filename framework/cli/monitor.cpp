#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/interruption.hpp>
#include <failover/base/log.hpp>
#include <failover/base/subprocess.hpp>
#include <failover/monitor/summary.hpp>
#include <failover/monitor/trends.hpp>
#include <failover/monitor/watch.hpp>

#include "commands.hpp"

namespace failover {
namespace {

constexpr std::size_t longest_series = 3600;
constexpr Duration longest_settling = 10min;

struct MonitorArguments {
    std::optional<pid_t> pid;
    std::string name;
    Strings command;
    bool json = false;
    bool settle = false;
    std::map<std::string, std::string> values;  // by option
};

Settings monitor_settings(const MonitorArguments& arguments) {
    return Settings::from({{.name = "--duration", .type = SettingType::duration, .min = 1},
                           {.name = "--interval", .type = SettingType::duration, .fallback = "1s", .min = 20},
                           {.name = "--settle-cpu", .type = SettingType::number, .fallback = "0.05"},
                           {.name = "--settle-window",
                            .type = SettingType::duration,
                            .fallback = "1s",
                            .min = 100,
                            .max = 600'000}},
                          arguments.values, "option");
}

// One watch, from its first reading to its report.
class Monitoring {
public:
    Monitoring(const MonitorArguments& arguments, std::stop_token stop)
        : settings_(monitor_settings(arguments)),
          stop_(std::move(stop)),
          watch_(arguments.pid ? monitor::Watch(*arguments.pid) : monitor::Watch(arguments.name)),
          deadline_(settings_.given("--duration") ? Clock::now() + settings_.duration("--duration")
                                                  : Instant::max()) {}

    void watch_to_end() {
        while (read() && !watch_.gone()) {
            rest();
        }
    }

    // Returns the command's exit status, or nothing if it had to be ended.
    std::optional<int> watch_command(const Command& command) {
        std::optional<Subprocess> child;
        try {
            child.emplace(command);
        } catch (const std::system_error& error) {
            throw InputError(error.what());
        }
        std::optional<int> status;
        do {
            status = child->wait(pause_);
        } while (read() && !status);
        if (status) {
            child->detach();
        } else {
            child->signal(SIGTERM);
            child->wait(5s);
        }
        return status;
    }

    bool await_settling() {
        if (!settings_.given("--duration")) {
            deadline_ = Clock::now() + longest_settling;
        }
        monitor::Settling settling(settings_.number("--settle-cpu"), settings_.duration("--settle-window"));
        for (bool going = true; going && !settling.settled(); settling.add(step_)) {
            rest();
            going = read();
        }
        return settling.settled();
    }

    Json figures() const {
        Json figures = watch_.figures();
        figures["series"] = series_;
        return figures;
    }

private:
    void rest() const { sleep_until(std::min(Clock::now() + pause_, deadline_), stop_); }

    // Returns false once the time is up.
    bool read() {
        const Instant began = Clock::now();
        step_ = watch_.read();
        // Often, since what a process spends after its last reading is lost; but within 5% of a core.
        pause_ = std::clamp<Duration>(std::chrono::ceil<Duration>(20 * (Clock::now() - began)), 20ms, 1s);
        interval_.append(step_);
        if (interval_.elapsed >= settings_.duration("--interval")) {
            series_.push_back(monitor::figures_of(std::exchange(interval_, {})));
            series_.back()["time"] = epoch_ms();
            log::write(log::Level::info, monitor::summarize_step(series_.back()));
            if (series_.size() > longest_series) {
                series_.pop_front();
            }
        }
        return Clock::now() < deadline_ && !stop_.stop_requested();
    }

    Settings settings_;
    std::stop_token stop_;
    monitor::Watch watch_;
    Instant deadline_;
    Duration pause_ = 20ms;
    monitor::Usage step_;
    monitor::Usage interval_;
    std::deque<Json> series_;
};

int run_monitor(const MonitorArguments& arguments) {
    const Interruption interruption;
    if (!arguments.pid && arguments.name.empty()) {
        throw InputError("give --pid or --name");
    }
    Monitoring monitoring(arguments, interruption.token());
    Json result{{"format", 1}};
    Verdict verdict = Verdict::pass;
    if (!arguments.command.empty()) {
        // With --json, standard output holds nothing else.
        const auto status =
            monitoring.watch_command({.argv = arguments.command,
                                      .input = STDIN_FILENO,
                                      .output = arguments.json ? STDERR_FILENO : STDOUT_FILENO,
                                      .errors = STDERR_FILENO});
        result["command_status"] = status ? Json(*status) : Json();
        if (status != 0) {
            verdict = Verdict::fail;
            log::warning("the command {}",
                         status ? fmt::format("exited with status {}", *status) : "was ended");
        }
    } else if (!arguments.settle) {
        monitoring.watch_to_end();
    }
    if (arguments.settle) {
        result["settled"] = monitoring.await_settling();
        if (result["settled"] == false) {
            verdict = std::max(verdict, Verdict::inconclusive);
            log::warning("CPU use did not settle");
        }
    }
    result.update(monitoring.figures());
    std::cout << (arguments.json ? to_text(result, 2) + "\n" : monitor::summarize(result));
    return interruption.exit_status(exit_status(verdict));
}

}  // namespace

Subcommand monitor_command(CLI::App& app) {
    const auto arguments = std::make_shared<MonitorArguments>();
    CLI::App* const command =
        app.add_subcommand("monitor", "Show a process's resource use, over time or across a command");
    CLI::Option* const pid = command->add_option("--pid", arguments->pid, "This process and its descendants");
    command->add_option("--name", arguments->name, "Every process of this name, across restarts")
        ->excludes(pid);
    const auto add_value = [&](const std::string& option, const std::string& type, const std::string& help) {
        return command->add_option(option, arguments->values[option], help)->type_name(type);
    };
    add_value("--duration", "D", "End after this long");
    add_value("--interval", "D", "Time between progress lines (1s)");
    CLI::Option* const settle =
        command->add_flag("--settle", arguments->settle, "Go on until CPU use has settled");
    add_value("--settle-cpu", "N", "The share of a core that counts as settled (0.05)")->needs(settle);
    add_value("--settle-window", "D", "How long CPU use must stay that low (1s)")->needs(settle);
    command->add_flag("--json", arguments->json, "Print JSON");
    command->add_option("COMMAND", arguments->command, "After --, a command to run while watching");
    return {command, [arguments] { return run_monitor(*arguments); }};
}

}  // namespace failover
