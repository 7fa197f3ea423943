#include <set>

#include <failover/base/config.hpp>
#include <failover/base/error.hpp>
#include <failover/campaign/hours.hpp>
#include <failover/campaign/selector.hpp>
#include <tests/fuzz/framework/trials.hpp>

namespace failover::fuzz {
namespace {

bool try_duration(std::string_view input) {
    Duration duration{};
    try {
        duration = parse_duration(input);
    } catch (const InputError&) {
        return false;
    }
    require(duration >= 0ms && duration <= 3650 * 24h, "a duration is within its limits");
    require(parse_duration(format_duration(duration)) == duration, "a duration is written as it is read");
    return true;
}

bool try_size(std::string_view input) {
    std::int64_t bytes = 0;
    try {
        bytes = parse_bytes(input);
    } catch (const InputError&) {
        return false;
    }
    require(bytes >= 0 && parse_bytes(std::to_string(bytes)) == bytes, "a size is written as it is read");
    return true;
}

std::optional<std::string> expanded(const Config& config, std::string_view text) {
    try {
        return config.expand(text, {});
    } catch (const InputError&) {
        return std::nullopt;
    }
}

}  // namespace

bool try_quantity(std::string_view input) {
    const bool is_duration = try_duration(input);
    return try_size(input) || is_duration;
}

bool try_hours(std::string_view input) {
    // A zone may be given as a path, and no file outside the zone database is to be opened here.
    const bool may_be_path = input.find("..") != std::string_view::npos ||
                             std::ranges::adjacent_find(input, [](unsigned char before, char letter) {
                                 return letter == '/' && std::isalpha(before) == 0;
                             }) != input.end();
    if (may_be_path || input.starts_with('/')) {
        return false;
    }
    std::optional<Hours> hours;
    try {
        hours.emplace(input);
    } catch (const InputError&) {
        return false;
    }
    constexpr std::int64_t before_europe_changes_clocks = 1774740000;
    const std::int64_t now = before_europe_changes_clocks;
    const bool open = hours->open_at(now);
    if (const auto change = hours->next_change(now)) {
        require(*change > now && hours->open_at(*change) != open, "the hours change when they say they do");
        require(hours->open_at(*change - 1) == open, "the hours change no sooner than they say");
    } else {
        require(open, "hours that never change are open");
    }
    return true;
}

bool try_selectors(std::string_view input) {
    const Pool pool{{"n1", "n2", "n3", "n4", "spared"}, {"n1", "n2", "n3", "n4"}};
    const PlacementFacts facts{.members{{"db", "n1", true, {"follower"}},
                                        {"db", "n2", true, {"leader", "master"}},
                                        {"db", "n3", true, {"follower"}},
                                        {"db", "spared", true, {"observer"}}},
                               .chosen{{"a", {"n1", "n3"}}},
                               .avoid{"n4"}};
    const PlannedAction action{.id = "b", .service = "db", .target = std::string(input), .seed = 7};
    const std::vector<Selector> selectors = Target::parse(input).selectors;
    std::size_t least = 0;
    for (const Selector& selector : selectors) {
        // PlanCheck refuses these before any node is chosen.
        if (selector.kind == Selector::Kind::same && !facts.chosen.contains(selector.argument)) {
            return false;
        }
        least += std::max<std::size_t>(pool.count(selector), 1);
    }
    const auto [placement, missing] = select_nodes(action, pool, facts);
    if (!missing.empty()) {
        require(placement.nodes.empty() && contains(selectors, Target::parse(missing).selectors.at(0)),
                "what is missing was asked for");
        return false;
    }
    const Strings& nodes = placement.nodes;
    require(nodes.size() >= least && nodes.size() == placement.roles.size(), "each selector gets its nodes");
    require(std::set(nodes.begin(), nodes.end()).size() == nodes.size(), "no node is chosen twice");
    for (const std::string& node : nodes) {
        require(contains(pool.faultable, node), "only a node that may be faulted is chosen");
    }
    PlannedAction by_name = action;
    by_name.target = join(nodes, ",");
    require(select_nodes(by_name, pool, facts).placement.nodes == nodes,
            "a placement can be replayed by name");
    return true;
}

bool try_expansion(std::string_view input) {
    const std::string secret = "b6c1f0e97a524d38";
    setenv("SECRET", secret.c_str(), 1);
    require(expanded(Config(), escape_expansion(input)) == input, "escaped text expands to itself");
    const bool knows_secret = input.find(secret) != std::string_view::npos;
    const std::string text = take_first_line(input);
    Config config;
    std::string stored;
    try {
        config = Config::from_overrides(split(input, '\n'));
        config.expand(text, {});
        stored = config.expand_but_secrets(text, {});
    } catch (const InputError&) {
        return false;
    }
    require(knows_secret || stored.find(secret) == std::string::npos, "what is stored holds no secret");
    require(expanded(config, stored) == expanded(config, text),
            "what is stored expands as the original does");
    return true;
}

}  // namespace failover::fuzz
