#include <csignal>

#include <CLI/CLI.hpp>

#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <machine-failover/agent/helper.hpp>
#include <machine-failover/agent/watchdog.hpp>
#include <machine-failover/host/supervisor.hpp>

#include "commands.hpp"

namespace failover {
namespace {

// What the agent runs of itself.
std::vector<HiddenCommand> hidden_commands() {
    std::vector<HiddenCommand> commands{
        {"watchdog", [](const Families& families, const Strings&) { return watchdog_main(families); }},
        {"helper", [](const Families& families, const Strings&) { return helper_main(families); }},
        {"supervisor", [](const Families&, const Strings&) { return supervisor_main(); }},
    };
    for (const Family& family : all_families()) {
        commands.insert(commands.end(), family.commands.begin(), family.commands.end());
    }
    return commands;
}

int dispatch(int argc, char** argv) {
    const std::vector<HiddenCommand> hidden = hidden_commands();
    if (const HiddenCommand* const command = find_named(hidden, argc > 1 ? argv[1] : "")) {
        return command->run(all_families(), {argv + 2, argv + argc});
    }

    CLI::App app("Applies faults to this machine on request, and heals them when their leases end.",
                 "machine-failover");
    app.set_version_flag("--version", "machine-failover " FAILOVER_VERSION);
    app.require_subcommand(1);
    CLI::App* const serve =
        app.add_subcommand("serve", "Answer requests until SIGTERM, then heal everything");
    CLI::App* const heal =
        app.add_subcommand("heal", "Undo every fault now, with or without a running agent");
    std::string config;
    for (CLI::App* const command : {serve, heal}) {
        command->add_option("--config", config, "The agent's file")->required()->type_name("FILE");
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : bad_input_status;
    }
    return serve->parsed() ? serve_command(config) : heal_command(config);
}

}  // namespace
}  // namespace failover

int main(int argc, char** argv) {
    using namespace failover;
    std::signal(SIGPIPE, SIG_IGN);
    try {
        return dispatch(argc, argv);
    } catch (const std::exception& error) {
        log::write(log::Level::error, error.what());
        return dynamic_cast<const InputError*>(&error) != nullptr ? bad_input_status : broken_status;
    }
}
