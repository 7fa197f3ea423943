#include <set>

#include <fmt/core.h>

#include <failover/campaign/planner.hpp>

namespace failover {
namespace {

void check_action_names(const Context& context) {
    const auto require_type = [&](const std::string& key, const std::string& name) {
        try {
            context.registry.actions.at(name);
        } catch (const InputError& error) {
            context.settings.reject(key, error.what());
        }
    };
    const std::string prefix = "action.weight.";
    for (const std::string& key : context.settings.given_under(prefix)) {
        require_type(key, key.substr(prefix.size()));
    }
    for (const std::string& name : context.settings.list("safety.allow")) {
        require_type("safety.allow", name);
    }
}

}  // namespace

Planner::Planner(const Context& context, const ChosenComponents& chosen, const Strings& role_names)
    : context_(context),
      check_(context, chosen.system, role_names),
      rounds_(context.settings.integer("rounds")) {
    check_action_names(context);
    const std::uint64_t seed = context.settings.integer("seed");
    std::vector<Task> schedule = chosen.policy->make(context, {}, seed)->schedule();
    for (Task& task : schedule) {
        check_.complete(task);
        if (const std::string obstacle = check_.obstacle(task); !obstacle.empty()) {
            throw InputError(obstacle);
        }
        rounds_ = std::ssize(schedule);
    }
    const std::vector<Offer> offers = schedule.empty() ? gather(chosen) : std::vector<Offer>();
    has_work_ = !schedule.empty() || !offers.empty();
    policy_ = chosen.policy->make(context, offers, seed);
}

double Planner::weight_of(const Offer& offer) const {
    std::set<std::string> types;
    double weight = offer.weight;
    for (const PlannedAction& action : offer.task.actions) {
        if (types.insert(action.type).second) {
            weight *= context_.settings.number("action.weight." + action.type);
        }
    }
    return weight;
}

std::vector<Offer> Planner::complete_offers(const Component<ActionProvider>& provider) const {
    std::vector<Offer> offers = provider.make(context_)->offers();
    for (Offer& offer : offers) {
        try {
            check_.complete(offer.task);
        } catch (const InputError& error) {
            offer.origin.value_or(Origin()).reject(error.what());
        }
    }
    return offers;
}

void Planner::check_unused_file(const ChosenComponents& chosen) const {
    const auto& provider = context_.registry.providers.at("FileActionProvider");
    const std::vector<Element>& elements = context_.config.elements();
    const bool written = context_.settings.given("action.file.name") ||
                         find_named(elements, "task") != nullptr || find_named(elements, "action") != nullptr;
    if (written && !contains(chosen.providers, &provider)) {
        complete_offers(provider);
        context_.events.note(
            "your <task> and <action> elements are not used, since action.provider does not name "
            "FileActionProvider");
    }
}

std::vector<Offer> Planner::gather(const ChosenComponents& chosen) const {
    check_unused_file(chosen);
    std::vector<Offer> offers;
    std::set<std::string> left_out;
    for (const auto* provider : chosen.providers) {
        for (Offer& offer : complete_offers(*provider)) {
            offer.weight = weight_of(offer);
            const std::string obstacle = offer.weight > 0 ? check_.obstacle(offer.task) : "";
            if (!obstacle.empty() && offer.origin) {
                offer.origin->reject(obstacle);
            }
            const std::string weight_key = "action.weight." + offer.task.actions.front().type;
            if (!obstacle.empty() && context_.settings.given(weight_key)) {
                context_.settings.reject(weight_key, obstacle);
            }
            if (!obstacle.empty()) {
                left_out.insert(obstacle);
            } else if (offer.weight > 0) {
                offers.push_back(std::move(offer));
            }
        }
    }
    for (const std::string& obstacle : left_out) {
        context_.events.note("left out: " + obstacle);
    }
    return offers;
}

std::optional<Task> Planner::next() {
    std::optional<Task> task =
        has_work_ && (rounds_ == 0 || given_out_ < rounds_) ? policy_->next() : std::nullopt;
    if (task) {
        ++given_out_;
        check_.complete(*task);
        task->timestamp = last_timestamp_ = std::max(epoch_ms(Clock::now()), last_timestamp_ + 1);
    }
    return task;
}

}  // namespace failover
