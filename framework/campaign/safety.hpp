// How much of a cluster may be faulted at once. Never changes, so threads may share it.
#pragma once

#include <failover/core/context.hpp>

namespace failover {

// What one action touches.
struct Reach {
    std::string service;  // empty: every service on these nodes
    Strings nodes;

    bool touches(const std::string& service_name, const std::string& node) const;
    // Whether the two touch some service on the same node.
    bool meets(const Reach& other) const;
};

// How many of `service`'s nodes the reaches touch together.
std::size_t nodes_reached(const Service& service, const std::vector<Reach>& reaches);

class SafetyLimit {
public:
    // `context` must outlive this object.
    explicit SafetyLimit(const Context& context);

    // A disposable cluster has no limit unless safety.max.nodes sets one.
    bool applies() const { return most_nodes_ > 0 || !topology_.traits.disposable; }
    // Why these may not be in force together, or empty.
    std::string obstacle(const std::vector<Reach>& reaches) const;

private:
    const Topology& topology_;
    std::size_t most_nodes_;  // 0: the default
};

}  // namespace failover
