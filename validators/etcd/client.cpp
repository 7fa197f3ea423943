#include <failover/base/base64.hpp>
#include <failover/etcd/etcd.hpp>
#include <failover/etcd/gateway.hpp>
#include <failover/transport/server_choice.hpp>

namespace failover {
namespace {

constexpr std::size_t most_operations_in_transaction = 128;

// The gateway leaves out whatever is empty: `kvs` for an absent key, `value` for an empty one.
std::optional<std::string> value_in(const Json& range) {
    return range.contains("kvs") ? std::optional(from_base64(range["kvs"].at(0).value("value", "")))
                                 : std::nullopt;
}

class EtcdClient final : public Client {
public:
    EtcdClient(const Context& context, const std::string& node)
        : serializable_(context.settings.text("etcd.reads") == "serializable") {
        const ClientOptions options = ClientOptions::from(context.settings);
        for (const Endpoint& endpoint : context.topology.endpoints("etcd")) {
            if (node.empty() || endpoint.node == node) {
                members_.emplace_back(endpoint, options);
            }
        }
    }

    Reply write(const std::string& key, const std::string& value) override {
        return ask("/kv/put", {{"key", to_base64(key)}, {"value", to_base64(value)}});
    }

    Reply read(const std::string& key) override {
        Reply reply = ask("/kv/range", {{"key", to_base64(key)}, {"serializable", serializable_}});
        if (reply.outcome == Outcome::ok) {
            reply.value = value_in(last_body_);
        } else {
            reply.outcome = Outcome::fail;
        }
        return reply;
    }

    Reply remove(const std::string& key) override {
        Reply reply = ask("/kv/deleterange", {{"key", to_base64(key)}});
        // The gateway leaves out a count of zero. As a success, this would excuse a write that was lost.
        if (reply.outcome == Outcome::ok && !last_body_.contains("deleted")) {
            reply.outcome = Outcome::fail;
            reply.error = "no such key";
        }
        return reply;
    }

    Snapshot read_back(const Strings& keys) override {
        std::map<std::string, std::string> values;
        for (std::size_t first = 0; first < keys.size(); first += most_operations_in_transaction) {
            const Reply reply = transact("request_range", keys, first);
            if (reply.outcome != Outcome::ok) {
                return {.error = reply.error};
            }
            std::size_t index = first;
            for (const Json& response : last_body_.at("responses")) {
                if (const auto value = value_in(response.at("response_range"))) {
                    values[keys.at(index)] = *value;
                }
                ++index;
            }
        }
        return {.values = std::move(values)};
    }

    void discard(const Strings& keys) override {
        for (std::size_t first = 0; first < keys.size(); first += most_operations_in_transaction) {
            transact("request_delete_range", keys, first);
        }
    }

    void spread_out() override { choice_.spread("etcd", members_.size()); }

private:
    // Any member passes a request on to the leader, so finding it only means leaving a member that fails.
    Reply ask(const std::string& method, const Json& request) {
        EtcdGateway& member = members_.at(choice_.index());
        EtcdAnswer answer = member.call(method, request);
        last_body_ = std::move(answer.body);
        if (answer.outcome != Outcome::ok) {
            choice_.move_on(members_.size());
        } else {
            choice_.note_answer();
        }
        return {.outcome = answer.outcome, .error = answer.error, .node = member.node()};
    }

    Reply transact(const char* operation, const Strings& keys, std::size_t first) {
        Json operations = Json::array();
        for (std::size_t index = first; index < std::min(keys.size(), first + most_operations_in_transaction);
             ++index) {
            operations.push_back({{operation, {{"key", to_base64(keys[index])}}}});
        }
        return ask("/kv/txn", {{"success", operations}});
    }

    bool serializable_;
    std::vector<EtcdGateway> members_;
    ServerChoice choice_;
    Json last_body_;
};

}  // namespace

std::unique_ptr<Client> make_etcd_client(const Context& context, const std::string& node) {
    return std::make_unique<EtcdClient>(context, node);
}

}  // namespace failover
