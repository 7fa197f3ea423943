// Every fast checker against brute force, on seeded histories of a correct object with faults planted in
// them.
#include <failover/history/check.hpp>
#include <failover/history/ledger.hpp>
#include <failover/history/search.hpp>
#include <failover/history/zones.hpp>
#include <tests/support/testing.hpp>

#include "brute_force.hpp"
#include "simulation.hpp"

namespace failover::history {
namespace {

using enum Function;

constexpr int histories_per_test = 3000;

void corrupt_set_read(Json& elements, const Json& other, Random& random) {
    if (!elements.empty() && random.below(2) == 0) {
        elements.erase(random.below(elements.size()));
    } else if (other.is_number()) {
        elements.push_back(other);
    }
}

// Gives a call another's result, or claims that a change was refused or acknowledged when it was not.
void plant_fault(std::vector<Call>& calls, Model model, Random& random) {
    const Call other = random.pick(calls);
    Call& call = calls[random.below(calls.size())];
    if (call.function != read && call.function != next) {
        call.completion = call.ok() ? Completion::fail : Completion::ok;
    } else if (call.ok() && model == Model::set) {
        corrupt_set_read(call.value, other.value, random);
    } else if (call.ok() && (call.function == read || other.ok())) {
        call.value = other.function == cas ? other.value[1] : other.value;
    }
}

std::vector<Call> small_history(Model model, Traffic traffic, Random& random) {
    traffic.clients = 1 + random.below(4);
    traffic.calls = 2 + random.below(9);
    traffic.unknown = 0.25;
    traffic.refused = 0.1;
    std::vector<Call> calls = Simulation(traffic, random).calls();
    for (std::uint64_t faults = random.below(4); faults > 0; --faults) {
        plant_fault(calls, model, random);
    }
    return calls;
}

// Also checks that both verdicts are common, or agreeing would prove little.
void for_small_histories(Model model, const Traffic& traffic,
                         const std::function<void(const std::vector<Call>&, bool holds)>& examine) {
    Random random(traffic.functions.size() * 100 + traffic.values);
    int failing = 0;
    for (int number = 0; number < histories_per_test && !testing::Test::HasFailure(); ++number) {
        const std::vector<Call> calls = small_history(model, traffic, random);
        const bool holds = holds_by_brute_force(model, calls);
        failing += holds ? 0 : 1;
        examine(calls, holds);
    }
    EXPECT_GT(failing, histories_per_test / 10);
    EXPECT_LT(failing, histories_per_test * 9 / 10);
}

void expect_agreement(Model model, const Traffic& traffic) {
    for_small_histories(model, traffic, [&](const std::vector<Call>& calls, bool holds) {
        const CheckResult result = check(History::of(model, calls));
        ASSERT_EQ(result.undecided, "");
        ASSERT_EQ(!result.violation, holds) << text_of(calls);
        if (result.violation) {
            const std::vector<Call>& witness = result.violation->witness;
            ASSERT_FALSE(holds_by_brute_force(model, witness)) << text_of(calls) << "witness\n"
                                                               << text_of(witness);
        }
    });
}

Operations those_that_matter(const History& history) {
    Operations operations = history.by_key().front();
    std::erase_if(operations, [](const Operation* operation) { return !operation->matters(); });
    return operations;
}

Answer search_all(const History& history) {
    return search_linearization(history.values, those_that_matter(history), {Clock::now() + 100s, 1U << 30});
}

TEST(AgainstBruteForce, ZoneTestAndSearchOnUniqueWrites) {
    for_small_histories(
        Model::linearizable_register, {.functions = {read, write}}, [](auto& calls, bool holds) {
            const History history = History::of(Model::linearizable_register, calls);
            ASSERT_EQ(find_zone_conflict(those_that_matter(history)).value().empty(), holds)
                << text_of(calls);
            ASSERT_EQ(search_all(history), holds ? Answer::holds : Answer::violated) << text_of(calls);
        });
}

TEST(AgainstBruteForce, UniqueWrites) {
    expect_agreement(Model::linearizable_register, {.functions = {read, write}});
}

TEST(AgainstBruteForce, RepeatedValuesAndDeletes) {
    expect_agreement(Model::linearizable_register,
                     {.functions = {read, read, write, write, remove}, .values = 2});
}

TEST(AgainstBruteForce, CasOnFewValues) {
    expect_agreement(Model::linearizable_register, {.functions = {read, write, cas}, .values = 3});
}

TEST(AgainstBruteForce, CasOnUniqueValues) {
    expect_agreement(Model::linearizable_register, {.functions = {read, read, write, cas, cas, remove}});
}

TEST(AgainstBruteForce, Appends) {
    expect_agreement(Model::linearizable_register, {.functions = {read, append}, .values = 2});
}

// With "1", "11" and "10" among the values, one string can be made in several ways.
TEST(AgainstBruteForce, EveryRegisterFunction) {
    expect_agreement(Model::linearizable_register,
                     {.functions = {read, read, read, write, cas, remove, append, append}, .values = 12});
}

TEST(AgainstBruteForce, SetOfUniqueElements) {
    expect_agreement(Model::set, {.functions = {read, add}});
}

TEST(AgainstBruteForce, SetOfRepeatedElements) {
    expect_agreement(Model::set, {.functions = {read, add}, .values = 3});
}

TEST(AgainstBruteForce, Monotonic) {
    expect_agreement(Model::monotonic, {.functions = {next}});
}

// Too long for brute force, so the two real tests check each other.
TEST(LongHistories, ZoneTestAndSearchAgree) {
    Random random(1);
    int failing = 0;
    for (int number = 0; number < 100; ++number) {
        std::vector<Call> calls =
            Simulation({.clients = 70, .calls = 300, .functions = {read, read, write}, .unknown = 0.05},
                       random)
                .calls();
        plant_fault(calls, Model::linearizable_register, random);
        const History history = History::of(Model::linearizable_register, calls);
        const bool holds = find_zone_conflict(those_that_matter(history)).value().empty();
        ASSERT_EQ(search_all(history), holds ? Answer::holds : Answer::violated) << "history " << number;
        failing += holds ? 0 : 1;
    }
    EXPECT_GT(failing, 10);
    EXPECT_LT(failing, 90);
}

TEST(LongHistories, SearchPassesACorrectOneAndFindsOneOldValueInIt) {
    Random random(2);
    std::vector<Call> calls =
        Simulation({.clients = 10, .calls = 10000, .functions = {read, read, write, cas}, .unknown = 0.02},
                   random)
            .calls();
    const CheckResult correct = check(History::of(Model::linearizable_register, calls));
    EXPECT_FALSE(correct.violation);
    EXPECT_EQ(correct.undecided, "");

    const auto acknowledged = [](Function function) {
        return [function](const Call& call) { return call.ok() && call.function == function; };
    };
    std::find_if(calls.begin() + 9000, calls.end(), acknowledged(read))->value =
        std::find_if(calls.begin() + 8000, calls.end(), acknowledged(write))->value;
    const CheckResult faulty = check(History::of(Model::linearizable_register, calls));
    ASSERT_TRUE(faulty.violation) << faulty.undecided;
    EXPECT_LE(faulty.violation->witness.size(), 5);
}

// One write, perhaps a delete after its acknowledgement, and reads with any results; the last is the final
// read.
std::vector<Call> write_once_history(Random& random) {
    const auto any_outcome = [&] {
        return random.pick<Completion>({Completion::ok, Completion::ok, Completion::info, Completion::fail});
    };
    std::vector<Call> calls{{.function = write, .completion = any_outcome(), .value = "v"}};
    const bool deleted = calls[0].ok() && random.below(3) > 0;
    if (deleted) {
        calls.push_back({.function = remove, .completion = any_outcome()});
    }
    std::vector<std::size_t> lines;
    for (std::uint64_t reads = 1 + random.below(4); reads > 0; --reads) {
        lines.insert(lines.end(), 2, calls.size());
        calls.push_back({.completion = Completion::ok, .value = random.below(2) == 0 ? Json("v") : Json()});
    }
    lines.insert(lines.end(), deleted ? 3 : 1, 0);
    random.shuffle(lines);
    lines.insert(lines.begin(), 0);
    lines.insert(lines.end(), 2, calls.size());
    calls.push_back({.completion = Completion::ok, .value = random.below(2) == 0 ? Json("v") : Json()});
    for (Position position = 1; position <= lines.size(); ++position) {
        const std::size_t index = lines[position - 1];
        Call& call = calls[index == 0 && calls[0].completed != never ? 1 : index];
        (call.invoked == 0 ? call.invoked : call.completed) = position;
        call.key = "k";
    }
    return calls;
}

Tally tally_of(const std::vector<Call>& calls) {
    Ledger ledger;
    for (Position position = 1; position < calls.back().invoked; ++position) {
        for (const Call& call : calls) {
            if (call.invoked == position) {
                ledger.began(
                    {.function = call.function, .key = call.key, .value = call.value, .invoked = position});
            } else if (call.completed == position) {
                ledger.ended(call);
            }
        }
    }
    ledger.settle(calls.back());
    return ledger.close();
}

TEST(AgainstBruteForce, LedgerCountsNothingExactlyWhenTheKeyIsLinearizable) {
    Random random(3);
    int failing = 0;
    for (int number = 0; number < 4 * histories_per_test; ++number) {
        const std::vector<Call> calls = write_once_history(random);
        const Tally tally = tally_of(calls);
        bool clean = true;
        for (const Count* found :
             {&tally.lost, &tally.stale, &tally.returned, &tally.unwritten, &tally.inconsistent}) {
            clean = clean && found->count == 0;
            ASSERT_TRUE(found->count == 0 ||
                        !holds_by_brute_force(Model::linearizable_register, found->plainest->witness))
                << text_of(calls) << "witness\n"
                << text_of(found->plainest->witness);
        }
        ASSERT_EQ(clean, holds_by_brute_force(Model::linearizable_register, calls)) << text_of(calls);
        failing += clean ? 0 : 1;
    }
    EXPECT_GT(failing, histories_per_test);
    EXPECT_LT(failing, 3 * histories_per_test);
}

}  // namespace
}  // namespace failover::history
