#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/containers/agent_stream.hpp>
#include <machine-failover/protocol/container.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

// An engine may leave the connection to a dead container open. So an agent that owes an answer and has been
// silent for this long is asked something quick, and the connection ends if that gets no answer either.
constexpr Duration silence_before_asking = 1s;
constexpr Duration longest_silence = 6s;

Command connecting(Command exec) {
    exec.argv.insert(exec.argv.end(), {"machine-failover", "connect"});
    return exec;
}

}  // namespace

AgentStream::AgentStream(const AgentEntrance& entrance, const CallLimit& limit)
    : lines_(connecting(entrance.exec)) {
    const std::optional<std::string> first = lines_.read(limit.timeout, limit.stop);
    const Json greeting = Json::parse(first.value_or(""), nullptr, false);
    if (!greeting.contains("format")) {
        throw AgentUnreachable("cannot enter the agent's container: " +
                               first.value_or(lines_.has_ended() ? lines_.complaint() : "timed out"));
    }
    if (greeting["format"] != agent_stream_format) {
        throw InputError(fmt::format("agent.image holds machine-failover {}, which failover " FAILOVER_VERSION
                                     " cannot use; make an image of this version",
                                     text_of(greeting, "/version")));
    }
    lines_.send(to_text(entrance.file));
    listener_ = std::jthread([this](const std::stop_token& done) { listen(done); });
}

bool AgentStream::send(std::int64_t id, const std::string& method, const std::string& route,
                       const Json& body) {
    silent_since_ = silent_since_.value_or(Clock::now());
    return lines_.send(to_text({{"id", id}, {"method", method}, {"path", "/v1" + route}, {"body", body}}));
}

// Returns false if the connection is of no more use.
bool AgentStream::take(const std::optional<std::string>& line) {
    const std::scoped_lock lock(mutex_);
    if (!line) {
        const Duration silence = silent_since_ ? since(*silent_since_) : 0ms;
        return !lines_.has_ended() && silence < longest_silence &&
               (silence < silence_before_asking || send(++last_id_, "GET", "/faults", {}));
    }
    const Json reply = Json::parse(*line, nullptr, false);
    if (!part_of(reply, "/id").is_number_integer() || !part_of(reply, "/status").is_number_integer()) {
        return false;
    }
    if (const auto asked = awaited_.find(reply["id"].get<std::int64_t>()); asked != awaited_.end()) {
        asked->second = AgentAnswer{reply["status"], part_of(reply, "/body")};
    }
    const bool owes = std::ranges::any_of(awaited_, [](const auto& asked) { return !asked.second; });
    silent_since_ = owes ? std::optional(Clock::now()) : std::nullopt;
    answered_.notify_all();
    return true;
}

void AgentStream::listen(const std::stop_token& done) {
    while (!done.stop_requested() && take(lines_.read(silence_before_asking, done))) {
    }
    const std::scoped_lock lock(mutex_);
    open_ = false;
    answered_.notify_all();
}

AgentAnswer AgentStream::ask(const std::string& method, const std::string& route, const Json& body,
                             const CallLimit& limit) {
    std::unique_lock lock(mutex_);
    const std::int64_t id = ++last_id_;
    const std::optional<AgentAnswer>& answer = awaited_[id];
    if (!send(id, method, route, body)) {
        open_ = false;
    }
    answered_.wait_for(lock, limit.stop, limit.timeout, [&] { return answer || !open_; });
    std::optional<AgentAnswer> taken = std::move(awaited_.extract(id).mapped());
    if (taken) {
        return std::move(*taken);
    }
    throw AgentUnreachable(fmt::format("no answer to {} {}: {}", method, route,
                                       !open_                        ? "the connection to its container ended"
                                       : limit.stop.stop_requested() ? "interrupted"
                                                                     : "timed out"));
}

}  // namespace failover
