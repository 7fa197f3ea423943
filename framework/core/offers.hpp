// For providers whose offers follow from the cluster alone. Pure functions.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

using Offers = std::vector<Offer>;

// A provider that offers what `list` returns when the provider is made.
inline Component<ActionProvider> provider_of(std::string name, std::string help,
                                             Offers (*list)(const Context&)) {
    class ListedOffers final : public ActionProvider {
    public:
        explicit ListedOffers(Offers offers) : offers_(std::move(offers)) {}

        Offers offers() override { return offers_; }

    private:
        Offers offers_;
    };
    return {std::move(name), std::move(help), {}, [list](const Context& context) {
                return std::make_unique<ListedOffers>(list(context));
            }};
}

// A task of one action.
inline Offer offer_of(const std::string& type, const std::string& service, const std::string& target,
                      double weight = 1) {
    return {{.name = type, .actions = {{.id = "1", .type = type, .service = service, .target = target}}},
            weight};
}

// Kills, pauses, isolates, stops and restarts the leader or a follower, and restarts all in a roll.
inline Offers leader_and_follower_offers(const Service& service) {
    Offers offers;
    for (const std::string type :
         {"KillProcess", "PauseProcess", "Partition", "StopProcess", "RestartProcess"}) {
        if (service.nodes.size() > 1) {
            offers.push_back(offer_of(type, service.name, "role:leader", 2));
            offers.push_back(offer_of(type, service.name, "role:follower"));
        } else if (type != "Partition") {
            offers.push_back(offer_of(type, service.name, "all"));
        }
    }
    if (service.nodes.size() > 1) {
        offers.push_back(offer_of("RollingRestart", service.name, "all"));
    }
    return offers;
}

}  // namespace failover
