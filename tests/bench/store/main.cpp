// bench_store FILE TASKS: fills a new store with that many tasks over the last 700 days, 1,000 to a run.
#include <iostream>

#include <failover/store/totals.hpp>

#include "../../framework/nightly/past.hpp"

int main(int argc, char** argv) try {
    using namespace failover;
    const Strings arguments(argv, argv + argc);
    Store store(arguments.at(1));
    Past(epoch_ms() - 700 * day_ms, epoch_ms(), std::stoll(arguments.at(2)), 1000).write_to(store, 5000);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
