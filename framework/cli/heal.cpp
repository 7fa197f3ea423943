#include <failover/base/log.hpp>
#include <failover/core/unobservable.hpp>
#include <failover/report/heartbeat.hpp>
#include <failover/run/setup.hpp>
#include <failover/script/heal_journal.hpp>
#include <machine-failover/client/client.hpp>

#include "run_options.hpp"

namespace failover {
namespace {

void tell_healed(const std::string& fault) {
    std::cout << printable("healed " + fault) << '\n' << std::flush;
}

// Returns a phrase for each that failed.
Strings run_owed_heals(const Context& context) {
    const HealJournal journal(context);
    Strings failed;
    for (const OwedHeal& heal : journal.owed()) {
        const Proof proof = journal.run(heal);
        if (proof.proven) {
            tell_healed(heal.description);
        } else {
            failed.push_back(fmt::format("{}: {}", heal.description, proof.reason()));
        }
        if (proof.proven || context.topology.traits.disposable) {
            journal.remove(heal.id);
        }
    }
    return failed;
}

// A script may have changed files, which outlast a lab. Its heal command was written for the lab's network
// and processes, so it must not meet the machine's own.
int heal_in_sandbox(const Setup& setup) {
    const Context& context = setup.context;
    if (HealJournal(context).owed().empty()) {
        std::cout << "nothing to heal: a lab and its faults end with its campaign\n";
        return 0;
    }
    const Pipe lifeline = make_pipe();
    setup.cluster->enter(lifeline.read.get());
    for (const std::string& failure : run_owed_heals(context)) {
        log::warning("in an empty lab, could not heal {}", failure);
    }
    std::cout << "a lab's other faults end with its campaign\n";
    return 0;
}

// A server may not have survived its fault, and a heal that said nothing would pass for a healthy cluster.
void warn_of_stopped_services(Cluster& cluster) {
    try {
        for (const std::string& stopped : cluster.stopped_services()) {
            log::warning("no fault holds it down, but {}", stopped);
        }
    } catch (const Unobservable& error) {
        log::warning("cannot tell whether the services run: {}", error.what());
    }
}

int remove_copied_agents(Cluster& cluster) {
    int status = 0;
    for (const Node& node : cluster.topology().nodes) {
        try {
            const AgentClient* const agent = cluster.agent(node.name);
            const std::string url = agent != nullptr ? agent->endpoint().url : "http";
            // An agent that is reached directly was put there by its owner.
            if ((!url.starts_with("http") || url.find("/v1/nodes/") != std::string::npos) &&
                agent->call("DELETE", "/copies", {}, {2min}).value("removed", false)) {
                std::cout << "removed the copied agent from " << node.name << '\n';
            }
        } catch (const AgentError& error) {
            log::error("could not remove the copied agent from {}: {}", node.name, error.what());
            status = exit_status(Verdict::error);
        }
    }
    return status;
}

int heal_cluster(const RunOptions& options, bool remove_agent) {
    const Registry registry = registry_for(options.file, options.overrides, false);
    NullEventSink silence;
    const Setup setup(registry, options.file, options.overrides, silence);
    if (setup.context.topology.traits.sandboxed) {
        return heal_in_sandbox(setup);
    }
    const Heartbeat heartbeat("healing");
    try {
        setup.cluster->connect({});
    } catch (const InputError&) {
        throw;
    } catch (const std::runtime_error& error) {
        log::warning("{}; healing the others", error.what());
    }
    // The agents first, since a command may need the network back.
    Healing healing = setup.cluster->heal_all();
    std::ranges::for_each(healing.healed, tell_healed);
    std::ranges::copy(run_owed_heals(setup.context), std::back_inserter(healing.remaining));
    for (const std::string& fault : healing.remaining) {
        log::error("could not heal {}", fault);
    }
    if (!healing.remaining.empty()) {
        return exit_status(Verdict::error);
    }
    std::cout << "no fault is in force\n";
    warn_of_stopped_services(*setup.cluster);
    return remove_agent ? remove_copied_agents(*setup.cluster) : 0;
}

}  // namespace

Subcommand heal_command(CLI::App& app) {
    const auto options = std::make_shared<RunOptions>();
    CLI::App* const parser = app.add_subcommand("heal", "Undo every fault on a cluster now");
    parser->add_option("FILE", options->file, "The configuration")->required();
    options->add_overrides_to(*parser);
    const auto remove = std::make_shared<bool>();
    parser->add_flag("--remove-agent", *remove,
                     "Then remove the agent from each host or pod to which it was copied");
    return {parser, [options, remove] { return heal_cluster(*options, *remove); }};
}

}  // namespace failover
