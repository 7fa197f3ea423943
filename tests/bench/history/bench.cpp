// The parts of run.sh that must happen inside a process: making long histories, and timing the search alone.
#include <fmt/os.h>

#include <failover/history/check.hpp>
#include <failover/history/reader.hpp>

#include "../../validators/history/simulation.hpp"

namespace failover::history {
namespace {

// One key and 50 clients; 1% of the changes are unknown.
void generate(const std::string& path, std::size_t calls, const std::string& mix) {
    Traffic traffic{
        .clients = 50, .calls = calls, .functions = {Function::read, Function::write}, .unknown = 0.01};
    if (mix == "cas") {
        traffic.functions.push_back(Function::cas);
    }
    auto file = fmt::output_file(path);
    const auto print = [&](const Call& call, std::string_view type, Position position) {
        file.print(R"({{"process":{},"type":"{}","f":"{}","key":"k","value":{},"time":{}}})"
                   "\n",
                   call.process.get<int>(), type, to_string(call.function), to_text(call.value),
                   std::int64_t{position} * 1000);
    };
    Random random(1);
    Simulation(traffic, random)
        .run([&](const Call& call) { print(call, "invoke", call.invoked); },
             [&](const Call& call) { print(call, to_string(call.completion), call.completed); });
}

// The median of five rounds over the whole folder, in milliseconds.
double time_checks(const fs::path& folder, bool explain) {
    std::array<double, 5> rounds{};
    for (const std::string& row : split(read_file(folder / "verdicts.tsv"), '\n')) {
        const Strings columns = split(row, '\t');
        const History history = read_history(folder / columns.at(0), Model::linearizable_register).history;
        for (double& round : rounds) {
            const Instant began = Clock::now();
            const CheckResult result = check(history, {.explain = explain});
            round += std::chrono::duration<double, std::milli>(Clock::now() - began).count();
            if (!result.undecided.empty() || result.violation.has_value() != (columns.at(1) == "fail")) {
                throw std::runtime_error("wrong verdict: " + row);
            }
        }
    }
    std::ranges::sort(rounds);
    return rounds[rounds.size() / 2];
}

}  // namespace
}  // namespace failover::history

int main(int argc, char** argv) {
    using namespace failover::history;
    try {
        const failover::Strings arguments(argv + 1, argv + argc);
        if (arguments.size() == 4 && arguments[0] == "generate") {
            generate(arguments[1], std::stoul(arguments[2]), arguments[3]);
        } else if (arguments.size() == 2 && arguments[0] == "search") {
            fmt::print("{:.2f} {:.2f}\n", time_checks(arguments[1], false), time_checks(arguments[1], true));
        } else {
            throw std::runtime_error(
                "usage: bench_history generate FILE OPERATIONS unique|cas, or search FOLDER");
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
