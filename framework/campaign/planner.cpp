#include <set>

#include <fmt/core.h>

#include <failover/campaign/planner.hpp>
#include <failover/core/target.hpp>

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

// Otherwise the task would wait out action.timeout for a node with that role.
void require_known_roles(const Task& task, const Context& context, const ChosenComponents& chosen) {
    const std::string& key = chosen.checker->roles_key;
    const bool has_roles = !chosen.checker->inert && (key.empty() || context.settings.given(key));
    for (const PlannedAction& action : task.actions) {
        if (!has_roles && Target::parse(action.target).has(Selector::Kind::role)) {
            throw InputError(fmt::format(
                "nothing tells the nodes' roles, which the target '{}' needs: set `system` or script.roles",
                action.target));
        }
    }
}

bool holds(const Task& task, const Offer& offer) {
    return (!offer.whole || task.name == offer.task.name) &&
           std::ranges::all_of(offer.task.actions, [&](const PlannedAction& offered) {
               return std::ranges::any_of(task.actions, [&](const PlannedAction& action) {
                   return std::tie(action.type, action.service, action.target, action.params) ==
                          std::tie(offered.type, offered.service, offered.target, offered.params);
               });
           });
}

}  // namespace

Planner::Planner(const Context& context, const ChosenComponents& chosen, const Strings& role_names)
    : context_(context),
      check_(context, chosen.system, role_names),
      chosen_(chosen),
      idle_(context),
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
    scheduled_ = !schedule.empty();
    offers_ = scheduled_ ? std::vector<Offer>() : gather(chosen);
    std::ranges::copy_if(offers_, std::back_inserter(undrawn_),
                         [](const Offer& offer) { return offer.origin.has_value(); });
    policy_ = chosen.policy->make(context, offers_, seed);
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
            if (offer.origin && contains(chosen_.providers, &provider)) {
                require_known_roles(offer.task, context_, chosen_);
            }
        } catch (const InputError& error) {
            offer.origin.value_or(Origin()).reject(error.what());
        }
        for (PlannedAction& action : offer.task.actions) {
            action.idle = offer.origin ? action.idle : IfIdle::drop;
        }
    }
    return offers;
}

// An unused provider's offers are checked too, since its mistakes would otherwise show only later.
void Planner::check_unused_providers(const ChosenComponents& chosen) const {
    for (const auto& provider : context_.registry.providers.all()) {
        const bool unused = provider.if_unused && !contains(chosen.providers, &provider);
        if (const std::string remark = unused ? provider.if_unused(context_) : ""; !remark.empty()) {
            complete_offers(provider);
            context_.events.note(remark);
        }
    }
}

std::vector<Offer> Planner::gather(const ChosenComponents& chosen) const {
    check_unused_providers(chosen);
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

bool Planner::may_drop_offers() const {
    return std::ranges::any_of(offers_, [this](const Offer& offer) {
        const PlannedAction& action = offer.task.actions.front();
        return action.idle == IfIdle::drop && !context_.registry.actions.at(action.type).contact.unit.empty();
    });
}

void Planner::learn(const Judgement& judgement, const TaskResult& result) {
    policy_->learn_from(judgement, result.course);
    idle_.learn(result);
    std::erase_if(offers_, [this](const Offer& offer) { return idle_.spoil(offer.task); });
}

// Tasks with a dropped offer are passed over, so the policy keeps what it has learnt and the other plans stay
// those of the seed. Only a policy that draws little else is made anew.
std::optional<Task> Planner::draw() {
    constexpr int most_passed_over = 100;
    for (int passed_over = 0; passed_over < most_passed_over; ++passed_over) {
        if (std::optional<Task> task = policy_->next(); !task || !idle_.spoil(*task)) {
            return task;
        }
    }
    policy_ = chosen_.policy->make(context_, offers_, context_.settings.integer("seed") + given_out_);
    return policy_->next();
}

void Planner::note_undrawn() const {
    Strings names;
    for (const Offer& offer : undrawn_) {
        names.push_back(fmt::format(
            "{} (line {})", offer.task.name.empty() ? offer.task.actions.front().type : offer.task.name,
            offer.origin.value_or(Origin()).line));
    }
    if (!names.empty()) {
        context_.events.note(fmt::format(
            "never run: {}; raise `rounds`, or set policy to OneByOneActionPolicy, which takes each in turn",
            join(names)));
    }
}

std::optional<Task> Planner::next() {
    std::optional<Task> task = has_work() && (rounds_ == 0 || given_out_ < rounds_) ? draw() : std::nullopt;
    if (task) {
        // A fixed list has no other task to put in the place of an idle one.
        for (PlannedAction& action : task->actions) {
            action.idle = scheduled_ && action.idle == IfIdle::drop ? IfIdle::allow : action.idle;
        }
        ++given_out_;
        check_.complete(*task);
        std::erase_if(undrawn_, [&](const Offer& offer) { return holds(*task, offer); });
        task->timestamp = last_timestamp_ = std::max(epoch_ms(Clock::now()), last_timestamp_ + 1);
    }
    return task;
}

}  // namespace failover
