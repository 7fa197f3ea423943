// list-append beside a search that knows nothing of graphs, and on simulated databases.
#include <set>

#include <failover/models/list_append.hpp>

#include "database.hpp"
#include "script.hpp"

namespace failover::models {
namespace {

using Transactions = std::vector<SimulatedTransaction>;

constexpr std::array all_levels{Isolation::read_committed, Isolation::snapshot_isolation,
                                Isolation::repeatable_read, Isolation::serializable,
                                Isolation::strict_serializable};

// Tries every order in which the transactions can commit. Each level says which earlier states a transaction
// may read.
class CommitOrders {
public:
    CommitOrders(const Transactions& transactions, Isolation level)
        : transactions_(transactions), level_(level) {}

    bool one_explains_all(unsigned committed = 0) {
        bool complete = true;
        for (std::size_t index = 0; index < transactions_.size(); ++index) {
            const SimulatedTransaction& next = transactions_[index];
            if ((committed >> index & 1) != 0 || next.completion == Completion::fail) {
                continue;
            }
            complete = complete && next.completion != Completion::ok;
            if (!is_too_early(next, committed) && (next.completion != Completion::ok || reads_fit(next))) {
                states_.push_back(after(next));
                const bool found = one_explains_all(committed | 1U << index);
                states_.pop_back();
                if (found) {
                    return true;
                }
            }
        }
        return complete;
    }

private:
    using State = std::array<std::string, 3>;  // each list, with a character for each element

    bool is_too_early(const SimulatedTransaction& next, unsigned committed) const {
        for (std::size_t index = 0; level_ == Isolation::strict_serializable && index < transactions_.size();
             ++index) {
            const SimulatedTransaction& other = transactions_[index];
            if ((committed >> index & 1) == 0 && other.completion == Completion::ok &&
                other.completed < next.invoked) {
                return true;
            }
        }
        return false;
    }

    State after(const SimulatedTransaction& transaction) const {
        State state = states_.back();
        for (const SimulatedStep& step : transaction.steps) {
            state.at(step.list).append(step.is_read ? 0 : 1, static_cast<char>(step.element));
        }
        return state;
    }

    bool reads_fit(const SimulatedTransaction& transaction) const {
        const auto fits = [&](const State& state) { return runs_on(state, transaction); };
        return level_ == Isolation::snapshot_isolation ? std::ranges::any_of(states_, fits)
                                                       : fits(states_.back());
    }

    bool runs_on(State state, const SimulatedTransaction& transaction) const {
        std::array<bool, 3> own{};
        for (const SimulatedStep& step : transaction.steps) {
            const auto was_seen = [&](const State& one) {
                return std::ranges::equal(one[step.list], step.seen);
            };
            if (step.is_read) {
                const bool any_state = level_ == Isolation::read_committed && !own[step.list];
                if (any_state ? std::ranges::none_of(states_, was_seen) : !was_seen(state)) {
                    return false;
                }
            } else if (!std::exchange(own[step.list], true) &&
                       state[step.list] != states_.back()[step.list]) {
                return false;
            } else {
                state[step.list] += static_cast<char>(step.element);
            }
        }
        return true;
    }

    const Transactions& transactions_;
    Isolation level_;
    std::vector<State> states_{State()};
};

Result judge_transactions(const Transactions& transactions, Isolation level) {
    ListAppend judge(level);
    ParsedSteps parsed;
    for (const SimulatedTransaction& transaction : transactions) {
        parsed = {};
        for (const SimulatedStep& step : transaction.steps) {
            parsed.steps.push_back(
                {step.list, step.is_read ? std::ssize(step.seen) : step.element, step.is_read});
            parsed.elements.insert(parsed.elements.end(), step.seen.begin(), step.seen.end());
        }
        judge.history().add({.process = transaction.process,
                             .completion = transaction.completion,
                             .invoked = transaction.invoked,
                             .completed = transaction.completed},
                            parsed);
    }
    return judge.conclude({});
}

std::string text_of(const Transactions& transactions) {
    std::string text;
    for (const SimulatedTransaction& one : transactions) {
        text += fmt::format("\n{}-{} {} {}", one.invoked, one.completed, to_string(one.completion),
                            to_text(one.call().value));
    }
    return text;
}

void spoil_a_read(Transactions& transactions, Random& random) {
    std::vector<SimulatedStep>& steps = transactions[random.below(transactions.size())].steps;
    std::vector<int>& seen = steps[random.below(steps.size())].seen;
    if (std::ranges::none_of(
            steps, [&](const SimulatedStep& step) { return step.is_read && &step.seen == &seen; })) {
        return;
    }
    const std::uint64_t way = random.below(6);
    if (way < 3) {
        seen.resize(random.below(seen.size() + 1));
    } else if (way == 3) {
        random.shuffle(seen);
    } else {
        seen.push_back(1 + static_cast<int>(way == 4 ? seen.size() : random.below(4)));
    }
}

Transactions small_history(Random& random) {
    const std::uint64_t level = random.below(all_levels.size() + 1);
    Transactions transactions =
        simulate({.level = level < all_levels.size() ? std::optional(all_levels.at(level)) : std::nullopt,
                  .transactions = 3 + random.below(4),
                  .clients = 1 + random.below(4),
                  .live_lists = 2 + random.below(2),
                  .appends_per_list = 100,
                  .most_steps = 2 + random.below(3),
                  .unknown = 0.15},
                 random);
    for (std::uint64_t left = random.below(4); left > 0; --left) {
        spoil_a_read(transactions, random);
    }
    return transactions;
}

// Snapshot isolation depends on the order of two appends to one list, which is unknown if no read shows
// either.
bool has_unordered_appends(const Transactions& transactions) {
    std::set<std::pair<int, int>> seen;
    for (const SimulatedTransaction& transaction : transactions) {
        for (const SimulatedStep& step : transaction.steps) {
            for (const int element :
                 transaction.completion == Completion::ok ? step.seen : std::vector<int>()) {
                seen.emplace(step.list, element);
            }
        }
    }
    std::map<int, Position> writers;
    for (const SimulatedTransaction& transaction : transactions) {
        for (const SimulatedStep& step : transaction.steps) {
            if (!step.is_read && transaction.completion != Completion::fail &&
                !seen.contains({step.list, step.element}) &&
                writers.emplace(step.list, transaction.invoked).first->second != transaction.invoked) {
                return true;
            }
        }
    }
    return false;
}

// The name that a cycle's edges give it, or what is wrong with it.
std::string name_by_edges(const Json& cycle) {
    std::map<std::string, int> counts;
    std::set<int> members;
    bool adjacent = false;
    for (std::size_t index = 0; index < cycle.size(); ++index) {
        const Json& edge = cycle[index];
        const Json& next = cycle[(index + 1) % cycle.size()];
        if (edge["to"] != next["from"] || !members.insert(edge["from"].get<int>()).second) {
            return "no simple cycle";
        }
        ++counts[edge["type"]];
        adjacent = adjacent || (edge["type"] == "rw" && next["type"] == "rw");
    }
    const std::string name = adjacent            ? "G2-item"
                             : counts["rw"] > 1  ? "G-nonadjacent"
                             : counts["rw"] == 1 ? "G-single"
                             : counts["wr"] > 0  ? "G1c"
                                                 : "G0";
    return name + (counts["realtime"] > 0 ? "-realtime" : "");
}

TEST(ListAppendProperty, TheStrongestLevelIsThatOfTryingEveryOrder) {
    Random random(17);
    std::map<std::optional<Isolation>, int> strongest_counts;
    std::set<std::string> kinds;
    for (int round = 0; round < 4000; ++round) {
        const Transactions transactions = small_history(random);
        const Result result = judge_transactions(transactions, Isolation::strict_serializable);
        const std::optional<Isolation> strongest = strongest_allowed(result);
        for (const Isolation level : all_levels) {
            const bool holds = CommitOrders(transactions, level).one_explains_all();
            const bool excused =
                !holds && level == Isolation::snapshot_isolation && has_unordered_appends(transactions);
            ASSERT_TRUE(excused || holds == (strongest >= level))
                << to_string(level) << " holds: " << holds << text_of(transactions);
        }
        ++strongest_counts[strongest];
        for (const Finding& finding : result.violations) {
            kinds.insert(finding.kind);
            if (finding.witness.contains("cycle")) {
                ASSERT_EQ(name_by_edges(finding.witness["cycle"]), finding.kind) << text_of(transactions);
            }
        }
    }
    EXPECT_THAT(strongest_counts, testing::AllOf(testing::SizeIs(5),
                                                 testing::Each(testing::Pair(testing::_, testing::Gt(20)))));
    EXPECT_GE(kinds.size(), 15);
}

TEST(ListAppendProperty, EachDatabasePassesAtItsLevelAndFailsAtTheNext) {
    const std::vector<std::pair<std::optional<Isolation>, std::optional<Isolation>>> levels{
        {std::nullopt, Isolation::read_committed},
        {Isolation::read_committed, Isolation::snapshot_isolation},
        {Isolation::snapshot_isolation, Isolation::repeatable_read},
        {Isolation::repeatable_read, Isolation::strict_serializable},
        {Isolation::serializable, Isolation::strict_serializable},
        {Isolation::strict_serializable, std::nullopt}};
    for (const auto& [own, next] : levels) {
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
            SCOPED_TRACE(fmt::format("{}, seed {}", own ? to_string(*own) : "no isolation", seed));
            Random random(seed);
            const Transactions transactions = simulate({.level = own, .transactions = 1500}, random);
            ASSERT_GT(std::ranges::count(transactions, Completion::info, &SimulatedTransaction::completion),
                      30);
            if (own) {
                const Result result = judge_transactions(transactions, *own);
                EXPECT_THAT(kinds_of(result), IsEmpty());
                EXPECT_EQ(result.unobserved.description, "");
                EXPECT_EQ(strongest_allowed(result),
                          own == Isolation::repeatable_read ? Isolation::serializable : own);
            }
            if (next) {
                EXPECT_THAT(kinds_of(judge_transactions(transactions, *next)), Not(IsEmpty()));
            }
        }
    }
}

// Transaction N reads list N as empty and appends to list N + 1, so all of them form one long cycle of `rw`.
Transactions ring_of(int size) {
    Transactions ring;
    for (int index = 0; index < size; ++index) {
        ring.push_back({index,
                        {{true, index}, {false, (index + 1) % size, 1}},
                        Completion::ok,
                        static_cast<Position>(index + 1),
                        static_cast<Position>(size + index + 1)});
    }
    return ring;
}

TEST(ListAppendTangle, OneShortCycleIsFoundAmongLongOnes) {
    Transactions ring = ring_of(30'000);
    ring[20'000].steps.push_back({true, 20'003});
    const Result result = judge_transactions(ring, Isolation::serializable);
    ASSERT_THAT(kinds_of(result), ElementsAre("G2-item"));
    EXPECT_EQ(result.violations[0].witness["cycle"].size(), 3);
}

TEST(ListAppendTangle, ALongCycleIsFoundAndShownInPart) {
    const Result result = judge_transactions(ring_of(10'000), Isolation::serializable);
    ASSERT_THAT(kinds_of(result), ElementsAre("G2-item"));
    EXPECT_THAT(lines_of(result), testing::AllOf(Contains("and so on, through 10000 transactions in all"),
                                                 testing::SizeIs(testing::Lt(100))));
}

// An edge from each reader to each writer would make 400 million.
TEST(ListAppendTangle, ManyReadsThatMissManyAppendsStayLinear) {
    Transactions transactions;
    for (int index = 0; index < 40'000; ++index) {
        const auto line = static_cast<Position>(2 * index + 1);
        transactions.push_back({0, {{index % 2 == 1, 0, index}}, Completion::ok, line, line + 1});
    }
    const Result result = judge_transactions(transactions, Isolation::strict_serializable);
    ASSERT_THAT(kinds_of(result), ElementsAre("G-single-realtime", "lost-element-realtime"));
    EXPECT_EQ(result.violations[0].witness["cycle"].size(), 2);
}

TEST(ListAppendEpochs, RetiredKeysAreFreedAndTheirViolationsKept) {
    Judges judges([] { return std::make_unique<ListAppend>(Isolation::serializable); });
    Random random(3);
    for (int epoch = 0; epoch < 5; ++epoch) {
        const Isolation level = epoch == 2 ? Isolation::read_committed : Isolation::serializable;
        for (const SimulatedTransaction& transaction :
             simulate({.level = level, .transactions = 200}, random)) {
            Call call = transaction.call();
            call.key = epoch;
            judges.add(call);
        }
        judges.retire(epoch - 1, {});
        EXPECT_EQ(judges.live_keys(), 1);
    }
    const Result result = judges.conclude({});
    EXPECT_EQ(strongest_allowed(result), Isolation::read_committed);
    EXPECT_THAT(lines_of(result)[0], testing::EndsWith("under the key 2"));
    EXPECT_EQ(judges.live_keys(), 0);
    EXPECT_THAT(judges.conclude({}).violations, IsEmpty());
}

}  // namespace
}  // namespace failover::models
