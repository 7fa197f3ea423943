// One namespace of a Kubernetes cluster, as the user's kubectl finds it. Thread-safe.
#pragma once

#include <failover/containers/kubernetes/pod.hpp>

namespace failover {

class Kubectl {
public:
    // An empty name stands for the one that is current now, and it keeps to that whatever the user switches
    // to. Throws ClusterUnreachable.
    Kubectl(const std::string& context, const std::string& space);

    const CliTool& cli() const { return cli_; }
    const std::string& space() const { return namespace_; }
    // "context staging (https://10.0.0.1:6443), namespace db"
    std::string describe() const;

    // The API's path of something in the namespace, such as "pods".
    std::string path(const std::string& rest) const;
    // That path with a query for the pods that `selector` matches.
    std::string pods_path(const std::string& selector) const;
    // Both throw ToolFailed.
    Json get(const std::string& api_path) const { return cli_.json({"get", "--raw", api_path}); }
    // `permission` is such as "create pods/exec".
    bool may(const std::string& permission) const;

    // Those that are not leaving; with an empty selector, all. Throws InputError and ClusterUnreachable.
    std::vector<PodPointer> living_pods(const std::string& selector) const;
    // The message for these missing permissions, with the remedy.
    std::string lacks(const Strings& permissions) const;

private:
    CliTool cli_{{"kubectl"}};
    std::string context_;  // empty inside a pod
    std::string server_;
    std::string namespace_;
};

}  // namespace failover
