#include <failover/base/base64.hpp>
#include <failover/etcd/transaction.hpp>

namespace failover {

Json EtcdTransaction::reading(bool serializable) const {
    Json ranges = Json::array();
    for (const std::string& key : keys_) {
        ranges.push_back({{"request_range", {{"key", to_base64(key)}, {"serializable", serializable}}}});
    }
    return {{"success", ranges}};
}

void EtcdTransaction::load(const Json& answer) {
    const Json responses = answer.value("responses", Json::array());
    if (responses.size() != keys_.size()) {
        throw workload::TransactionAborted("the answer lacks some of the keys");
    }
    for (std::size_t index = 0; index < keys_.size(); ++index) {
        Entry& entry = entries_[keys_[index]];
        if (const Json& range = responses[index].at("response_range"); range.contains("kvs")) {
            entry.value = from_base64(range["kvs"].at(0).value("value", ""));
            entry.revision = range["kvs"][0].value("mod_revision", "0");
        }
    }
}

std::optional<std::string> EtcdTransaction::get(const std::string& key) {
    return entries_.at(key).value;
}

void EtcdTransaction::put(const std::string& key, const std::string& value) {
    Entry& entry = entries_.at(key);
    entry.value = value;
    entry.changed = true;
}

Json EtcdTransaction::writing() const {
    Json guards = Json::array();
    Json puts = Json::array();
    for (const auto& [key, entry] : entries_) {
        guards.push_back({{"key", to_base64(key)}, {"target", "MOD"}, {"mod_revision", entry.revision}});
        if (entry.changed) {
            puts.push_back({{"request_put", {{"key", to_base64(key)}, {"value", to_base64(*entry.value)}}}});
        }
    }
    return puts.empty() ? Json() : Json{{"compare", guards}, {"success", puts}};
}

}  // namespace failover
