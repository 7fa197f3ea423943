#include <failover/redis/redis.hpp>
#include <failover/redis/sentinel.hpp>

namespace failover {
namespace {

Strings command_with(const char* name, Strings keys) {
    keys.insert(keys.begin(), name);
    return keys;
}

// It stays with a server until that fails it, as applications do. One that asked Sentinel before each write
// would hide most of what a deposed master loses.
class RedisClient final : public Client {
public:
    RedisClient(const Context& context, const std::string& node)
        : timeout_(context.settings.duration("client.timeout")),
          replicas_awaited_(context.settings.integer("redis.wait")),
          replicas_serve_reads_(context.settings.text("redis.reads") == "any"),
          sentinels_(node.empty() ? Sentinel::all(context) : std::vector<Sentinel>()) {
        const ClientOptions options = ClientOptions::from(context.settings);
        for (const Endpoint& endpoint : context.topology.endpoints("redis")) {
            if (node.empty() || endpoint.node == node) {
                servers_.emplace_back(endpoint, options);
            }
        }
    }

    Reply write(const std::string& key, const std::string& value) override {
        return change({"SET", key, value});
    }

    // Deleting nothing is no success: it would excuse a write that was lost, and it leaves WAIT nothing to
    // wait for.
    Reply remove(const std::string& key) override {
        Reply reply = change({"DEL", key});
        if (reply.outcome == Outcome::ok && replies_[0] == 0) {
            reply.outcome = Outcome::fail;
            reply.error = "no such key";
        }
        return reply;
    }

    Reply read(const std::string& key) override {
        Reply reply = replicas_serve_reads_ ? ask({{"GET", key}}) : ask_master({"GET", key});
        if (reply.outcome != Outcome::ok) {
            reply.outcome = Outcome::fail;
        } else if (replies_[0].is_string()) {
            reply.value = replies_[0];
        }
        return reply;
    }

    Snapshot read_back(const Strings& keys) override {
        std::map<std::string, std::string> values;
        if (keys.empty()) {
            return {values};
        }
        if (const Reply reply = ask_master(command_with("MGET", keys)); reply.outcome != Outcome::ok) {
            return {.error = reply.error};
        }
        for (std::size_t index = 0; index < keys.size(); ++index) {
            if (const Json& value = replies_[0].at(index); value.is_string()) {
                values[keys[index]] = value;
            }
        }
        return {std::move(values)};
    }

    void discard(const Strings& keys) override { ask({command_with("DEL", keys)}); }

private:
    // A replica answers reads without saying that it is one.
    Reply ask_master(const Strings& command) {
        Reply reply = ask({command, {"INFO", "replication"}});
        if (reply.outcome == Outcome::ok && fields_in(replies_[1])["role"] != "master") {
            current_ = nullptr;
            reply.outcome = Outcome::fail;
            reply.error = "not the master";
        }
        return reply;
    }

    Reply change(const Strings& command) {
        if (replicas_awaited_ == 0) {
            return ask({command});
        }
        const Duration patience = std::max(timeout_ * 4 / 5, 1ms);
        Reply reply =
            ask({command, {"WAIT", std::to_string(replicas_awaited_), std::to_string(patience.count())}});
        if (reply.outcome == Outcome::ok && !(replies_[1].is_number() && replies_[1] >= replicas_awaited_)) {
            current_ = nullptr;
            reply.outcome = Outcome::info;
            reply.error = "too few replicas acknowledged";
        }
        return reply;
    }

    // Each attempt asks another Sentinel or server, so that one which is cut off cannot mislead for long.
    std::string find_master(Instant deadline) {
        ++attempts_;
        if (!sentinels_.empty()) {
            const SentinelView view = sentinels_[attempts_ % sentinels_.size()].view(deadline);
            for (RedisConnection& server : servers_) {
                current_ = server.endpoint().node == view.master ? &server : current_;
            }
            return "Sentinel: " + view.error;
        }
        for (std::size_t offset = 0;
             offset < servers_.size() && current_ == nullptr && Clock::now() < deadline; ++offset) {
            RedisConnection& server = servers_[(attempts_ + offset) % servers_.size()];
            if (servers_.size() == 1 ||
                fields_in(server.call({{"INFO", "replication"}}, deadline).replies[0])["role"] == "master") {
                current_ = &server;
            }
        }
        return "no master found";
    }

    Reply ask(const std::vector<Strings>& commands) {
        const Instant deadline = Clock::now() + timeout_;
        const std::string why_none = current_ == nullptr ? find_master(deadline) : "";
        if (current_ == nullptr) {
            return {.outcome = Outcome::fail, .error = why_none};
        }
        RedisAnswer answer = current_->call(commands, deadline);
        replies_ = std::move(answer.replies);
        Reply reply{.outcome = answer.outcome, .error = answer.error, .node = current_->endpoint().node};
        if (answer.outcome != Outcome::ok) {
            current_ = nullptr;
        }
        return reply;
    }

    Duration timeout_;
    std::int64_t replicas_awaited_;
    bool replicas_serve_reads_;
    std::vector<Sentinel> sentinels_;
    std::vector<RedisConnection> servers_;
    RedisConnection* current_ = nullptr;
    std::size_t attempts_ = 0;
    Json replies_;  // to the last commands
};

}  // namespace

std::unique_ptr<Client> make_redis_client(const Context& context, const std::string& node) {
    return std::make_unique<RedisClient>(context, node);
}

}  // namespace failover
