#include <algorithm>
#include <unordered_map>

#include <failover/history/zones.hpp>

namespace failover::history {
namespace {

// A write with the reads that returned it. If one of them ends before another starts, the value must have
// been in the register for all the time between, and the zone is called forward. Otherwise it must have been
// there for one moment between the last start and the first end.
struct Zone {
    Position first_end = 0;
    Position last_start = 0;
    Position write_start = 0;  // these three are 0 for the register's initial null
    Symbol value = null_symbol;

    bool forward() const { return first_end < last_start; }
};

Operations those_with(const Operations& operations, Symbol one, Symbol other) {
    Operations conflict = operations;
    std::erase_if(conflict,
                  [&](const Operation* each) { return each->value != one && each->value != other; });
    return conflict;
}

Operations compare_zones(std::vector<Zone> zones, const Operations& operations) {
    const auto backward = std::ranges::partition(zones, &Zone::forward);
    const std::ranges::subrange forward(zones.begin(), backward.begin());
    std::ranges::sort(forward, {}, &Zone::first_end);
    const auto overlap = std::ranges::adjacent_find(
        forward, [](const Zone& earlier, const Zone& later) { return later.first_end < earlier.last_start; });
    if (overlap != forward.end()) {
        return those_with(operations, overlap[0].value, overlap[1].value);
    }
    for (const Zone& zone : backward) {
        const auto after = std::ranges::lower_bound(forward, zone.last_start, {}, &Zone::first_end);
        if (after != forward.begin() && zone.first_end < after[-1].last_start) {
            return those_with(operations, after[-1].value, zone.value);
        }
    }
    return {};
}

}  // namespace

std::optional<Operations> find_zone_conflict(const Operations& operations) {
    const auto writes = static_cast<std::size_t>(std::ranges::count_if(operations, &Operation::mutates));
    std::vector<Zone> zones(1);
    std::unordered_map<Symbol, std::uint32_t> zone_of{{null_symbol, 0}};
    zones.reserve(writes + 1);
    zone_of.reserve(writes + 1);
    for (const Operation* write : operations) {
        if (!write->mutates()) {
            continue;
        }
        if (write->function != Function::write || !zone_of.emplace(write->value, zones.size()).second) {
            return std::nullopt;
        }
        zones.push_back({write->deadline(), write->invoked, write->invoked, write->value});
    }
    for (const Operation* read : operations) {
        if (read->mutates()) {
            continue;
        }
        const auto found = zone_of.find(read->value);
        if (found == zone_of.end() || read->completed < zones[found->second].write_start) {
            return Operations{read};
        }
        Zone& zone = zones[found->second];
        zone.first_end = std::min(zone.first_end, read->completed);
        zone.last_start = std::max(zone.last_start, read->invoked);
    }
    return compare_zones(std::move(zones), operations);
}

}  // namespace failover::history
