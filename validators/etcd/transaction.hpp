// A transaction on keys, made of two of etcd's: one reads every key, and the other writes if none of them has
// changed since. An instance belongs to one thread.
#pragma once

#include <failover/workload/transactions.hpp>

namespace failover {

class EtcdTransaction final : public workload::KeyTransaction {
public:
    explicit EtcdTransaction(Strings keys) : keys_(std::move(keys)) {}

    // The body for /kv/txn that reads the keys, whose answer load() takes.
    Json reading(bool serializable) const;
    void load(const Json& answer);

    std::optional<std::string> get(const std::string& key) override;
    void put(const std::string& key, const std::string& value) override;

    // The body for /kv/txn that commits, or null if nothing was changed.
    Json writing() const;

private:
    struct Entry {
        std::optional<std::string> value;
        std::string revision = "0";  // of its last change; 0 for an absent key
        bool changed = false;
    };

    Strings keys_;
    std::map<std::string, Entry> entries_;
};

}  // namespace failover
