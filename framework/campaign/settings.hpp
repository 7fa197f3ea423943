// The campaign's own keys, and the components that they name.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

Declarations campaign_settings();

// Points into a Registry.
struct ChosenComponents {
    const System* system = nullptr;  // null if none is named
    std::vector<const Component<ActionProvider>*> providers;
    const Component<Policy, const std::vector<Offer>&, std::uint64_t>* policy = nullptr;
    const Component<DataValidator>* validator = nullptr;
    const Component<ClusterChecker>* checker = nullptr;
    std::vector<const Component<ExternalTool>*> tools;

    // Throws InputError for a name that is not registered.
    static ChosenComponents from(const Context& context);
};

}  // namespace failover
