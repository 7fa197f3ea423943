#include <csignal>
#include <mutex>
#include <thread>

#include <failover/script/script_process.hpp>
#include <failover/scripted/scripted.hpp>

namespace failover {
namespace {

// Otherwise the shell around the tool would die of SIGTERM at once, and the tool's own status be lost.
constexpr std::string_view status_keeper = "trap 'exit $?' TERM; ";

class ScriptExternalTool final : public ExternalTool {
public:
    explicit ScriptExternalTool(const Context& context)
        : context_(context),
          script_(Script::of_key(context, "script.tool")),
          timeout_(context.settings.duration("script.timeout")) {
        script_.command.insert(0, status_keeper);
    }

    bool judges() const override { return true; }

    void start() override {
        process_.emplace(context_, script_, ScriptProcess::Manner{.listens = true});
        watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    }

    void task_began(std::int64_t task) override { tell({{"event", "task_began"}, {"task", task}}); }

    void fault_changed(const FaultPeriod& fault) override {
        tell({{"event", fault.ended ? "fault_ended" : "fault_began"},
              {"id", fault.id},
              {"type", fault.type},
              {"nodes", fault.nodes}});
    }

    Judgement task_ended(const Timeline& timeline, const std::stop_token& /*stop*/) override {
        tell({{"event", "task_ended"},
              {"task", timeline.task},
              {"recovered", timeline.recovered.has_value()}});
        return {};
    }

    std::optional<Finding> alarm() override {
        const std::scoped_lock lock(mutex_);
        return std::exchange(alarm_, std::nullopt);
    }

    Judgement finish(const std::stop_token& stop) override {
        watcher_ = {};
        if (!over_) {
            kill(-process_->pid(), SIGTERM);
            process_->renew_allowance();
            if (!await_end(Clock::now() + timeout_, stop, true) && !stop.stop_requested()) {
                raise(Verdict::error, process_->describe("end after SIGTERM", timeout_));
            }
        }
        process_.reset();
        std::optional<Finding> finding = alarm();
        return finding ? Judgement{{std::move(*finding)}} : Judgement();
    }

private:
    void tell(Json event) {
        event["time"] = epoch_ms(Clock::now());
        const std::scoped_lock lock(mutex_);
        if (untold_.size() < most_untold) {
            untold_.push_back(to_text(event));
        }
    }

    void pass_events_on() {
        const std::scoped_lock lock(mutex_);
        for (const std::string& line : std::exchange(untold_, {})) {
            process_->send(line);
        }
    }

    void watch(const std::stop_token& stop) {
        for (Instant renewed = Clock::now(); !stop.stop_requested() && !over_;) {
            if (since(renewed) >= 1s) {
                renewed = Clock::now();
                process_->renew_allowance();
            }
            over_ = await_end(Clock::now() + 10ms, {}, false);
            pass_events_on();
        }
        pass_events_on();
    }

    // Returns whether it has ended, or is to be ended.
    bool await_end(Instant deadline, const std::stop_token& stop, bool asked_to_end) {
        try {
            const std::optional<int> status = process_->wait(deadline, stop);
            if (status == 0 && !asked_to_end) {
                context_.events.note("script.tool has ended, with no obstacle");
            } else if (status && status != 0 && !(asked_to_end && status == 128 + SIGTERM)) {
                raise(status == 1 ? Verdict::fail : Verdict::error, process_->describe("end", timeout_));
            }
            return status.has_value();
        } catch (const ScriptError& error) {
            raise(Verdict::error, error.what());
            return true;
        }
    }

    void raise(Verdict verdict, std::string message) {
        const std::scoped_lock lock(mutex_);
        alarm_ =
            Finding{verdict, verdict == Verdict::fail ? "script-tool" : "script-error", std::move(message),
                    verdict == Verdict::fail ? Json{{"lines", split(process_->said(), '\n')}} : Json()};
    }

    static constexpr std::size_t most_untold = 1000;

    const Context& context_;
    Script script_;
    Duration timeout_;
    std::optional<ScriptProcess> process_;  // the watcher's, while that runs; so is `over_`
    bool over_ = false;

    std::mutex mutex_;  // guards the following two
    Strings untold_;
    std::optional<Finding> alarm_;

    std::jthread watcher_;
};

}  // namespace

Component<ExternalTool> script_external_tool() {
    Component<ExternalTool> tool{
        "ScriptExternalTool",
        "Runs your command beside the whole campaign.",
        {{"script.tool", SettingType::command, "",
          "A command that runs beside the campaign until SIGTERM. If it exits with status 1, the campaign "
          "fails."}},
        [](const Context& context) { return std::make_unique<ScriptExternalTool>(context); }};
    tool.chosen_by = names_of(tool.settings);
    return tool;
}

}  // namespace failover
