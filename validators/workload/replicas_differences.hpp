// Where members' copies differ, which members are the odd ones, and the finding that says so. Plain values.
#pragma once

#include <map>
#include <optional>

#include <failover/base/text.hpp>
#include <failover/base/time.hpp>
#include <failover/core/verdict.hpp>

namespace failover::workload {

// The members that give one answer. No value: the key is absent there.
struct Side {
    std::optional<std::string> value;
    Strings nodes;
};

// Puts `node` on the side that has `value`, which is made if there is none.
void join_side(std::vector<Side>& sides, const std::string& node, const std::optional<std::string>& value);

// What the final read says about the authority's own copy.
struct AuthorityRecord {
    bool lost_writes = false;
    bool missed_deletes = false;
};

// Moves the side that is most likely right to the front. `authority` is what the authority answers, if known.
void rank_sides(std::vector<Side>& sides, const std::optional<Side>& authority,
                const AuthorityRecord& record);

// Only the first few differences are kept whole, so its size does not grow with their number.
class Differences {
public:
    // Both take ranked sides.
    void add_key(const std::string& key, const std::vector<Side>& sides);
    void add_fingerprint(const std::string& kind, const std::string& position,
                         const std::vector<Side>& sides);

    bool empty() const { return keys_ == 0 && fingerprint_kinds_.empty(); }
    // The `replica-diverged` finding. `waited` is how long the differences lasted.
    Finding finding(const Strings& compared, std::size_t keys_read, Duration waited) const;

private:
    std::int64_t keys_ = 0;
    std::map<std::string, std::int64_t> wrong_keys_by_node_;
    Strings key_lines_;
    Strings fingerprint_kinds_;
    Strings odd_by_fingerprint_;
    Strings fingerprint_lines_;
};

}  // namespace failover::workload
