#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/containers/agent_stream.hpp>
#include <machine-failover/protocol/container.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

// A connection that has died unnoticed must give way to a new one.
constexpr Duration longest_silence = 4s;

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

void AgentStream::listen(const std::stop_token& done) {
    while (const std::optional<std::string> line = lines_.read(24h * 365, done)) {
        const Json reply = Json::parse(*line, nullptr, false);
        if (!part_of(reply, "/id").is_number_integer() || !part_of(reply, "/status").is_number_integer()) {
            break;
        }
        const std::scoped_lock lock(mutex_);
        last_heard_ = Clock::now();
        if (const auto asked = awaited_.find(reply["id"].get<std::int64_t>()); asked != awaited_.end()) {
            asked->second = AgentAnswer{reply["status"], part_of(reply, "/body")};
        }
        answered_.notify_all();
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
    const Instant sent = Clock::now();
    if (!lines_.send(to_text({{"id", id}, {"method", method}, {"path", "/v1" + route}, {"body", body}}))) {
        open_ = false;
    }
    answered_.wait_for(lock, limit.stop, limit.timeout, [&] { return answer || !open_; });
    std::optional<AgentAnswer> taken = std::move(awaited_.extract(id).mapped());
    if (taken) {
        return std::move(*taken);
    }
    const bool was_open = open_;
    if (last_heard_ < sent && since(sent) >= longest_silence) {
        open_ = false;
    }
    throw AgentUnreachable(fmt::format("no answer to {} {}: {}", method, route,
                                       !was_open                     ? "the connection to its container ended"
                                       : limit.stop.stop_requested() ? "interrupted"
                                                                     : "timed out"));
}

}  // namespace failover
