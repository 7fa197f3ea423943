#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>
#include <failover/transport/server_choice.hpp>
#include <failover/zookeeper/ensemble.hpp>
#include <failover/zookeeper/session.hpp>
#include <failover/zookeeper/zookeeper.hpp>

namespace failover {
namespace {

std::string root_znode(const Settings& settings) {
    const Strings names = split(settings.text("zookeeper.root"), '/');
    if (!settings.text("zookeeper.root").starts_with('/') || names.empty() || names[0] == "zookeeper" ||
        contains(names, ".") || contains(names, "..")) {
        settings.reject("zookeeper.root", "must be an absolute path such as /failover, outside /zookeeper");
    }
    return '/' + join(names, "/");
}

bool mentions(const std::vector<Element>& elements, std::string_view word) {
    return std::ranges::any_of(elements, [&](const Element& element) {
        return element.text.find(word) != std::string::npos || mentions(element.children, word);
    });
}

std::string zookeeper_connection_limit(const Config& config, std::size_t clients, std::size_t servers) {
    constexpr std::size_t default_limit = 60;
    // The validators and the checker connect from the same address.
    constexpr std::size_t others = 6;
    const auto on_each = [&](std::size_t serving) { return (clients + serving - 1) / serving + others; };
    const bool raised = mentions(config.elements(), "maxClientCnxns") ||
                        std::ranges::any_of(config.properties(), [](const auto& property) {
                            return property.second.text.find("maxClientCnxns") != std::string::npos;
                        });
    if (raised || on_each(majority_of(servers)) <= default_limit) {
        return {};
    }
    const bool always = on_each(servers) > default_limit;
    const std::string message = fmt::format(
        "{}the load and the validators need up to {} connections to one ZooKeeper server, which by default "
        "takes {} from one address: raise maxClientCnxns in zoo.cfg, or use fewer connections",
        always ? "" : "while a minority is down, ", on_each(always ? servers : majority_of(servers)),
        default_limit);
    // Only a zoo.cfg that is written in the configuration is known to keep the default.
    return always && mentions(config.elements(), "clientPort") ? throw InputError(message) : message;
}

class ZooKeeperClient final : public Client {
public:
    ZooKeeperClient(const Context& context, const std::string& node)
        : config_(context.config),
          reads_(context.settings.text("zookeeper.reads")),
          root_(root_znode(context.settings)),
          options_(zookeeper_options(context.settings)),
          timeout_(options_.timeout) {
        for (const Endpoint& endpoint : context.topology.endpoints("zookeeper")) {
            if (node.empty() || endpoint.node == node) {
                servers_.emplace_back(endpoint, options_);
            }
        }
    }

    // Each later step follows only an answer which says that the one before had no effect.
    Reply write(const std::string& key, const std::string& value) override {
        const Instant deadline = Clock::now() + timeout_;
        ZooSession& zoo = session();
        ZooAnswer answer = zoo.create(znode_of(key), value, deadline);
        if (answer.status == ZooAnswer::Status::absent) {
            if (const ZooAnswer root = fence(zoo, deadline); !root.done()) {
                return reply(Outcome::fail, root.error);
            }
            answer = zoo.create(znode_of(key), value, deadline);
        }
        if (answer.status == ZooAnswer::Status::exists) {
            answer = zoo.set(znode_of(key), value, deadline);
        }
        return reply(answer.outcome(), answer.error);
    }

    Reply read(const std::string& key) override {
        Snapshot snapshot = fetch({key}, reads_);
        Reply result = reply(snapshot.values ? Outcome::ok : Outcome::fail, snapshot.error);
        if (snapshot.values && snapshot.values->contains(key)) {
            result.value = snapshot.values->at(key);
        }
        return result;
    }

    // Finding no znode is a failure. As a success, it would excuse a write that was lost.
    Reply remove(const std::string& key) override {
        const ZooAnswer answer = session().remove(znode_of(key), Clock::now() + timeout_);
        return reply(answer.outcome(), answer.error);
    }

    // ZooKeeper compares versions, and a znode that is deleted and made again starts from the same version.
    // So an ephemeral child keeps the znode from being deleted between the read and the write.
    Reply cas(const std::string& key, const std::string& expected, const std::string& value) override {
        const Instant deadline = Clock::now() + timeout_;
        ZooSession& zoo = session();
        const std::string znode = znode_of(key);
        const std::string guard = znode + "/cas-" + random_token(8);
        ZooAnswer answer = zoo.create(guard, "", deadline, ZooSession::Lifetime::ephemeral);
        if (!answer.done()) {
            return reply(Outcome::fail, answer.error);
        }
        answer = zoo.get(znode, deadline);
        if (answer.done() && answer.data == expected) {
            answer = zoo.set_and_remove(znode, value, answer.version, guard, deadline);
        } else {
            answer = {ZooAnswer::Status::refused,
                      answer.done() ? "the key holds another value" : answer.error};
        }
        if (!answer.done()) {
            zoo.remove(guard, deadline);
        }
        return reply(answer.outcome(), answer.error);
    }

    Snapshot read_back(const Strings& keys) override {
        Snapshot snapshot = fetch(keys, "fenced");
        if (!snapshot.values) {
            move_on();
        }
        return snapshot;
    }

    // Requests still queued when the session closes would be dropped, so this waits longer than one call may.
    void discard(const Strings& keys) override {
        const Instant deadline = Clock::now() + 10 * timeout_;
        ZooSession& zoo = session();
        const Strings znodes = znodes_of(keys);
        auto znode = znodes.begin();
        for (const ZooAnswer& answer : zoo.remove_all(znodes, deadline)) {
            // A cas that was cut short has left its guard.
            if (answer.status == ZooAnswer::Status::refused && zoo.disconnected_for() == 0ms) {
                for (const std::string& guard : zoo.children(*znode, deadline).children) {
                    zoo.remove(*znode + '/' + guard, deadline);
                }
                zoo.remove(*znode, deadline);
            }
            ++znode;
        }
    }

    // Each read_copy() begins with a write of its own, which passes any mark.
    Reply mark() override { return {.outcome = Outcome::ok, .value = "fence"}; }

    Copy read_copy(const Strings& keys, const std::string& /*mark*/) override { return {read_back(keys)}; }

    Fingerprints fingerprints(const std::string& /*mark*/, Instant /*deadline*/) override {
        return zookeeper_fingerprints(servers_.at(choice_.index()).endpoint(), options_);
    }

    void spread_out() override { choice_.spread("zookeeper", servers_.size()); }

    std::string connection_limit(std::size_t clients) const override {
        return zookeeper_connection_limit(config_, clients, servers_.size());
    }

private:
    ZooSession& session() { return servers_.at(choice_.index()).session(); }
    // Any server passes a write on to the leader, so finding it only means leaving a server that fails.
    void move_on() {
        if (choice_.spreads()) {
            // The session would go on counting against that server's limit.
            servers_.at(choice_.index()).disconnect();
        }
        choice_.move_on(servers_.size());
    }

    Reply reply(Outcome outcome, const std::string& error) {
        Reply result{.outcome = outcome, .error = error, .node = servers_.at(choice_.index()).node()};
        if (outcome == Outcome::ok || (choice_.spreads() && error == "no such znode")) {
            choice_.note_answer();
        } else {
            move_on();
        }
        return result;
    }

    // All are children of the root, so that no write needs parents and no task leaves any behind.
    std::string znode_of(std::string key) const {
        std::ranges::replace(key, '/', ':');
        return root_ + '/' + key;
    }

    Strings znodes_of(Strings keys) const {
        for (std::string& key : keys) {
            key = znode_of(key);
        }
        return keys;
    }

    // A server answers a write only once it has applied all earlier ones. This one is to the root.
    ZooAnswer fence(ZooSession& zoo, Instant deadline) const {
        ZooAnswer answer = zoo.set(root_, "", deadline);
        if (answer.status == ZooAnswer::Status::absent) {
            answer = zoo.create(root_, "", deadline);
        }
        if (answer.status == ZooAnswer::Status::absent) {
            answer.error = "the parent of zookeeper.root does not exist";
        }
        if (answer.status == ZooAnswer::Status::exists) {
            answer = zoo.set(root_, "", deadline);
            // The leader has the root and lets the write through, but this server cannot apply it.
            answer.error = answer.status == ZooAnswer::Status::absent ? zookeeper_lacks_root : answer.error;
        }
        return answer;
    }

    Snapshot fetch(const Strings& keys, const std::string& kind) {
        const Instant deadline = Clock::now() + timeout_;
        ZooSession& zoo = session();
        if (kind != "plain") {
            const ZooAnswer before = kind == "synced" ? zoo.sync(root_, deadline) : fence(zoo, deadline);
            if (!before.done()) {
                return {.error = before.error};
            }
        }
        std::map<std::string, std::string> values;
        auto key = keys.begin();
        for (const ZooAnswer& answer : zoo.get_all(znodes_of(keys), deadline)) {
            if (answer.done()) {
                values[*key] = answer.data;
            } else if (answer.status != ZooAnswer::Status::absent) {
                return {.error = answer.error};
            }
            ++key;
        }
        return {.values = std::move(values)};
    }

    const Config& config_;
    std::string reads_;
    std::string root_;
    ClientOptions options_;
    Duration timeout_;
    std::vector<ZooServer> servers_;
    ServerChoice choice_;
};

}  // namespace

std::unique_ptr<Client> make_zookeeper_client(const Context& context, const std::string& node) {
    return std::make_unique<ZooKeeperClient>(context, node);
}

}  // namespace failover
