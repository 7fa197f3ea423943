// A correct store in memory, into which one bug at a time can be planted, and a campaign's worth of context
// around it. Even when healthy it refuses some calls and leaves others unknown, to land late or never.
#pragma once

#include <mutex>

#include <failover/base/random.hpp>
#include <failover/workload/workload.hpp>
#include <tests/support/testing.hpp>

namespace failover::workload {

enum class Bug {
    none,
    forgets_writes,
    forgets_deletes,
    forgets_overwrites,
    n2_lags,
    garbles_reads,
    applies_refused_writes,
    refuses_everything,
    refuses_writes,
    refuses_odd_shard,
    refuses_final_read,
    repeats_numbers,
    throws,
    // These damage what they store, if it is longer than 100 bytes.
    cuts_values,
    pads_values,
    changes_one_byte,
    swaps_values,
    forgets_cas,
};

// Thread-safe.
class Store {
public:
    void plant(Bug bug);
    void wipe();
    // Returns once that many more calls have been made.
    void await_calls(std::int64_t calls);
    std::map<std::string, std::string> contents();
    std::map<std::string, int> calls_by_node();

    // With no value, it deletes.
    Reply change(const std::string& node, const std::string& key, const std::optional<std::string>& value);
    Reply cas(const std::string& node, const std::string& key, const std::string& expected,
              const std::string& value);
    Reply append(const std::string& node, const std::string& key, const std::string& suffix);
    Reply read(const std::string& node, const std::string& key);
    Snapshot read_back(const Strings& keys);
    void discard(const Strings& keys);
    Reply next(const std::string& node);

    static std::string shard_of(const std::string& key) { return key.back() % 2 == 0 ? "even" : "odd"; }

private:
    using Change = std::pair<std::string, std::optional<std::string>>;

    // Counts the call, and returns whether it is to be refused.
    bool refuses(const std::string& node, const std::string& key);
    void apply(const Change& change);
    std::string damaged(std::string value);

    std::mutex mutex_;
    Bug bug_ = Bug::none;
    Random random_{1};
    std::map<std::string, std::string> values_;
    std::map<std::string, std::string> values_when_planted_;
    std::vector<Change> late_;
    std::string previous_value_;
    std::map<std::string, int> calls_by_node_;
    std::int64_t calls_ = 0;
    std::int64_t number_ = 0;
};

class StoreTest : public testing::Test {
protected:
    // Three nodes of a system called Memory. `overrides` are "key=value".
    void configure(const Strings& overrides = {}, const std::string& model = "register");

    Store store;
    bool sharded = false;
    Strings operations{"delete"};
    Duration latency{};  // of each call, so that calls overlap
    TempDir run_dir;
    Registry registry;
    std::optional<Context> context;

private:
    Config config_;
    Settings settings_;
    Topology topology_{.nodes = {{"n1"}, {"n2"}, {"n3"}}, .services = {{"memory", {"n1", "n2", "n3"}}}};
    NullEventSink events_;
};

// "fail lost-write", or "pass".
std::string outcome_of(const Judgement& judgement);

}  // namespace failover::workload
