#include <fmt/core.h>

#include "commands.hpp"
#include "starter_file.hpp"

namespace failover {
namespace {

struct InitArguments {
    std::string system = "etcd";
    fs::path directory = ".";
};

int init(const InitArguments& given) {
    const Registry registry = registry_for({}, {"system=" + escape_expansion(given.system)});
    const System& system = registry.systems.at(given.system);
    const std::string content = starter_file(registry, system);
    const fs::path file = (given.directory / "Failover.xml").lexically_normal();
    if (fs::exists(fs::symlink_status(file))) {
        throw InputError(fmt::format("{} exists already; move it, or name another directory", file.string()));
    }
    try {
        fs::create_directories(given.directory);
        write_file(file, content);
    } catch (const std::system_error& error) {
        throw InputError(fmt::format("cannot write {}: {}", file.string(), error.code().message()));
    }
    std::cout << fmt::format("wrote {}; try it: {} run {}\n", file.string(),
                             shell_quote(program_invocation_name), shell_quote(file.string()));
    std::cout << "its lab needs " << starter_needs(system) << '\n';
    return 0;
}

}  // namespace

Subcommand init_command(CLI::App& app) {
    const auto given = std::make_shared<InitArguments>();
    CLI::App* const parser =
        app.add_subcommand("init", "Write a Failover.xml that runs, and shows every choice");
    parser->add_option("--system", given->system, "The system under test")->capture_default_str();
    parser->add_option("DIR", given->directory, "The folder in which to write Failover.xml");
    return {parser, [given] { return init(*given); }};
}

}  // namespace failover
