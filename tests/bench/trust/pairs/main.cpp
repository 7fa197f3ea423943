// See ../pairs.sh.
#include <cstdio>

#include <fmt/core.h>

#include <tests/machine-failover/trials/pairs.hpp>

int main(int argc, char** argv) try {
    using namespace failover;
    const Strings arguments(argv + 1, argv + argc);
    const std::size_t stride = arguments.empty() ? 1 : parse_number<std::size_t>(arguments[0]).value_or(0);
    if (stride == 0) {
        fmt::print(stderr, "usage: pairs.sh [STRIDE [TYPE...]]\n");
        return 3;
    }
    Testbed bed(6);
    const Instant began = Clock::now();
    const std::vector<PairResult> results =
        run_pair_trials(bed, {arguments.begin() + (arguments.empty() ? 0 : 1), arguments.end()}, stride);
    int dirty = 0;
    for (const PairResult& result : results) {
        if (!result.leftovers.empty()) {
            ++dirty;
            fmt::print(stderr, "{}: {}\n", result.pair, join(result.leftovers, "; "));
        }
    }
    fmt::print("pairs: {} trials, {} with both faults accepted, {} left something behind, in {} s\n",
               results.size(), std::ranges::count_if(results, &PairResult::overlapped), dirty,
               since(began) / 1s);
    return dirty == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "pairs: %s\n", error.what());
    return 4;
}
