#include <fmt/core.h>

#include <failover/actions/partition_shape.hpp>
#include <failover/base/error.hpp>
#include <failover/core/topology.hpp>

namespace failover {
namespace {

Strings without(Strings nodes, const Strings& left_out) {
    std::erase_if(nodes, [&](const std::string& node) { return contains(left_out, node); });
    return nodes;
}

Cuts each_from(const Strings& side, const Strings& others) {
    Cuts cuts;
    for (const std::string& node : side) {
        cuts[node] = without(others, {node});
    }
    return cuts;
}

Strings first_of(Strings nodes, std::size_t count) {
    nodes.resize(std::min(count, nodes.size()));
    return nodes;
}

Cuts ring_of(const Strings& members) {
    Cuts cuts;
    const std::size_t count = members.size();
    for (std::size_t at = 0; at < count; ++at) {
        cuts[members[at]] =
            without(members, {members[(at + count - 1) % count], members[at], members[(at + 1) % count]});
    }
    return cuts;
}

}  // namespace

Cuts cuts_for(const std::string& shape, const Strings& targets, const Strings& members,
              const Strings& everyone) {
    const Strings rest = without(members, targets);
    Cuts cuts;
    if (shape == "halves") {
        Strings side = targets;
        side.insert(side.end(), rest.begin(), rest.end());
        side = first_of(side, std::max(targets.size(), members.size() / 2));
        cuts = each_from(side, without(everyone, side));
    } else if (shape == "bridge") {
        const Strings side = first_of(rest, rest.size() / 2);
        cuts = each_from(side, without(rest, side));
    } else if (shape == "ring") {
        cuts = ring_of(members);
    } else {
        cuts = each_from(targets, everyone);
    }
    if (cuts.empty() || cuts.begin()->second.empty()) {
        throw InputError(
            fmt::format("shape {} cuts nothing among {}", shape, counted(std::ssize(members), "node")));
    }
    return cuts;
}

Strings cut_off_from_majority(const Cuts& cuts, const Strings& members) {
    const auto is_cut = [&](const std::string& from, const std::string& to) {
        return cuts.contains(from) && contains(cuts.at(from), to);
    };
    Strings cut_off;
    for (const std::string& node : members) {
        const auto reached = std::ranges::count_if(
            members, [&](const std::string& other) { return !is_cut(node, other) && !is_cut(other, node); });
        // A pair has no majority to lose: something else decides, and the one that was not cut off should
        // serve.
        if (members.size() == 2 ? cuts.contains(node)
                                : static_cast<std::size_t>(reached) < majority_of(members.size())) {
            cut_off.push_back(node);
        }
    }
    return cut_off;
}

}  // namespace failover
