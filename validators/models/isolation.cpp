#include <fmt/format.h>

#include <failover/base/error.hpp>
#include <failover/models/isolation.hpp>

namespace failover::models {
namespace {

constexpr Isolation every_level = Isolation::read_committed;
constexpr Isolation only_strict = Isolation::strict_serializable;

constexpr std::array<AnomalyTraits, 18> anomaly_traits{{
    {"G0", every_level, "transactions wrote over each other"},
    {"G1a", every_level, "a transaction read what a failed transaction wrote"},
    {"G1b", every_level, "a transaction read another's unfinished work"},
    {"G1c", every_level, "transactions each depend on what the other wrote"},
    {"unknown-element", every_level, "a transaction read an element that nobody appended"},
    {"duplicate-elements", every_level, "a list holds an element twice"},
    {"lost-element", every_level, "an element was committed, and is missing"},
    {"incompatible-order", every_level, "no single order of a list explains what was seen"},
    {"internal", every_level, "a read disagrees with its own transaction's appends"},
    {"G-single", Isolation::snapshot_isolation, "a transaction missed a write that it depends on"},
    {"G-nonadjacent", Isolation::snapshot_isolation, "transactions saw writes in different orders"},
    {"G2-item", Isolation::repeatable_read, "transactions missed each other's writes"},
    {"G0-realtime", only_strict, "a write was ordered before one that had finished before it began"},
    {"G1c-realtime", only_strict, "a transaction depends on one that began after it had finished"},
    {"G-single-realtime", only_strict, "a transaction missed a write that real time puts before it"},
    {"G-nonadjacent-realtime", only_strict, "transactions saw writes in orders that real time rules out"},
    {"G2-item-realtime", only_strict, "transactions missed writes in an order that real time rules out"},
    {"lost-element-realtime", only_strict,
     "an append was acknowledged, and no read has it, not even a later one"},
}};

}  // namespace

std::string_view to_string(Isolation level) {
    return isolation_names.at(static_cast<std::size_t>(level));
}

Isolation isolation_named(std::string_view name) {
    const auto level = history::enum_named<Isolation>(isolation_names, name);
    if (!level) {
        throw InputError(fmt::format("unknown isolation level '{}'; choose one of {}", printable(name),
                                     fmt::join(isolation_names, ", ")));
    }
    return *level;
}

const AnomalyTraits& traits_of(ListAnomaly anomaly) {
    return anomaly_traits.at(static_cast<std::size_t>(anomaly));
}

std::optional<Isolation> strongest_allowed(const Result& result) {
    int strongest = static_cast<int>(Isolation::strict_serializable);
    for (const AnomalyTraits& traits : anomaly_traits) {
        if (contains(result.allowed, traits.name) ||
            std::ranges::count(result.violations, traits.name, &Finding::kind) > 0) {
            strongest = std::min(strongest, static_cast<int>(traits.forbidden_from) - 1);
        }
    }
    return strongest < 0 ? std::nullopt : std::optional(static_cast<Isolation>(strongest));
}

}  // namespace failover::models
