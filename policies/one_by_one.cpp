#include <failover/policies/policies.hpp>

namespace failover {
namespace {

class OneByOneActionPolicy final : public Policy {
public:
    OneByOneActionPolicy(std::vector<Offer> offers, std::uint64_t seed)
        : offers_(std::move(offers)), random_(seed) {}

    std::optional<Task> next() override { return draw(offers_[turn_++ % offers_.size()].task, random_); }

private:
    std::vector<Offer> offers_;
    std::size_t turn_ = 0;
    Random random_;
};

}  // namespace

PolicyComponent one_by_one_policy() {
    return {"OneByOneActionPolicy",
            "Runs each offer in turn, then begins again.",
            {},
            [](const Context& /*context*/, const std::vector<Offer>& offers, std::uint64_t seed) {
                return std::make_unique<OneByOneActionPolicy>(offers, seed);
            }};
}

}  // namespace failover
