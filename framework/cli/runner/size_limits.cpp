#include <map>

#include <fmt/core.h>

#include <failover/base/action_file.hpp>
#include <failover/base/error.hpp>
#include <failover/runner/size_limits.hpp>

namespace failover {
namespace {

constexpr int most_of_other_elements = 2000;

void count_elements(const std::vector<Element>& elements, std::map<std::string, int>& counts) {
    static const std::map<std::string, int> limits{
        {"node", 1000}, {"service", 250}, {"task", 10000}, {"action", 10000}};
    for (const Element& element : elements) {
        const auto own = limits.find(element.name);
        const int limit = own == limits.end() ? most_of_other_elements : own->second;
        if (++counts[element.name] > limit) {
            element.origin.reject(
                fmt::format("more <{}> elements than the limit of {}", element.name, limit));
        }
        count_elements(element.children, counts);
    }
}

}  // namespace

void check_size_limits(const Config& config) {
    std::map<std::string, int> counts;
    count_elements(config.elements(), counts);
    std::optional<Config> actions;
    try {
        actions = load_action_file(config);
    } catch (const InputError&) {
        // Whoever needs its actions reports this, and a replay needs none.
        return;
    }
    if (actions) {
        counts.clear();
        count_elements(actions->elements(), counts);
    }
}

}  // namespace failover
