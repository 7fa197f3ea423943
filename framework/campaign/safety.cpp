#include <set>

#include <fmt/core.h>

#include <failover/campaign/safety.hpp>

namespace failover {

bool Reach::touches(const std::string& service_name, const std::string& node) const {
    return (service.empty() || service_name.empty() || service == service_name) && contains(nodes, node);
}

bool Reach::meets(const Reach& other) const {
    return std::ranges::any_of(other.nodes,
                               [&](const std::string& node) { return touches(other.service, node); });
}

std::size_t nodes_reached(const Service& service, const std::vector<Reach>& reaches) {
    return std::ranges::count_if(service.nodes, [&](const std::string& node) {
        return std::ranges::any_of(reaches,
                                   [&](const Reach& reach) { return reach.touches(service.name, node); });
    });
}

SafetyLimit::SafetyLimit(const Context& context)
    : topology_(context.topology), most_nodes_(context.settings.integer("safety.max.nodes")) {}

std::string SafetyLimit::obstacle(const std::vector<Reach>& reaches) const {
    if (most_nodes_ > 0) {
        std::set<std::string> nodes;
        for (const Reach& reach : reaches) {
            nodes.insert(reach.nodes.begin(), reach.nodes.end());
        }
        return nodes.size() <= most_nodes_
                   ? ""
                   : fmt::format("it would fault {} nodes at once, and safety.max.nodes is {}", nodes.size(),
                                 most_nodes_);
    }
    for (const Service& service : topology_.services) {
        const std::size_t reached = nodes_reached(service, reaches);
        if (!topology_.traits.disposable && reached * 2 >= service.nodes.size()) {
            return fmt::format(
                "it would fault {} of the {} of {} at once, which is not a minority; "
                "set safety.max.nodes to allow that",
                reached, counted(std::ssize(service.nodes), "node"), service.name);
        }
    }
    return {};
}

}  // namespace failover
