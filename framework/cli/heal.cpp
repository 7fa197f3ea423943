#include <failover/base/log.hpp>
#include <failover/runner/setup.hpp>

#include "run_options.hpp"

namespace failover {
namespace {

int heal_cluster(const RunOptions& options) {
    const Registry registry = built_in_registry();
    NullEventSink silence;
    const Setup setup(registry, options.file, options.overrides, silence);
    if (setup.context.topology.lab) {
        std::cout << "nothing to heal: a lab and its faults end with its campaign\n";
        return 0;
    }
    try {
        setup.cluster->connect({});
    } catch (const InputError&) {
        throw;
    } catch (const std::runtime_error& error) {
        log::warning("{}; healing the others", error.what());
    }
    const Healing healing = setup.cluster->heal_all();
    for (const std::string& fault : healing.healed) {
        std::cout << printable("healed " + fault) << '\n';
    }
    for (const std::string& fault : healing.remaining) {
        log::error("could not heal {}", fault);
    }
    if (!healing.remaining.empty()) {
        return exit_status(Verdict::error);
    }
    std::cout << "no fault is in force\n";
    return 0;
}

}  // namespace

Subcommand heal_command(CLI::App& app) {
    const auto options = std::make_shared<RunOptions>();
    CLI::App* const parser = app.add_subcommand("heal", "Undo every fault on a cluster now");
    parser->add_option("FILE", options->file, "The configuration")->required();
    options->add_overrides_to(*parser);
    return {parser, [options] { return heal_cluster(*options); }};
}

}  // namespace failover
