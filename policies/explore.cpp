#include <deque>
#include <set>

#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/policies/coverage.hpp>
#include <failover/policies/triggers.hpp>

namespace failover::explore {
namespace {

constexpr std::size_t default_chain_size = 3;
constexpr std::size_t links_drawn_per_task = 900;
constexpr std::size_t most_states = 10'000;
constexpr std::size_t most_leads = 32;
constexpr int visits_per_lead = 2;
constexpr int rounds_per_visit = 4;
// To the first tasks nearly everything is new.
constexpr int rounds_without_leads = 10;
constexpr Duration time_between_reports = 1min;

// What a task led to, in terms that do not depend on which node was hit or on a few milliseconds.
Strings states_in(const Judgement& judgement, Strings states) {
    const Json errors = judgement.figures.value("errors", Json::object());
    for (const auto& [error, count] : errors.items()) {
        std::string kind = "error " + error;
        std::erase_if(kind, [](char letter) { return letter >= '0' && letter <= '9'; });
        states.push_back(kind);
    }
    for (const Finding& finding : judgement.findings) {
        if (finding.verdict == Verdict::fail) {
            states.push_back("finding " + finding.kind);
        }
    }
    return states;
}

std::vector<Relation> that_came_about(std::vector<Relation> relations,
                                      const std::map<std::string, Strings>& overlaps_seen) {
    std::erase_if(relations, [&](const Relation& relation) {
        const std::string first = std::to_string(relation.first + 1);
        const std::string second = std::to_string(relation.second + 1);
        // A wait for an election that does not come ends with the fault, so there is no overlap then.
        return !overlaps_seen.contains(first) || !overlaps_seen.contains(second) ||
               contains(overlaps_seen.at(second), first) != overlaps(relation.timing);
    });
    return relations;
}

class ExploreActionPolicy final : public Policy {
public:
    ExploreActionPolicy(const Context& context, const std::vector<Offer>& offers, std::uint64_t seed)
        : events_(context.events),
          size_(context.settings.given("task.actions") ? context.settings.integer("task.actions")
                                                       : default_chain_size),
          repertoire_(context, offers),
          coverage_(repertoire_),
          triggers_(repertoire_),
          random_(seed) {
        for (const Offer& offer : offers) {
            weights_.push_back(offer.weight);
            whole_.push_back(offer.whole ? std::optional(offer.task) : std::nullopt);
        }
    }

    // The campaign's end is when its policy goes.
    ~ExploreActionPolicy() override {
        try {
            if (rounds_ > 0) {
                report(true);
            }
        } catch (const std::exception& error) {
            log::write(log::Level::warning, error.what());
        }
    }

    std::optional<Task> next() override {
        chain_.clear();
        // Each <task> once, and after that as often as chance would.
        while (untried_ < whole_.size()) {
            if (const std::optional<Task>& task = whole_[untried_++]) {
                return draw(*task, random_);
            }
        }
        if (const std::optional<Task>& task = whole_[random_.weighted(weights_)]) {
            return draw(*task, random_);
        }
        const bool revisit = !leads_.empty() && rounds_ % rounds_per_visit == 0;
        chain_ = newest_of(revisit ? leads_.back().chain : Chain());
        if (revisit && ++leads_.back().visits == visits_per_lead) {
            leads_.pop_back();
        }
        triggers_.note(chain_, repertoire_.relations(chain_));
        return repertoire_.task_of(chain_, random_);
    }

    void learn_from(const Judgement& judgement, const TaskCourse& course) override {
        const std::vector<Relation> relations =
            that_came_about(repertoire_.relations(chain_), course.overlaps);
        coverage_.add(chain_, relations);
        triggers_.note(chain_, relations);
        if (is_news(judgement, course) && rounds_ >= rounds_without_leads && !chain_.empty()) {
            leads_.push_back({chain_});
            if (leads_.size() > most_leads) {
                leads_.pop_front();
            }
        }
        if (rounds_++ == 0 || since(reported_) >= time_between_reports) {
            report(false);
        }
    }

private:
    // A chain that led to something new.
    struct Lead {
        Chain chain;
        int visits = 0;
    };

    // The most promising of many chains, which begin as `model` does if there is one.
    Chain newest_of(const Chain& model) {
        Chain best;
        double most = -1;
        for (std::size_t drawn = 0; drawn < links_drawn_per_task; drawn += size_) {
            const std::size_t kept = model.empty() ? 0 : std::max<std::size_t>(size_ - 1, 1);
            Chain chain = repertoire_.completed(model, kept, size_, random_);
            if (const double promise = triggers_.promise(chain); promise > most) {
                most = promise;
                best = std::move(chain);
            }
        }
        return best;
    }

    bool is_news(const Judgement& judgement, const TaskCourse& course) {
        bool news = false;
        for (const std::string& state : states_in(judgement, course.states)) {
            news = (states_.size() < most_states && states_.insert(state).second) || news;
        }
        for (auto& [figure, longest] : longest_) {
            const Json value = judgement.figures.value(figure, Json());
            const double measured = value.is_number() ? value.get<double>() : 0;
            news = news || measured > longest * 1.5;
            longest = std::max(longest, measured);
        }
        return news;
    }

    void report(bool last) {
        reported_ = Clock::now();
        Json coverage = coverage_.table();
        const auto share = [&](const char* name) {
            return fmt::format("{} of {} {}", to_text(coverage[name]["covered"]),
                               to_text(coverage[name]["total"]), name);
        };
        coverage["states"] = states_.size();
        coverage["summary"] = fmt::format("{} and {} of faults; {} seen", share("pairs"), share("triples"),
                                          counted(std::ssize(states_), "state"));
        if (last) {
            coverage["triple_rows"] = coverage_.triple_rows();
            events_.note("covered " + coverage["summary"].get<std::string>());
            event::emit(events_, event::ToolFigures{{{"coverage", coverage}}});
        }
        event::emit(events_, event::Coverage{coverage});
    }

    EventSink& events_;
    std::size_t size_;
    Repertoire repertoire_;
    Coverage coverage_;
    Triggers triggers_;
    Random random_;
    std::vector<double> weights_;
    std::vector<std::optional<Task>> whole_;  // by offer
    std::size_t untried_ = 0;
    Chain chain_;  // of the task in hand; empty for a <task>
    std::deque<Lead> leads_;
    std::set<std::string> states_;
    std::map<std::string, double> longest_{{"longest_outage_ms", 0}, {"converge_ms", 0}};
    std::int64_t rounds_ = 0;
    Instant reported_;
};

}  // namespace
}  // namespace failover::explore

namespace failover {

PolicyComponent explore_policy() {
    return {
        "ExploreActionPolicy",
        "Chains faults in ways not yet tried, timed to elections and heals, and returns to plans that led to "
        "a new state.",
        {task_size_setting()},
        [](const Context& context, const std::vector<Offer>& offers, std::uint64_t seed) {
            return std::make_unique<explore::ExploreActionPolicy>(context, offers, seed);
        }};
}

}  // namespace failover
