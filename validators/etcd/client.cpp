#include <failover/base/base64.hpp>
#include <failover/etcd/etcd.hpp>
#include <failover/etcd/gateway.hpp>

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
        return ask("/kv/deleterange", {{"key", to_base64(key)}});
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

private:
    // Any member passes a request on to the leader, so finding it only means leaving a member that fails.
    Reply ask(const std::string& method, const Json& request) {
        EtcdGateway& member = members_.at(current_);
        EtcdAnswer answer = member.call(method, request);
        last_body_ = std::move(answer.body);
        if (answer.outcome != Outcome::ok) {
            current_ = (current_ + 1) % members_.size();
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
    std::size_t current_ = 0;
    Json last_body_;
};

}  // namespace

std::unique_ptr<Client> make_etcd_client(const Context& context, const std::string& node) {
    return std::make_unique<EtcdClient>(context, node);
}

}  // namespace failover
