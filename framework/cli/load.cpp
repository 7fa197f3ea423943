#include <fmt/core.h>

#include <failover/base/interruption.hpp>
#include <failover/base/log.hpp>
#include <failover/load/run/run.hpp>
#include <failover/load/run/summary.hpp>
#include <failover/report/progress.hpp>

#include "run_options.hpp"
#include "some_settings.hpp"

namespace failover {
namespace {

struct LoadArguments {
    RunOptions run;
    bool json = false;
    // Attributes, by name. Those that were not given are empty.
    std::map<std::string, std::string> load;
    std::map<std::string, std::string> http;
    Strings headers;
    std::string body;
};

void set_given_attributes(Element& element, const std::map<std::string, std::string>& attributes) {
    for (const auto& [name, value] : attributes) {
        if (!value.empty()) {
            element.attributes[name] = escape_expansion(value);
        }
    }
}

Element load_of_url(const LoadArguments& arguments) {
    Element http{.name = "http", .text = escape_expansion(arguments.body)};
    set_given_attributes(http, arguments.http);
    for (const std::string& header : arguments.headers) {
        const auto colon = header.find(':');
        if (colon == std::string::npos) {
            throw InputError("--header: expected 'Name: value'");
        }
        set_given_attributes(http.children.emplace_back(Element{.name = "header"}),
                             {{"name", header.substr(0, colon)}, {"value", header.substr(colon + 1)}});
    }
    return {.name = "load", .children = {http}};
}

Json load_result(const Judgement& judgement, const load::Plan& plan, bool interrupted) {
    Json result = judgement.figures;
    result.update({{"format", 1},
                   {"verdict", to_string(judgement.verdict())},
                   {"reason", judgement.worst() != nullptr ? judgement.worst()->message
                                                           : "the load ran within its limits"},
                   {"findings", judgement.findings},
                   {"interrupted", interrupted},
                   {"seed", plan.seed},
                   {"tasks", 0},
                   {"failed_task", nullptr},
                   {"acknowledged_writes", 0},
                   {"lost_writes", 0},
                   {"stale_reads", 0},
                   {"longest_outage_ms", result["load"]["longest_outage_ms"]}});
    return result;
}

int apply_load(const LoadArguments& arguments) {
    const Interruption interruption;
    if (arguments.run.file.empty() && arguments.http.at("url").empty()) {
        throw InputError("give a FILE with a <load>, or --url");
    }
    const Config config = arguments.run.config();
    Element element = arguments.run.file.empty() ? load_of_url(arguments) : load::load_element(config);
    set_given_attributes(element, arguments.load);
    const load::Plan plan = load::read_plan(config, element);
    const Settings settings = settings_under(config, {"load.", "output.dir"});
    const fs::path directory = make_run_directory(arguments.run.out, settings.path("output.dir"));

    EventPrinter progress;
    std::optional<load::Run> run;
    try {
        run.emplace(plan, load::Options::from(settings),
                    load::Surroundings{directory, progress, load::Launching::from(config)},
                    interruption.token());
    } catch (const Interrupted&) {
        return interruption.exit_status(0);
    }
    const bool interrupted =
        !wait_for([&] { return run->ended(); }, plan.duration + 24h, interruption.token(), 50ms);
    const Judgement judgement = run->finish();
    const Json result = load_result(judgement, plan, interrupted);
    replace_file(directory / "result.json", to_text(result, 2) + "\n");

    if (arguments.json) {
        std::cout << to_text(result, 2) << '\n';
    } else {
        std::cout << fmt::format("{}: {}\n{}  results: {}\n", to_string(judgement.verdict()),
                                 result["reason"].get<std::string>(), load::summarize(result["load"]),
                                 directory.string());
    }
    return interruption.exit_status(exit_status(judgement.verdict()));
}

}  // namespace

Subcommand load_command(CLI::App& app) {
    const auto arguments = std::make_shared<LoadArguments>();
    CLI::App* const command = app.add_subcommand("load", "Apply load alone, with no faults");
    CLI::Option* const file =
        command->add_option("FILE", arguments->run.file, "A configuration with a <load>");
    CLI::Option* const url =
        command->add_option("--url", arguments->http["url"], "Request this, instead of reading a file")
            ->excludes(file);
    command->add_option("--method", arguments->http["method"], "The HTTP method (GET)")->needs(url);
    command->add_option("--header", arguments->headers, "'Name: value'")->needs(url)->allow_extra_args(false);
    command->add_option("--body", arguments->body, "The request's body")->needs(url);
    command
        ->add_option("--ca", arguments->http["tls.ca"], "The authority that signed the server's certificate")
        ->needs(url)
        ->type_name("FILE");
    command->add_option("--connections", arguments->load["connections"], "Requests in flight at most (8)")
        ->type_name("N");
    command->add_option("--threads", arguments->load["threads"], "Sending threads (1)")->type_name("N");
    command->add_option("--duration", arguments->load["duration"], "How long to send (10s)")->type_name("D");
    command->add_option("--rate", arguments->load["rate"], "Requests a second (as fast as they are answered)")
        ->type_name("N");
    command->add_option("--timeout", arguments->load["timeout"], "How long to wait for a reply (5s)")
        ->type_name("D");
    command->add_flag("--json", arguments->json, "Print result.json instead of the summary");
    arguments->run.add_to(*command);
    return {command, [arguments] { return apply_load(*arguments); }};
}

}  // namespace failover
