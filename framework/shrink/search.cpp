#include <cmath>

#include <fmt/core.h>

#include <failover/shrink/search.hpp>

namespace failover::shrink {
namespace {

constexpr int most_tries = 6;
constexpr int tries_to_reproduce = 10;
constexpr int runs_to_gauge = 2;
constexpr int failures_that_make_certain = 5;
constexpr int proofs_after_a_fluke = 3;
// Few failures need many actions, so this many refusals in a row are a sign of a fluke.
constexpr int refusals_that_raise_doubt = 8;
constexpr std::size_t usual_actions = 4;
constexpr Duration shortest_halved = 200ms;

// Enough that a candidate which fails as often as `answer` does is given up wrongly once in ten times.
int tries_for(const BestSchedule& answer) {
    const double passing = 1 - static_cast<double>(answer.failures) / answer.runs;
    return passing <= 0
               ? 1
               : std::clamp(static_cast<int>(std::ceil(std::log(0.1) / std::log(passing))), 2, most_tries);
}

class Search {
public:
    Search(Trials& trials, const Limits& limits) : trials_(trials), limits_(limits), tries_(limits.tries) {}

    Ending run(const Schedule& history) {
        if (!reproduce(history)) {
            return out_of_time_ ? Ending::out_of_time : Ending::not_reproduced;
        }
        drop_all();
        narrow_targets();
        const Schedule loose = best_.schedule;
        attempt(tied_together(loose), "with each action timed from the one before");
        const Schedule unhurried = best_.schedule;
        shorten();
        settle(fallbacks(unhurried, loose));
        return out_of_time_ ? Ending::out_of_time : Ending::finished;
    }

private:
    using Cut = std::function<Schedule(std::size_t first, std::size_t count)>;

    bool has_time() {
        const Duration to_measure = trial_length_ * ((limits_.times + limits_.jobs - 1) / limits_.jobs);
        out_of_time_ = out_of_time_ || spent_ + std::min(to_measure, limits_.budget / 3) >= limits_.budget;
        return !out_of_time_;
    }

    // Runs up to `most` more trials of `answer`, as many as fit side by side.
    void sample(BestSchedule& answer, int most, const std::string& purpose) {
        Duration longest{};
        for (const Trial& trial : trials_.run(answer.schedule, std::min(most, limits_.jobs), purpose)) {
            longest = std::max(longest, trial.took);
            ++answer.runs;
            answer.failures += trial.failed ? 1 : 0;
            if (trial.failed && answer.exhibit == 0) {
                answer.exhibit = trial.number;
                answer.schedule = trial.ran;
                trial_length_ = trial.took;
            }
        }
        spent_ += longest;
    }

    void adopt(const BestSchedule& answer) {
        if (count_actions(answer.schedule) < count_actions(best_.schedule)) {
            trail_.push_back(best_);
        }
        refusals_ = 0;
        best_ = answer;
        trials_.keep(best_);
    }

    // One failure is proof that a candidate can fail; only several passes suggest that it cannot.
    bool attempt(const Schedule& candidate, const std::string& purpose, int tries) {
        const std::vector<Task> tasks = tasks_of(candidate);
        if (tasks.empty() || tasks == tasks_of(best_.schedule)) {
            return false;
        }
        auto known = std::ranges::find(passes_, tasks, &decltype(passes_)::value_type::first);
        known = known == passes_.end() ? passes_.insert(known, {tasks, 0}) : known;
        BestSchedule answer{candidate, 0, known->second};
        while (answer.failures == 0 && answer.runs < tries && has_time()) {
            sample(answer, tries - answer.runs, purpose);
        }
        const bool accepted = proofs_ == 1 ? answer.failures > 0 : fails_in_a_row(answer, proofs_, purpose);
        known->second = answer.runs - answer.failures;
        ++refusals_;
        if (accepted) {
            adopt(answer);
        }
        return accepted;
    }

    bool fails_in_a_row(BestSchedule& answer, int times, const std::string& purpose) {
        while (answer.failures == answer.runs && answer.runs < times && has_time()) {
            sample(answer, times - answer.runs, purpose);
        }
        return answer.failures == answer.runs && answer.runs >= times;
    }

    bool attempt(const Schedule& candidate, const std::string& purpose) {
        return attempt(candidate, purpose, tries_);
    }

    // The failed task alone; then with ever more of those before it; then alone again, in case it is rare.
    bool reproduce(const Schedule& history) {
        const Schedule alone{history.back()};
        if (attempt(alone, "the failed task alone", std::max(tries_, 2))) {
            tries_ = std::max(tries_, tries_for(best_));
            return true;
        }
        bool found = false;
        for (std::size_t length = 1; !found && length < history.size();) {
            length = std::min(length * 4, history.size());
            found = attempt(without_tasks(history, 0, history.size() - length), "with the tasks before it");
        }
        found = found ||
                attempt(alone, "the failed task alone, again", std::max(tries_, tries_to_reproduce)) ||
                attempt(history, "with the tasks before it, again", std::max(tries_, 3));
        if (found) {
            gauge();
            tries_ = std::max(tries_, tries_for(best_));
        }
        return found;
    }

    void gauge() {
        for (const int wanted = best_.runs + runs_to_gauge; best_.runs < wanted && has_time();) {
            sample(best_, wanted - best_.runs, "again, to see how certain it is");
            trials_.keep(best_);
        }
    }

    // A candidate that had lost a cause may still have failed by a fluke. So if the best answer is uncertain
    // and the first was not, this goes back to the last that was certain, and asks more of candidates from
    // then on.
    bool retreat() {
        const auto is_certain = [this](BestSchedule& answer) {
            return fails_in_a_row(answer, failures_that_make_certain,
                                  "again, to find where it became uncertain");
        };
        if (proofs_ > 1 || tries_ > 1 || trail_.empty() || best_.failures == best_.runs ||
            !is_certain(trail_.front())) {
            return false;
        }
        while (!is_certain(trail_.back())) {
            trail_.pop_back();
        }
        adopt(trail_.back());
        trail_.pop_back();
        proofs_ = proofs_after_a_fluke;
        return true;
    }

    void drop_all() {
        for (bool again = true; again && has_time();) {
            const int assumed = tries_;
            in_doubt_ = false;
            drop_tasks();
            drop_actions();
            if (count_actions(best_.schedule) == 1) {
                break;
            }
            if (!in_doubt_) {
                gauge();
            }
            again = retreat();
            // If the failure proves less certain than it seemed, some of what was kept was kept by chance.
            if (!again) {
                tries_ = std::max(tries_, tries_for(best_));
                proofs_ = 1;
                again = tries_ > assumed;
            }
        }
        in_doubt_ = false;
        proofs_ = 1;
    }

    bool raises_doubt() {
        if (!in_doubt_ && tries_ == 1 && refusals_ == refusals_that_raise_doubt &&
            count_actions(best_.schedule) > usual_actions) {
            gauge();
            in_doubt_ = best_.failures < best_.runs;
        }
        return in_doubt_;
    }

    // Cuts out halves, then quarters and so on, until no single item can go. `spare` items must stay.
    void whittle(const std::function<std::size_t()>& size, std::size_t spare, const std::string& noun,
                 const Cut& cut) {
        for (std::size_t chunk = (size() + 1) / 2; size() > spare && has_time() && !in_doubt_;) {
            bool shrank = false;
            for (std::size_t first = 0; first < size() && !raises_doubt();) {
                const std::size_t count = std::min(chunk, size() - first);
                const std::string purpose =
                    fmt::format("without {} of {}", count, counted(static_cast<std::int64_t>(size()), noun));
                if (size() - count >= spare && attempt(cut(first, count), purpose)) {
                    shrank = true;
                } else {
                    first += count;
                }
            }
            if (chunk == 1 && !shrank) {
                return;
            }
            chunk = (std::min(chunk, size()) + 1) / 2;
        }
    }

    void drop_tasks() {
        whittle([this] { return best_.schedule.size() - 1; }, 0, "earlier task",
                [this](std::size_t first, std::size_t count) {
                    return without_tasks(best_.schedule, first, count);
                });
    }

    void drop_actions() {
        whittle([this] { return count_actions(best_.schedule); }, 1, "action",
                [this](std::size_t first, std::size_t count) {
                    return without_actions(best_.schedule, first, count);
                });
    }

    // Any trial may fail in an earlier task than before, and so take actions away.
    bool has(std::size_t action) const { return action < count_actions(best_.schedule); }

    void narrow_targets() {
        for (std::size_t action = 0; has(action); ++action) {
            whittle([&] { return has(action) ? step_at(best_.schedule, action).landed.nodes.size() : 0; }, 1,
                    "target",
                    [&](std::size_t first, std::size_t count) {
                        return without_nodes(best_.schedule, action, first, count);
                    });
        }
    }

    bool attempt_time(std::size_t action, bool offset, Duration time) {
        if (!has(action)) {
            return false;
        }
        Schedule candidate = best_.schedule;
        PlannedAction& plan = step_at(candidate, action).plan;
        (offset ? plan.at : *plan.duration) = time;
        return attempt(candidate,
                       fmt::format("with {} {} {}", plan.type, offset ? "at" : "for", format_duration(time)));
    }

    void halve(std::size_t action, bool offset, Duration original) {
        Duration time = original;
        while (time >= shortest_halved && attempt_time(action, offset, time / 20ms * 10ms)) {
            time = time / 20ms * 10ms;
        }
        // The schedule stops failing just below this value, and a regression test must not stand at that
        // edge.
        if (time >= shortest_halved && time < original) {
            attempt_time(action, offset, time * 3 / 20ms * 10ms);
        }
    }

    void shorten() {
        for (std::size_t action = 0; has(action); ++action) {
            const PlannedAction plan = step_at(best_.schedule, action).plan;
            if (plan.at > 0ms && !attempt_time(action, true, 0ms)) {
                halve(action, true, plan.at);
            }
            halve(action, false, plan.duration.value_or(0ms));
        }
    }

    // The answer, then what to try if it does not fail every time: smallest first.
    std::vector<Schedule> fallbacks(const Schedule& unhurried, const Schedule& loose) const {
        std::vector<Schedule> all;
        for (const Schedule& schedule :
             {best_.schedule, stretched(best_.schedule, count_actions(best_.schedule) - 1), unhurried,
              stretched(unhurried, count_actions(unhurried) - 1), stretched(unhurried, 0),
              stretched(unhurried, 0, 8), loose, trail_.empty() ? Schedule() : trail_.back().schedule}) {
            const bool known = std::ranges::find(all, tasks_of(schedule), tasks_of) != all.end();
            if (!known && !schedule.empty() && count_actions(schedule) <= count_actions(loose) + 1) {
                all.push_back(schedule);
            }
        }
        return all;
    }

    // The runs that chose an answer flatter it, so its rate comes from runs of its own.
    void settle(const std::vector<Schedule>& choices) {
        constexpr int clearly_more = 3;
        BestSchedule favourite = best_;
        int longest_streak = 0;
        for (const Schedule& schedule : choices) {
            const bool first = &schedule == &choices.front();
            BestSchedule answer{schedule, first ? best_.exhibit : 0};
            while (answer.failures == answer.runs && answer.runs < limits_.times && has_time()) {
                sample(answer, limits_.times - answer.runs, "to see whether it fails every time");
                if (first) {
                    adopt(answer);
                }
            }
            if (answer.failures == limits_.times) {
                adopt(answer);
                return;
            }
            if (first && out_of_time_) {
                measure(answer);
                return;
            }
            if (first || answer.failures >= longest_streak + clearly_more) {
                favourite = answer;
                longest_streak = answer.failures;
            }
        }
        measure({favourite.schedule, favourite.exhibit});
    }

    void measure(BestSchedule answer) {
        while (answer.runs < limits_.times) {
            sample(answer, limits_.times - answer.runs, "to measure how often it fails");
            adopt(answer);
        }
    }

    Trials& trials_;
    Limits limits_;
    int tries_;
    int proofs_ = 1;         // failures in a row that a candidate needs
    int refusals_ = 0;       // of candidates, since the last was accepted
    bool in_doubt_ = false;  // the best answer has just proved uncertain
    BestSchedule best_;
    std::vector<BestSchedule> trail_;  // the answers that had more actions, oldest first

    std::vector<std::pair<std::vector<Task>, int>> passes_;  // of each candidate so far
    Duration spent_{};
    Duration trial_length_{};
    bool out_of_time_ = false;
};

}  // namespace

Ending search(const Schedule& history, Trials& trials, const Limits& limits) {
    return Search(trials, limits).run(history);
}

}  // namespace failover::shrink
