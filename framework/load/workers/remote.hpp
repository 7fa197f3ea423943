// The controller's side of workers.
#pragma once

#include <failover/base/subprocess.hpp>
#include <failover/load/engine/engine.hpp>

namespace failover::load {

// What a machine needs in order to launch workers.
struct Launching {
    // As Cluster::on_node. May be empty.
    std::function<std::optional<Command>(const std::string& node, const Command&)> on_node;
    Strings ssh;   // the program and its options
    Strings salt;  // the same

    // From ssh.key, ssh.known.hosts, salt.program and salt.config.dir, where `config` has them.
    static Launching from(const Config& config);
};

// Launches the plan's workers side by side, and returns once all are ready. A worker that is lost later ends
// its slices with a problem that says so. Throws InputError if one cannot start, and Interrupted.
std::unique_ptr<Generator> launch_workers(const Plan& plan, const Launching& launching,
                                          std::uint64_t sample_log_limit, const std::stop_token& stop);

}  // namespace failover::load
