#include <failover/redis/fingerprints.hpp>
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
          awaits_sync_(context.settings.flag("redis.waitaof")),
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

    Reply cas(const std::string& key, const std::string& expected, const std::string& value) override {
        constexpr const char* script =
            "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end redis.call('SET', KEYS[1], ARGV[2]) "
            "return 1";
        Reply reply = change({"EVAL", script, "1", key, expected, value});
        if (reply.outcome == Outcome::ok && replies_[0] == 0) {
            reply.outcome = Outcome::fail;
            reply.error = "the key holds another value";
        }
        return reply;
    }

    Reply read(const std::string& key) override {
        Reply reply = replicas_serve_reads_ ? ask({{"GET", key}}) : ask_master({"GET", key});
        if (reply.outcome != Outcome::ok) {
            reply.outcome = Outcome::fail;
        } else if (replies_[0].is_string()) {
            reply.value = std::move(replies_[0].get_ref<std::string&>());
        }
        return reply;
    }

    Snapshot read_back(const Strings& keys) override {
        return values_of(keys, keys.empty() ? Reply{Outcome::ok} : ask_master(command_with("MGET", keys)), 0);
    }

    void discard(const Strings& keys) override { ask({command_with("DEL", keys)}); }

    // The mark is the master's replication id and offset.
    Reply mark() override {
        Reply reply = ask_master({"INFO", "replication"});
        if (reply.outcome == Outcome::ok) {
            const RedisPosition position = RedisPosition::in(replies_[0]);
            reply.value = position.history + ' ' + std::to_string(position.offset);
        }
        return reply;
    }

    Copy read_copy(const Strings& keys, const std::string& mark) override {
        Reply reply =
            ask({{"INFO", "replication"}, keys.empty() ? Strings{"PING"} : command_with("MGET", keys)});
        if (reply.outcome == Outcome::ok && replies_[1].contains("error")) {
            reply = {.error = replies_[1]["error"]};
        } else if (reply.outcome == Outcome::ok && !has_reached(replies_[0], split(mark, ' '))) {
            reply = {.error = "it has not caught up with the master"};
        }
        return {values_of(keys, reply, 1)};
    }

    Fingerprints fingerprints(const std::string& /*mark*/, Instant deadline) override {
        return redis_fingerprints(servers_.at(0), deadline);
    }

private:
    // After a failover the servers know the former master's id as their second.
    static bool has_reached(const Json& info, const Strings& mark) {
        const RedisPosition position = RedisPosition::in(info);
        return mark.size() != 2 ||
               ((position.history == mark[0] || fields_in(info)["master_replid2"] == mark[0]) &&
                position.offset >= parse_number<std::int64_t>(mark[1]).value_or(0));
    }

    // The outcome of an MGET that was the command at `place`.
    Snapshot values_of(const Strings& keys, const Reply& reply, std::size_t place) {
        if (reply.outcome != Outcome::ok) {
            return {.error = reply.error};
        }
        std::map<std::string, std::string> values;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            if (Json& value = replies_[place].at(index); value.is_string()) {
                values.emplace_hint(values.end(), keys[index], std::move(value.get_ref<std::string&>()));
            }
        }
        return {std::move(values)};
    }

    // A replica answers reads without saying that it is one. ROLE costs far less than INFO, but an ACL may
    // forbid it.
    Reply ask_master(const Strings& command) {
        Reply reply = ask({command, role_allowed_ ? Strings{"ROLE"} : Strings{"INFO", "replication"}});
        if (reply.outcome != Outcome::ok) {
            return reply;
        }
        if (role_allowed_ && !replies_[1].is_array()) {
            role_allowed_ = false;
            return ask_master(command);
        }
        if (role_allowed_ ? replies_[1][0] != "master" : fields_in(replies_[1])["role"] != "master") {
            current_ = nullptr;
            reply.outcome = Outcome::fail;
            reply.error = "not the master";
        }
        return reply;
    }

    Reply change(const Strings& command) {
        if (replicas_awaited_ == 0 && !awaits_sync_) {
            return ask({command});
        }
        const Duration patience = std::max(timeout_ * 4 / 5, 1ms);
        Strings wait = awaits_sync_ ? Strings{"WAITAOF", "1"} : Strings{"WAIT"};
        wait.insert(wait.end(), {std::to_string(replicas_awaited_), std::to_string(patience.count())});
        Reply reply = ask({command, wait});
        if (reply.outcome == Outcome::ok) {
            reply.error = why_unconfirmed(replies_[1]);
            if (!reply.error.empty()) {
                current_ = nullptr;
                reply.outcome = Outcome::info;
            }
        }
        return reply;
    }

    // WAIT answers with the number of replicas. WAITAOF puts before that whether the master has synced.
    std::string why_unconfirmed(const Json& answer) const {
        if (awaits_sync_ && answer.contains("error")) {
            // Redis goes on to quote the arguments.
            const std::string error = answer["error"];
            return "WAITAOF was refused: " + error.substr(0, std::min<std::size_t>(error.find(','), 100));
        }
        if (awaits_sync_ && (!answer.is_array() || answer.size() != 2 || answer[0] != 1)) {
            return "the write was not synced in time";
        }
        const Json& replicas = awaits_sync_ ? answer[1] : answer;
        return replicas.is_number() && replicas >= replicas_awaited_ ? "" : "too few replicas acknowledged";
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
    bool awaits_sync_;
    bool replicas_serve_reads_;
    std::vector<Sentinel> sentinels_;
    std::vector<RedisConnection> servers_;
    RedisConnection* current_ = nullptr;
    std::size_t attempts_ = 0;
    bool role_allowed_ = true;
    Json replies_;  // to the last commands
};

}  // namespace

std::unique_ptr<Client> make_redis_client(const Context& context, const std::string& node) {
    return std::make_unique<RedisClient>(context, node);
}

}  // namespace failover
