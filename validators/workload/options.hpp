// What the validators are told by the configuration. A plain value.
#pragma once

#include <failover/core/budget.hpp>
#include <failover/core/registry.hpp>

namespace failover::workload {

struct Options {
    bool monotonic = false;  // the system's client offers only `next`
    bool sets = false;       // it offers `add`, and not `write`
    Strings operations;      // as in System
    std::string promise;
    Budget budget;
    bool judge_stale_reads = false;
    // Linearizability is promised, and no budget allows a lost write or a stale read, either of which breaks
    // it.
    bool strict = false;

    Strings routes;  // the node that each pair of clients is pinned to; empty to find the leader
    std::chrono::nanoseconds pace{};  // zero: unthrottled
    Duration client_timeout{};
    Duration final_read_timeout{};
    std::int64_t history_bytes = 0;

    std::chrono::nanoseconds external_pace{};
    std::size_t external_keys = 0;
    Duration external_audit_period{};

    std::size_t client_count = 1;          // writers for each route, and as many readers
    std::vector<std::size_t> value_sizes;  // in bytes, each as likely as the others

    // How many values of the average size fit into `bytes`, but at least `fewest` and at most `most`.
    std::size_t values_in(std::size_t bytes, std::size_t fewest, std::size_t most) const;
    // How many keys the final read asks for at once.
    std::size_t batch_size() const { return values_in(std::size_t{512} << 10, 1, 500); }

    static Declarations declarations();
    static Options from(const Context& context, const System& system);
};

}  // namespace failover::workload
