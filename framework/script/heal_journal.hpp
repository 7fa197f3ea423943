// The heal commands that are owed. A script's fault has no lease, so its heal command is on disk before the
// fault begins, outside any run directory, where `failover heal` finds it whoever has died.
#pragma once

#include <failover/base/proc.hpp>
#include <failover/base/proof.hpp>
#include <failover/script/script.hpp>

namespace failover {

constexpr int owed_heal_format = 1;

Setting heal_dir_setting();

// A plain value.
struct OwedHeal {
    std::string id;
    std::string description;  // "unplug on n1"
    Script script;
    Duration timeout{};
    std::optional<ProcessId> injector;  // it may outlive the campaign, and inject after the heal
};

// One file for each. Thread-safe. Failures throw.
class HealJournal {
public:
    // `context` must outlive it.
    explicit HealJournal(const Context& context);

    // On disk when it returns. Replaces an entry with the same id.
    void add(const OwedHeal& heal) const;
    bool has(const std::string& id) const;
    void remove(const std::string& id) const;

    // Those of this configuration's cluster, the newest first.
    std::vector<OwedHeal> owed() const;

    // Ends the injector and runs the command, but leaves the entry. Never throws.
    Proof run(const OwedHeal& heal) const;

private:
    fs::path file_of(const std::string& id) const { return directory_ / (id + ".json"); }
    bool concerns_this_cluster(const Json& entry) const;

    const Context& context_;
    fs::path directory_;
};

}  // namespace failover
