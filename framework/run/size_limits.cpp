#include <map>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/config/action_file.hpp>
#include <failover/run/size_limits.hpp>

namespace failover {
namespace {

constexpr int most_of_other_elements = 2000;

constexpr int most_actions_times_nodes = 250000;

using ElementCounts = std::map<std::string, int>;

void count_elements(const std::vector<Element>& elements, const ElementCounts& limits,
                    ElementCounts& counts) {
    for (const Element& element : elements) {
        const auto own = limits.find(element.name);
        const int limit = own == limits.end() ? most_of_other_elements : own->second;
        if (++counts[element.name] > limit) {
            element.origin.reject(
                fmt::format("more <{}> elements than the limit of {}", element.name, limit));
        }
        count_elements(element.children, limits, counts);
    }
}

}  // namespace

void check_size_limits(const Config& config, std::size_t nodes) {
    const int most_actions = std::min(10000, most_actions_times_nodes / std::max(static_cast<int>(nodes), 1));
    const ElementCounts limits{{"node", 1000}, {"service", 250}, {"task", 10000}, {"action", most_actions}};
    ElementCounts counts;
    count_elements(config.elements(), limits, counts);
    std::optional<Config> actions;
    try {
        actions = load_action_file(config);
    } catch (const InputError&) {
        // Whoever needs its actions reports this, and a replay needs none.
        return;
    }
    if (actions) {
        counts.clear();
        count_elements(actions->elements(), limits, counts);
    }
}

}  // namespace failover
