// A pod as the API server last described it. An object never changes, so threads may share it.
#pragma once

#include <failover/containers/cli_tool.hpp>

namespace failover {

// One run of one of a pod's containers, ordinary or ephemeral.
struct ContainerRun {
    std::string id;  // empty if it has never started
    bool running = false;
    bool ready = false;
    bool ended = false;            // and no later run has begun
    std::string waiting;           // kubelet's reason, such as CrashLoopBackOff
    std::string detail;            // kubelet's sentence on that
    std::string last_ended;        // the id of the latest run that ended
    std::optional<int> last_exit;  // and its exit status
};

struct Pod {
    explicit Pod(Json described);

    // It is being deleted, or has ended for good.
    bool is_leaving() const;
    // The kind of object that would make it again, or empty.
    std::string owner_kind() const;
    // From the spec. Null if there is no such container.
    const Json& container(const std::string& container_name) const;
    ContainerRun run_of(const std::string& container_name) const;
    Strings container_names() const;
    // Empty if none declares it.
    std::string container_declaring(int port) const;
    // The container that declares `port`, or else the one called `service`, or else the only one. Empty if
    // there is none, since a fault on a sidecar would pass for one on the server.
    std::string container_for(const std::string& service, int port) const;
    // Where that container has volumes that outlive the pod.
    Strings lasting_mounts(const std::string& container_name) const;
    // Whether a Service with this selector sends traffic to it.
    bool is_selected_by(const Json& selector) const;
    // Its own with "podIP", and its node's with "hostIP".
    Strings addresses(const std::string& field = "podIP") const;

    Json object;
    std::string name;
    std::string uid;
    std::string address;  // empty until it has one
};

using PodPointer = std::shared_ptr<const Pod>;

}  // namespace failover
