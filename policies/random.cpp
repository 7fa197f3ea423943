#include <failover/policies/policies.hpp>

namespace failover {
namespace {

class RandomActionPolicy final : public Policy {
public:
    RandomActionPolicy(const Context& context, std::vector<Offer> offers, std::uint64_t seed)
        : offers_(std::move(offers)),
          actions_per_task_(context.settings.integer("task.actions")),
          random_(seed) {
        for (const Offer& offer : offers_) {
            weights_.push_back(offer.weight);
            single_weights_.push_back(offer.whole ? 0 : offer.weight);
        }
    }

    std::optional<Task> next() override {
        const Offer& first = offers_[random_.weighted(weights_)];
        Task task = first.task;
        while (!first.whole && std::ssize(task.actions) < actions_per_task_) {
            const Task& more = offers_[random_.weighted(single_weights_)].task;
            task.name += " + " + more.name;
            task.actions.push_back(more.actions.front());
            task.actions.front().id = "1";
            task.actions.back().id = std::to_string(task.actions.size());
        }
        return draw(std::move(task), random_);
    }

private:
    std::vector<Offer> offers_;
    std::vector<double> weights_;
    std::vector<double> single_weights_;
    std::int64_t actions_per_task_;
    Random random_;
};

}  // namespace

PolicyComponent random_policy() {
    return {"RandomActionPolicy",
            "Draws each task from the offers, by weight.",
            {task_size_setting()},
            [](const Context& context, const std::vector<Offer>& offers, std::uint64_t seed) {
                return std::make_unique<RandomActionPolicy>(context, offers, seed);
            }};
}

}  // namespace failover
