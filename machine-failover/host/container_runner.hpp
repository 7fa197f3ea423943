// The runners of a service that is a whole container, for the agent that a campaign puts beside it.
// Thread-safe.
#pragma once

#include <machine-failover/host/runner.hpp>

namespace failover {

class ContainerRunner : public Runner {
public:
    explicit ContainerRunner(const ServiceScripts& scripts);

    ProcessSighting find() const final;
    fs::path container_root() const final;

private:
    // The main one first. Throws InputError, with the reason why there is none.
    virtual Processes container_processes() const = 0;

    fs::path root_link_;
};

// For `pod.container`: the agent is in the process namespace of that container of its own pod.
std::unique_ptr<Runner> make_pod_runner(const Settings& attributes, const ServiceScripts& scripts);
// For `docker.container`: the agent is in the engine's process namespace, and has the engine's socket.
std::unique_ptr<Runner> make_docker_runner(const Settings& attributes, const ServiceScripts& scripts);

}  // namespace failover
