#include <fmt/core.h>

#include "commands.hpp"
#include "reference.hpp"

namespace failover {
namespace {

struct ListArguments {
    std::string kind;
    fs::path file;
    bool json = false;
    bool markdown = false;
};

int list(const ListArguments& given) {
    std::vector<ReferenceSection> sections = reference_sections(registry_for(given.file, {}));
    if (!given.kind.empty()) {
        if (find_named(sections, given.kind) == nullptr) {
            throw InputError(unknown_name("kind", given.kind, names_of(sections)));
        }
        std::erase_if(sections, [&](const ReferenceSection& section) { return section.name != given.kind; });
    }
    if (given.json) {
        Json all;
        for (const ReferenceSection& section : sections) {
            all[section.name] = section.entries;
        }
        std::cout << to_text(given.kind.empty() ? all : all[given.kind], 2) << '\n';
    } else {
        std::cout << (given.markdown ? reference_markdown(sections) : reference_text(sections));
    }
    return 0;
}

}  // namespace

Subcommand list_command(CLI::App& app) {
    const auto given = std::make_shared<ListArguments>();
    CLI::App* const parser = app.add_subcommand("list", "Look up components and keys");
    parser->add_option(
        "KIND", given->kind,
        "systems, workloads, clusters, actions, providers, policies, validators, checkers, tools or keys");
    parser->add_option("--config", given->file, "Also list what this file's plugins add")->type_name("FILE");
    parser->add_flag("--markdown", given->markdown, "Print the reference page")
        ->excludes(parser->add_flag("--json", given->json, "Print JSON"));
    return {parser, [given] { return list(*given); }};
}

}  // namespace failover
