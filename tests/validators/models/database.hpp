// A simulated database of lists and its clients, for tests and for the benchmark. An instance belongs to one
// thread.
#pragma once

#include <span>
#include <unordered_map>

#include <failover/base/random.hpp>
#include <failover/models/isolation.hpp>

namespace failover::models {

struct SimulatedStep {
    bool is_read = false;
    int list = 0;
    int element = 0;
    std::vector<int> seen;
};

struct SimulatedTransaction {
    int process = 0;
    std::vector<SimulatedStep> steps;
    Completion completion = Completion::info;
    Position invoked = 0;
    Position completed = history::never;

    Call call() const {
        Call call = Call::named("txn", nullptr, Json::array());
        for (const SimulatedStep& step : steps) {
            call.value.push_back(step.is_read ? Json::array({"r", step.list, step.seen})
                                              : Json::array({"append", step.list, step.element}));
        }
        call.process = process;
        call.completion = completion;
        call.invoked = invoked;
        call.completed = completed;
        return call;
    }
};

struct ListTraffic {
    std::optional<Isolation> level;  // nothing: appends are visible at once, and stay even after an abort
    std::size_t transactions = 1000;
    std::size_t clients = 5;
    std::size_t live_lists = 4;
    int appends_per_list = 8;
    std::uint64_t most_steps = 4;
    double aborts = 0.03;
    double unknown = 0.05;  // the client gives up, and the transaction goes on without it
};

// Read committed locks each list that it appends to. Snapshot isolation lets the first of two writers commit.
// The two serializable levels also validate their reads, except that a transaction which only reads may get
// an old snapshot. Strict serializability runs each transaction in one instant.
class SimulatedDatabase {
public:
    using Listener = std::function<void(const SimulatedTransaction&)>;

    SimulatedDatabase(const ListTraffic& traffic, Random& random)
        : traffic_(traffic), random_(random), sessions_(traffic.clients) {
        for (std::size_t list = 0; list < traffic.live_lists; ++list) {
            live_.push_back({next_list_++, 0});
        }
        for (Session& session : sessions_) {
            session.transaction.process = next_process_++;
        }
    }

    void run(const Listener& invoked, const Listener& completed) {
        for (std::size_t begun = 0, open = 0; begun < traffic_.transactions || open > 0;) {
            Session& session = sessions_[random_.below(sessions_.size())];
            SimulatedTransaction& transaction = session.transaction;
            if (!session.open) {
                if (begun < traffic_.transactions) {
                    begin(session);
                    invoked(transaction);
                    ++begun;
                    ++open;
                }
            } else if (session.gives_up && transaction.completed == history::never) {
                transaction.completed = ++position_;
                completed(transaction);
                transaction.process = next_process_++;
            } else if (!session.outcome) {
                advance(session);
            } else {
                if (!session.gives_up) {
                    transaction.completion = *session.outcome;
                    transaction.completed = ++position_;
                    completed(transaction);
                }
                session.open = false;
                --open;
            }
        }
    }

private:
    struct Stored {
        std::vector<int> elements;
        std::vector<std::uint64_t> commits;  // of each element
    };

    struct Session {
        SimulatedTransaction transaction;
        bool open = false;
        bool gives_up = false;
        std::size_t done = 0;  // steps
        std::uint64_t snapshot = 0;
        std::optional<Completion> outcome;
    };

    void begin(Session& session) {
        session = {{.process = session.transaction.process, .invoked = ++position_},
                   true,
                   random_.fraction() < traffic_.unknown};
        for (std::uint64_t left = 1 + random_.below(traffic_.most_steps); left > 0; --left) {
            auto& [list, appends] = live_[random_.below(live_.size())];
            const bool is_read = random_.below(2) == 0;
            session.transaction.steps.push_back({is_read, list, is_read ? 0 : ++appends});
            if (appends == traffic_.appends_per_list) {
                list = next_list_++;
                appends = 0;
            }
        }
        const bool only_reads = std::ranges::all_of(session.transaction.steps, &SimulatedStep::is_read);
        session.snapshot =
            commits_ - (validates_reads() && only_reads ? std::min(commits_, random_.below(4)) : 0);
    }

    bool validates_reads() const {
        return traffic_.level == Isolation::repeatable_read || traffic_.level == Isolation::serializable;
    }
    bool has_snapshots() const {
        return traffic_.level == Isolation::snapshot_isolation || validates_reads();
    }

    void advance(Session& session) {
        const std::size_t steps = session.transaction.steps.size();
        do {
            if (session.done == steps) {
                finish(session);
            } else {
                take_step(session);
            }
        } while (traffic_.level == Isolation::strict_serializable && !session.outcome);
    }

    static bool has_appended(const Session& session, int list) {
        const auto done = std::span(session.transaction.steps).first(session.done);
        return !session.outcome && std::ranges::any_of(done, [&](const SimulatedStep& step) {
            return !step.is_read && step.list == list;
        });
    }

    void take_step(Session& session) {
        SimulatedStep& step = session.transaction.steps[session.done];
        Stored& stored = lists_[step.list];
        if (step.is_read) {
            const auto visible =
                std::ranges::upper_bound(stored.commits, has_snapshots() ? session.snapshot : commits_) -
                stored.commits.begin();
            step.seen.assign(stored.elements.begin(), stored.elements.begin() + visible);
            for (const SimulatedStep& own :
                 std::span(session.transaction.steps).first(traffic_.level ? session.done : 0)) {
                if (!own.is_read && own.list == step.list) {
                    step.seen.push_back(own.element);
                }
            }
        } else if (!traffic_.level) {
            store(step);
        } else if (traffic_.level == Isolation::read_committed &&
                   std::ranges::any_of(sessions_, [&](const Session& other) {
                       return &other != &session && has_appended(other, step.list);
                   })) {
            session.outcome = Completion::fail;
        }
        ++session.done;
    }

    void finish(Session& session) {
        const std::vector<SimulatedStep>& steps = session.transaction.steps;
        const bool validates = validates_reads() && !std::ranges::all_of(steps, &SimulatedStep::is_read);
        const auto conflicts = [&](const SimulatedStep& step) {
            const std::vector<std::uint64_t>& commits = lists_[step.list].commits;
            return (validates || !step.is_read) && !commits.empty() && commits.back() > session.snapshot;
        };
        if (random_.fraction() < traffic_.aborts ||
            (has_snapshots() && std::ranges::any_of(steps, conflicts))) {
            session.outcome = Completion::fail;
            return;
        }
        session.outcome = Completion::ok;
        ++commits_;
        for (const SimulatedStep& step : steps) {
            if (!step.is_read && traffic_.level) {
                store(step);
            }
        }
    }

    void store(const SimulatedStep& append) {
        lists_[append.list].elements.push_back(append.element);
        lists_[append.list].commits.push_back(commits_);
    }

    ListTraffic traffic_;
    Random& random_;
    std::vector<Session> sessions_;
    std::vector<std::pair<int, int>> live_;  // each list, and its appends so far
    std::unordered_map<int, Stored> lists_;
    std::uint64_t commits_ = 0;
    Position position_ = 0;
    int next_list_ = 0;
    int next_process_ = 0;
};

// In the order of their completions.
inline std::vector<SimulatedTransaction> simulate(const ListTraffic& traffic, Random& random) {
    std::vector<SimulatedTransaction> all;
    SimulatedDatabase(traffic, random)
        .run([](const SimulatedTransaction&) {},
             [&](const SimulatedTransaction& one) { all.push_back(one); });
    return all;
}

}  // namespace failover::models
