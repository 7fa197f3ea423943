#include "store.hpp"

#include <thread>

namespace failover::workload {
namespace {

const Reply refusal{.outcome = Outcome::fail, .error = "refused"};

class StoreClient final : public Client {
public:
    StoreClient(Store& store, std::string node, bool sharded, Duration latency)
        : store_(store), node_(std::move(node)), sharded_(sharded), latency_(latency) {}

    Reply write(const std::string& key, const std::string& value) override {
        return delayed(store_.change(node_, key, value));
    }
    Reply cas(const std::string& key, const std::string& expected, const std::string& value) override {
        return delayed(store_.cas(node_, key, expected, value));
    }
    Reply append(const std::string& key, const std::string& suffix) override {
        return delayed(store_.append(node_, key, suffix));
    }
    Reply remove(const std::string& key) override { return store_.change(node_, key, std::nullopt); }
    Reply read(const std::string& key) override { return delayed(store_.read(node_, key)); }
    Snapshot read_back(const Strings& keys) override { return store_.read_back(keys); }
    void discard(const Strings& keys) override { store_.discard(keys); }
    Reply next() override { return store_.next(node_); }
    std::string shard_of(const std::string& key) override { return sharded_ ? Store::shard_of(key) : ""; }

private:
    Reply delayed(Reply reply) const {
        std::this_thread::sleep_for(latency_);
        return reply;
    }

    Store& store_;
    std::string node_;
    bool sharded_;
    Duration latency_;
};

}  // namespace

void Store::plant(Bug bug) {
    const std::scoped_lock lock(mutex_);
    bug_ = bug;
    values_when_planted_ = values_;
}

void Store::wipe() {
    const std::scoped_lock lock(mutex_);
    values_.clear();
}

void Store::await_calls(std::int64_t calls) {
    const auto calls_so_far = [&] {
        const std::scoped_lock lock(mutex_);
        return calls_;
    };
    const std::int64_t goal = calls_so_far() + calls;
    ASSERT_TRUE(wait_for([&] { return calls_so_far() >= goal; }, 60s));
}

std::map<std::string, std::string> Store::contents() {
    const std::scoped_lock lock(mutex_);
    return values_;
}

std::map<std::string, int> Store::calls_by_node() {
    const std::scoped_lock lock(mutex_);
    return calls_by_node_;
}

bool Store::refuses(const std::string& node, const std::string& key) {
    ++calls_;
    ++calls_by_node_[node];
    if (bug_ == Bug::throws) {
        throw std::runtime_error("the client has a bug");
    }
    if (!late_.empty() && random_.below(100) == 0) {
        apply(late_.back());
        late_.pop_back();
    }
    return bug_ == Bug::refuses_everything || (bug_ == Bug::refuses_odd_shard && shard_of(key) == "odd") ||
           random_.below(20) == 0;
}

void Store::apply(const Change& change) {
    if (change.second) {
        values_[change.first] = damaged(*change.second);
    } else {
        values_.erase(change.first);
    }
}

Reply Store::change(const std::string& node, const std::string& key,
                    const std::optional<std::string>& value) {
    const std::scoped_lock lock(mutex_);
    if (refuses(node, key) || bug_ == Bug::refuses_writes) {
        if (bug_ == Bug::applies_refused_writes && value) {
            apply({key, value});
        }
        return refusal;
    }
    if (random_.below(10) == 0) {
        late_.emplace_back(key, value);
        return {.outcome = Outcome::info, .error = "timed out"};
    }
    const bool forgotten =
        value ? bug_ == Bug::forgets_writes || (bug_ == Bug::forgets_overwrites && values_.contains(key))
              : bug_ == Bug::forgets_deletes;
    if (!forgotten) {
        apply({key, value});
    }
    return {Outcome::ok};
}

std::string Store::damaged(std::string value) {
    if (value.size() <= 100) {
        return value;
    }
    std::string previous = std::exchange(previous_value_, value);
    switch (bug_) {
        case Bug::cuts_values:
            return value.substr(0, 100);
        case Bug::pads_values:
            return value + "  ";
        case Bug::changes_one_byte:
            return value.replace(99, 1, value[99] == 'A' ? "B" : "A");
        case Bug::swaps_values:
            return previous;
        default:
            return value;
    }
}

Reply Store::cas(const std::string& node, const std::string& key, const std::string& expected,
                 const std::string& value) {
    const std::scoped_lock lock(mutex_);
    if (refuses(node, key) || !values_.contains(key) || values_[key] != expected) {
        return refusal;
    }
    const bool unknown = random_.below(10) == 0;
    if (bug_ != Bug::forgets_cas && (!unknown || random_.below(2) == 0)) {
        apply({key, value});
    }
    return unknown ? Reply{.error = "timed out"} : Reply{Outcome::ok};
}

Reply Store::append(const std::string& node, const std::string& key, const std::string& suffix) {
    const std::scoped_lock lock(mutex_);
    if (refuses(node, key)) {
        return refusal;
    }
    const bool unknown = random_.below(10) == 0;
    if (!unknown || random_.below(2) == 0) {
        values_[key] += suffix;
    }
    return unknown ? Reply{.error = "timed out"} : Reply{Outcome::ok};
}

Reply Store::read(const std::string& node, const std::string& key) {
    const std::scoped_lock lock(mutex_);
    if (refuses(node, key)) {
        return refusal;
    }
    const auto& values = bug_ == Bug::n2_lags && node == "n2" ? values_when_planted_ : values_;
    const auto found = values.find(key);
    if (found == values.end()) {
        return {Outcome::ok};
    }
    return {Outcome::ok, found->second + (bug_ == Bug::garbles_reads ? "?" : "")};
}

Snapshot Store::read_back(const Strings& keys) {
    const std::scoped_lock lock(mutex_);
    if (bug_ == Bug::refuses_final_read) {
        return {.error = "loading"};
    }
    Snapshot snapshot;
    snapshot.values.emplace();
    for (const std::string& key : keys) {
        if (const auto found = values_.find(key); found != values_.end()) {
            snapshot.values->insert(*found);
        }
    }
    return snapshot;
}

void Store::discard(const Strings& keys) {
    const std::scoped_lock lock(mutex_);
    for (const std::string& key : keys) {
        values_.erase(key);
        std::erase_if(late_, [&](const Change& change) { return change.first == key; });
    }
}

Reply Store::next(const std::string& node) {
    const std::scoped_lock lock(mutex_);
    if (refuses(node, "0")) {
        return refusal;
    }
    number_ += bug_ == Bug::repeats_numbers ? 0 : 1;
    return {Outcome::ok, std::to_string(number_)};
}

void StoreTest::configure(const Strings& overrides, const std::string& model) {
    register_system(registry, {.name = "memory",
                               .title = "Memory",
                               .service = "memory",
                               .model = model,
                               .client =
                                   [this](const Context&, const std::string& node) {
                                       return std::make_unique<StoreClient>(store, node, sharded, latency);
                                   },
                               .operations = operations});
    Strings all{"client.rate=200", "external.rate=500"};
    all.insert(all.end(), overrides.begin(), overrides.end());
    config_ = Config::from_overrides(all);
    settings_ = config_.settings(registry.settings());
    context.emplace(Context{.config = config_,
                            .settings = settings_,
                            .topology = topology_,
                            .registry = registry,
                            .events = events_,
                            .run_dir = run_dir.path(),
                            .run_id = "run"});
}

std::string outcome_of(const Judgement& judgement) {
    const Finding* const worst = judgement.worst();
    return worst == nullptr ? "pass" : std::string(to_string(worst->verdict)) + " " + worst->kind;
}

}  // namespace failover::workload
