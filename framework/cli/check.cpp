#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/history/check.hpp>
#include <failover/history/reader.hpp>
#include <failover/history/unobserved.hpp>

#include "commands.hpp"

namespace failover {
namespace {

struct CheckArguments {
    std::string model;
    std::string file;
    std::string time_limit = "60s";
    std::string memory_limit = "1g";
    bool json = false;
};

Finding judge_saved(const history::History& saved, const history::CheckOptions& options, Strings& warnings) {
    if (std::ranges::none_of(saved.operations, &history::Operation::ok)) {
        return {.verdict = Verdict::inconclusive,
                .message = "no operation succeeded, so there is nothing to judge"};
    }
    const auto [violation, undecided] = history::check(saved, options);
    if (violation) {
        return {.kind = std::string(to_string(violation->kind)),
                .message = violation->summary(),
                .witness = violation->report(saved.faults)};
    }
    if (!undecided.empty()) {
        return {.verdict = Verdict::inconclusive,
                .message = undecided + "; see --time-limit and --memory-limit"};
    }
    history::Unobserved unobserved = history::find_unobserved(saved);
    if (unobserved.decisive) {
        return {.verdict = Verdict::inconclusive, .message = std::move(unobserved.description)};
    }
    if (!unobserved.description.empty()) {
        warnings.push_back(std::move(unobserved.description));
    }
    return {.verdict = Verdict::pass, .message = "the model holds"};
}

void print_check_json(const CheckArguments& arguments, const history::SavedHistory& saved,
                      const Finding& result) {
    Json report{{"format", 1},
                {"verdict", to_string(result.verdict)},
                {"reason", result.message},
                {"model", arguments.model},
                {"operations", saved.history.operations.size()},
                {"warnings", saved.warnings}};
    if (result.verdict == Verdict::fail) {
        report["kind"] = result.kind;
        report["witness"] = result.witness["operations"];
        report["explanation"] = result.witness["lines"];
    }
    fmt::print("{}\n", to_text(report, 2));
}

void print_check_text(const CheckArguments& arguments, const history::SavedHistory& saved,
                      const Finding& result) {
    std::string verdict(to_string(result.verdict));
    std::ranges::transform(verdict, verdict.begin(), toupper);
    fmt::print("{}: {} ({}, {})\n", verdict, result.message, arguments.model,
               counted(std::ssize(saved.history.operations), "operation"));
    if (result.verdict == Verdict::fail) {
        // The first line repeats the message.
        const Strings lines = result.witness["lines"];
        fmt::print("  {}\n", join({lines.begin() + 1, lines.end()}, "\n  "));
    }
}

int run_check(const CheckArguments& arguments) {
    const history::CheckOptions options{
        .time_limit = parse_duration(arguments.time_limit),
        .memory_limit = static_cast<std::size_t>(parse_bytes(arguments.memory_limit))};
    history::SavedHistory saved = history::read_history(arguments.file == "-" ? "/dev/stdin" : arguments.file,
                                                        history::model_named(arguments.model));
    const Finding result = judge_saved(saved.history, options, saved.warnings);
    for (const std::string& warning : saved.warnings) {
        log::warning("{}", warning);
    }
    (arguments.json ? print_check_json : print_check_text)(arguments, saved, result);
    return exit_status(result.verdict);
}

}  // namespace

Subcommand check_command(CLI::App& app) {
    auto arguments = std::make_shared<CheckArguments>();
    CLI::App* const parser = app.add_subcommand("check", "Judge a saved history");
    parser->add_option("--model", arguments->model, "register, set or monotonic")->required();
    parser->add_option("FILE", arguments->file, "The history, in JSON Lines; - for standard input")
        ->required();
    parser->add_flag("--json", arguments->json, "Print the result as JSON");
    parser->add_option("--time-limit", arguments->time_limit, "How long the search may take")
        ->capture_default_str();
    parser->add_option("--memory-limit", arguments->memory_limit, "How much memory the search may use")
        ->capture_default_str();
    return {parser, [arguments] { return run_check(*arguments); }};
}

}  // namespace failover
