// Adya's isolation levels, and the anomalies that each forbids. Thread-safe.
#pragma once

#include <failover/models/judge.hpp>

namespace failover::models {

// On lists that are read by key, each level forbids all that those before it do. Repeatable read and
// serializability differ only in reads by predicate, so here they forbid the same.
enum class Isolation {
    read_committed,
    snapshot_isolation,
    repeatable_read,
    serializable,
    strict_serializable
};
constexpr std::array<std::string_view, 5> isolation_names{
    "read-committed", "snapshot-isolation", "repeatable-read", "serializable", "strict-serializable"};

std::string_view to_string(Isolation level);
// Throws InputError.
Isolation isolation_named(std::string_view name);

// In the order in which they are reported.
enum class ListAnomaly : std::uint8_t {
    g0,
    g1a,
    g1b,
    g1c,
    unknown_element,
    duplicate_elements,
    lost_element,
    incompatible_order,
    internal,
    g_single,
    g_nonadjacent,
    g2_item,
    g0_realtime,
    g1c_realtime,
    g_single_realtime,
    g_nonadjacent_realtime,
    g2_item_realtime,
    lost_element_realtime,
};

struct AnomalyTraits {
    std::string_view name;  // stable: "G-single"
    Isolation forbidden_from;
    std::string_view meaning;
};

const AnomalyTraits& traits_of(ListAnomaly anomaly);

// The strongest level that allows every anomaly in a result of list-append, or nothing if none does.
std::optional<Isolation> strongest_allowed(const Result& result);

}  // namespace failover::models
