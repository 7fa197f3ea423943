// A key is a row with one cell.
#include <failover/hbase/hbase.hpp>
#include <failover/hbase/rest_table.hpp>
#include <failover/transport/server_choice.hpp>

namespace failover {
namespace {

// The gateway takes 64 KiB of URL, and a proxy in front of it often 8.
constexpr std::size_t rows_in_one_request = 100;

class HBaseClient final : public Client {
public:
    // Clients are pinned by master, and here each such client stays with one gateway.
    HBaseClient(const HBaseLayout& layout, const std::string& node) : timeout_(layout.options.timeout) {
        const auto master = static_cast<std::size_t>(
            std::ranges::find(layout.masters, node, &Endpoint::node) - layout.masters.begin());
        for (std::size_t index = 0; index < layout.gateways.size(); ++index) {
            if (node.empty() || index == master % layout.gateways.size()) {
                gateways_.emplace_back(layout, layout.gateways[index]);
            }
        }
    }

    Reply write(const std::string& key, const std::string& value) override {
        return noted(gateway().put(key, value, deadline()));
    }
    Reply read(const std::string& key) override { return noted(gateway().get(key, deadline())); }

    // HBase acknowledges the delete of an absent row, so the row is read first.
    Reply remove(const std::string& key) override {
        const Instant end = deadline();
        const Reply found = noted(gateway().get(key, end));
        return found.value ? noted(gateway().erase(key, end)) : refusal_after(found, "no such row");
    }

    // HBase's own "not modified" is no sure failure, so a plain mismatch is found by reading first.
    Reply cas(const std::string& key, const std::string& expected, const std::string& value) override {
        const Instant end = deadline();
        const Reply found = noted(gateway().get(key, end));
        return found.value == expected ? noted(gateway().replace(key, expected, value, end))
                                       : refusal_after(found, "the key holds another value");
    }

    std::string shard_of(const std::string& key) override { return describe_slice(slice_of(key)); }

    Snapshot read_back(const Strings& keys) override {
        std::map<std::string, std::string> values;
        for (auto first = keys.begin(); first != keys.end();) {
            const auto last = first + std::min<std::ptrdiff_t>(rows_in_one_request, keys.end() - first);
            Snapshot part = gateway().get_many({std::exchange(first, last), last}, deadline());
            if (!part.values) {
                return {.error = noted({.error = part.error}).error};
            }
            values.merge(*part.values);
        }
        Strings unseen;
        std::ranges::copy_if(keys, std::back_inserter(unseen),
                             [&](const std::string& key) { return !values.contains(key); });
        Snapshot confirmed = Client::read_back(unseen);
        if (confirmed.values) {
            confirmed.values->merge(values);
        }
        return confirmed;
    }

    void spread_out() override { choice_.spread("hbase", gateways_.size()); }

private:
    RestTable& gateway() { return gateways_[choice_.index()]; }
    Instant deadline() const { return Clock::now() + timeout_; }

    static Reply refusal_after(const Reply& read, const char* reason) {
        return {.outcome = Outcome::fail,
                .error = read.outcome == Outcome::ok ? reason : read.error,
                .node = read.node};
    }

    Reply noted(Reply reply) {
        if (reply.outcome != Outcome::ok) {
            choice_.move_on(gateways_.size());
        } else {
            choice_.note_answer();
        }
        return reply;
    }

    Duration timeout_;
    std::vector<RestTable> gateways_;
    ServerChoice choice_;
};

}  // namespace

std::unique_ptr<Client> make_hbase_client(const Context& context, const std::string& node) {
    return std::make_unique<HBaseClient>(HBaseLayout::from(context), node);
}

}  // namespace failover
