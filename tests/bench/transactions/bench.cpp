// Writes a long history of list-append for run.sh.
#include <fmt/os.h>
#include <fmt/ranges.h>

#include "../../validators/models/database.hpp"

namespace failover::models {
namespace {

void generate(const std::string& path, std::size_t transactions, Isolation level, bool edn) {
    auto file = fmt::output_file(path);
    const std::string_view comma = edn ? " " : ",";
    const auto print = [&](const SimulatedTransaction& transaction, std::string_view type,
                           Position position) {
        Strings steps;
        for (const SimulatedStep& step : transaction.steps) {
            const std::string value = !step.is_read  ? std::to_string(step.element)
                                      : type == "ok" ? fmt::format("[{}]", fmt::join(step.seen, comma))
                                                     : (edn ? "nil" : "null");
            steps.push_back(fmt::format(fmt::runtime(edn ? "[:{} {} {}]" : R"(["{}",{},{}])"),
                                        step.is_read ? "r" : "append", step.list, value));
        }
        file.print(
            fmt::runtime(edn ? "{{:index {}, :time {}, :type :{}, :process {}, :f :txn, :value [{}]}}\n"
                             : R"({{"index":{},"time":{},"type":"{}","process":{},"f":"txn","value":[{}]}})"
                               "\n"),
            position - 1, std::int64_t{position} * 100'000, type, transaction.process,
            fmt::join(steps, comma));
    };
    Random random(1);
    SimulatedDatabase({.level = level,
                       .transactions = transactions,
                       .clients = 20,
                       .live_lists = 10,
                       .appends_per_list = 32,
                       .aborts = 0.01,
                       .unknown = 0.01},
                      random)
        .run([&](const SimulatedTransaction& one) { print(one, "invoke", one.invoked); },
             [&](const SimulatedTransaction& one) { print(one, to_string(one.completion), one.completed); });
}

}  // namespace
}  // namespace failover::models

int main(int argc, char** argv) {
    try {
        const failover::Strings arguments(argv + 1, argv + argc);
        if (arguments.size() != 4) {
            throw std::runtime_error("usage: bench_transactions FILE TRANSACTIONS LEVEL json|edn");
        }
        failover::models::generate(arguments[0], std::stoul(arguments[1]),
                                   failover::models::isolation_named(arguments[2]), arguments[3] == "edn");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
