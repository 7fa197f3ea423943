#include <array>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <machine-failover/gateway/salt_road.hpp>

namespace failover {

struct SaltMaster::Job {
    RelayRequests requests;
    std::map<std::string, std::promise<CommandResult>> awaited;  // by minion, until it has returned
};

namespace {

constexpr Duration gathering_time = 30ms;
constexpr std::size_t most_minions_in_a_job = 100;
constexpr int most_jobs_at_once = 16;
constexpr std::size_t longest_salt_line = std::size_t{8} << 20;

class SaltRoad final : public Road {
public:
    SaltRoad(SaltMaster& master, std::string minion) : master_(master), minion_(std::move(minion)) {}

    CommandResult deliver(const RelayRequest& relayed, const std::stop_token& stop) override {
        return master_.deliver(minion_, relayed, stop);
    }

private:
    SaltMaster& master_;
    std::string minion_;
};

// Until the stream ends, the request's time is up or `stop` is requested.
void read_lines(int fd, const std::stop_token& stop, const std::function<void(const std::string&)>& on_line) {
    const Instant deadline = Clock::now() + longest_relay;
    std::string text;
    std::array<char, 65536> block;
    while (Clock::now() < deadline && !stop.stop_requested() && text.size() < longest_salt_line) {
        if (pollfd watched{.fd = fd, .events = POLLIN}; poll(&watched, 1, 100) <= 0) {
            continue;
        }
        const ssize_t got = read(fd, block.data(), block.size());
        if (got <= 0) {
            return;
        }
        text.append(block.data(), got);
        for (std::size_t end = 0; (end = text.find('\n')) != std::string::npos; text.erase(0, end + 1)) {
            on_line(text.substr(0, end));
        }
    }
}

// cmd.run_all returns an object. Anything else is Salt's account of why the command did not run.
void settle(std::promise<CommandResult>& promise, const Json& returned) {
    if (returned.contains("retcode") && returned.contains("stdout")) {
        promise.set_value({returned["retcode"].get<int>(),
                           returned.value("stdout", "") + '\n' + returned.value("stderr", "")});
    } else {
        const std::string text = returned.is_string() ? returned.get<std::string>() : to_text(returned);
        promise.set_exception(std::make_exception_ptr(
            std::runtime_error(fmt::format("{:.300}", text.substr(0, text.find('\n'))))));
    }
}

// One a line, for `salt --args-stdin`. That keeps the requests out of `ps`, and free of the limit on an
// argument.
std::string salt_arguments(const Settings& settings, const RelayRequests& requests) {
    Strings minions;
    for (const auto& [minion, relayed] : requests) {
        minions.push_back(minion);
    }
    // Each minion fills in its own id, by which the relay picks its request.
    const std::string relay = shell_quote(settings.text("remote.program")) + " relay salt {{ opts['id'] }}";
    Strings arguments{"--out=json",
                      "--out-indent=-1",
                      "--timeout=10",
                      "--list",
                      join(minions, ","),
                      "cmd.run_all",
                      "cmd=" + relay,
                      "template=jinja",
                      "python_shell=True",
                      "output_loglevel=quiet",
                      "stdin=" + encode_relay_requests(requests)};
    if (settings.given("salt.config.dir")) {
        arguments.push_back("--config-dir=" + settings.path("salt.config.dir").string());
    }
    return join(arguments, "\n") + '\n';
}

}  // namespace

SaltMaster::SaltMaster(const Settings& settings) : settings_(settings), free_slots_(most_jobs_at_once) {}

std::unique_ptr<Road> SaltMaster::road_to(std::string minion) {
    return std::make_unique<SaltRoad>(*this, std::move(minion));
}

CommandResult SaltMaster::deliver(const std::string& minion, const RelayRequest& relayed,
                                  const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    underway_.remove_if([](const auto& job) { return job.wait_for(0s) == std::future_status::ready; });
    auto open = std::ranges::find_if(gathering_, [&](const Job* job) {
        return !job->requests.contains(minion) && job->requests.size() < most_minions_in_a_job;
    });
    if (open == gathering_.end()) {
        const auto job = std::make_shared<Job>();
        underway_.push_back(std::async(std::launch::async, [this, job, stop] { publish(*job, stop); }));
        open = gathering_.insert(open, job.get());
    }
    (*open)->requests[minion] = relayed;
    std::future<CommandResult> result = (*open)->awaited[minion].get_future();
    lock.unlock();
    return result.get();
}

void SaltMaster::publish(Job& job, const std::stop_token& stop) {
    sleep_for(gathering_time, stop);
    // Each holder gives its slot back by a deadline, or on the same stop request.
    free_slots_.acquire();
    {
        const std::scoped_lock lock(mutex_);
        gathering_.remove(&job);
    }
    try {
        run_salt(job, stop);
    } catch (const std::exception&) {
        for (auto& [minion, promise] : job.awaited) {
            promise.set_exception(std::current_exception());
        }
    }
    free_slots_.release();
}

void SaltMaster::run_salt(Job& job, const std::stop_token& stop) const {
    throw_if_stopped(stop);
    const TempDir scratch;
    write_file(scratch / "arguments", salt_arguments(settings_, job.requests), 0600);
    const Descriptor arguments = open_file(scratch / "arguments", O_RDONLY);
    const Descriptor errors = open_file(scratch / "errors", O_WRONLY | O_CREAT);
    Pipe output = make_pipe();
    const Subprocess salt({.argv = {settings_.text("salt.program"), "--args-stdin"},
                           .environment = {{"PYTHONUNBUFFERED", "1"}},
                           .input = arguments.get(),
                           .output = output.write.get(),
                           .errors = errors.get()});
    output.write.close();

    std::string remark;
    read_lines(output.read.get(), stop, [&](const std::string& line) {
        const Json returns = Json::parse(line, nullptr, false);
        if (!returns.is_object()) {
            remark = trim(line).empty() ? remark : line;
            return;
        }
        for (const auto& [minion, returned] : returns.items()) {
            if (const auto awaited = job.awaited.find(minion); awaited != job.awaited.end()) {
                settle(awaited->second, returned);
                job.awaited.erase(awaited);
            }
        }
    });
    if (!job.awaited.empty()) {
        throw std::runtime_error(fmt::format(
            "salt returned nothing from it; does the master run, and has it accepted that key? {:.500}",
            trim(remark + ' ' + tail_file(scratch / "errors", 3))));
    }
}

}  // namespace failover
