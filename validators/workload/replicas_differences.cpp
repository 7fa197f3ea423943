#include <tuple>

#include <fmt/core.h>

#include <failover/workload/replicas_differences.hpp>

namespace failover::workload {
namespace {

constexpr std::size_t shown_bytes = 40;

// Where the first two values part, so that long values are shown from there.
std::size_t first_difference(const std::vector<Side>& sides) {
    if (!sides.at(0).value || !sides.at(1).value) {
        return 0;
    }
    const std::string& right = sides[0].value.value();
    return std::ranges::mismatch(right, sides[1].value.value()).in1 - right.begin();
}

std::string excerpt_of(const std::optional<std::string>& value, std::size_t differs_at) {
    if (!value) {
        return "nothing";
    }
    const std::size_t from = differs_at < shown_bytes ? 0 : std::min(differs_at - 10, value->size());
    std::string part = value->substr(from, shown_bytes);
    std::ranges::replace_if(part, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
    if (part.size() == value->size()) {
        return "'" + part + "'";
    }
    return fmt::format("'{}{}{}' ({} bytes)", from > 0 ? "..." : "", part,
                       from + part.size() < value->size() ? "..." : "", value->size());
}

// "n3 has 'w12'; n1 and n2 have 'v12'". The odd ones come first.
std::string describe_sides(const std::vector<Side>& sides) {
    const std::size_t differs_at = first_difference(sides);
    Strings parts;
    for (const Side& side : sides) {
        parts.push_back(fmt::format("{} {} {}", join(side.nodes, " and "),
                                    side.nodes.size() == 1 ? "has" : "have",
                                    excerpt_of(side.value, differs_at)));
    }
    std::ranges::reverse(parts);
    return join(parts, "; ");
}

}  // namespace

void join_side(std::vector<Side>& sides, const std::string& node, const std::optional<std::string>& value) {
    const auto found = std::ranges::find(sides, value, &Side::value);
    (found == sides.end() ? sides.emplace_back(Side{value, {}}) : *found).nodes.push_back(node);
}

// The majority is right, unless it lacks a key that the authority rightly holds: replicas often lose data
// together. In a tie the authority is right, unless it has lost writes.
void rank_sides(std::vector<Side>& sides, const std::optional<Side>& authority,
                const AuthorityRecord& record) {
    const bool some_lack_it = std::ranges::any_of(sides, [](const Side& side) { return !side.value; });
    const auto rank = [&](const Side& side) {
        const bool with_authority = authority && authority->value == side.value;
        const bool rightly_held = with_authority && side.value && some_lack_it && !record.missed_deletes;
        return std::tuple(rightly_held, side.nodes.size(), record.lost_writes && side.value, with_authority);
    };
    std::iter_swap(sides.begin(), std::ranges::max_element(sides, {}, rank));
}

void Differences::add_key(const std::string& key, const std::vector<Side>& sides) {
    constexpr std::size_t keys_shown = 5;
    ++keys_;
    bool names_new_member = false;
    for (std::size_t index = 1; index < sides.size(); ++index) {
        for (const std::string& node : sides[index].nodes) {
            names_new_member = ++wrong_keys_by_node_[node] == 1 || names_new_member;
        }
    }
    if (key_lines_.size() < keys_shown || names_new_member) {
        key_lines_.push_back(fmt::format("key {}: {}", key, describe_sides(sides)));
    }
}

void Differences::add_fingerprint(const std::string& kind, const std::string& position,
                                  const std::vector<Side>& sides) {
    fingerprint_kinds_.push_back(kind);
    fingerprint_lines_.push_back(fmt::format("{} at {}: {}", kind, position, describe_sides(sides)));
    for (std::size_t index = 1; index < sides.size(); ++index) {
        std::ranges::copy_if(sides[index].nodes, std::back_inserter(odd_by_fingerprint_),
                             [&](const std::string& node) { return !contains(odd_by_fingerprint_, node); });
    }
}

// Keys tell better than fingerprints who is wrong, because the authority can be asked for them.
Finding Differences::finding(const Strings& compared, std::size_t keys_read, Duration waited) const {
    Strings odd = keys_ > 0 ? Strings() : odd_by_fingerprint_;
    for (const auto& [node, count] : wrong_keys_by_node_) {
        odd.push_back(node);
    }
    std::ranges::sort(odd);
    Strings rest;
    std::ranges::copy_if(compared, std::back_inserter(rest),
                         [&](const std::string& node) { return !contains(odd, node); });
    const std::string what =
        keys_ > 0 ? fmt::format("{} of {}", keys_, counted(static_cast<std::int64_t>(keys_read), "key"))
                  : (odd.size() == 1 ? "its " : "their ") + join(fingerprint_kinds_, " and ");
    Strings lines = key_lines_;
    lines.insert(lines.end(), fingerprint_lines_.begin(), fingerprint_lines_.end());
    lines.push_back("the copies still differed when they were read again, " + format_seconds(waited) +
                    " later");
    return {.kind = "replica-diverged",
            .message = fmt::format("{} diverged from {} in {}", join(odd, " and "),
                                   rest.empty() ? "each other" : join(rest, " and "), what),
            .witness = {{"members", odd}, {"wrong_keys", wrong_keys_by_node_}, {"lines", lines}}};
}

}  // namespace failover::workload
