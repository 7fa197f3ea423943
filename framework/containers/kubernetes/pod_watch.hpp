// Which pod each node is now. A node keeps its first pod's name. A pod that takes that name is the node, and
// one with a new name, as a Deployment makes them, takes the place of one that has left. Thread-safe.
#pragma once

#include <mutex>
#include <thread>

#include <failover/containers/kubernetes/layout.hpp>

namespace failover {

class PodWatch {
public:
    // Called in a thread of the watch, with the node and two successive descriptions of its pod.
    using Listener = std::function<void(const std::string& node, const Pod& before, const Pod& after)>;

    struct Ending {
        Instant seen;
        int status = 0;
    };

    // `layout` must outlive this object.
    explicit PodWatch(const PodLayout& layout);

    // Follows the API server from now on.
    void start(Listener listener);

    // Null while the node has none.
    PodPointer pod(const std::string& node) const;
    // The latest that the node has had.
    std::string address(const std::string& node) const;
    bool exists(const std::string& uid) const;
    // When that run of a container was first seen running. Nothing if it ran before this watch began.
    std::optional<Instant> start_of(const std::string& run) const;
    // Nothing until kubelet has reported its exit.
    std::optional<Ending> end_of(const std::string& run) const;
    // Throws AgentUnreachable while the API server cannot be followed, since all else is then out of date.
    void require_current() const;

private:
    using Pods = std::map<std::string, PodPointer>;  // by uid

    struct Place {
        PodPointer pod;
        PodPointer last;  // never null
        std::string address;
    };

    void follow(const std::string& selector, const std::stop_token& done);
    void follow_once(const std::string& selector, const std::stop_token& done);
    void update(const std::string& selector, const Pods& pods);
    PodPointer choose(const std::string& node, const Pods& pods) const;

    const PodLayout& layout_;
    Listener listener_;
    mutable std::mutex mutex_;
    std::map<std::string, Pods> pods_;             // by selector
    std::map<std::string, std::string> troubles_;  // likewise
    std::map<std::string, Place> places_;          // by node
    std::map<std::string, Instant> starts_;        // by run
    std::map<std::string, Ending> ends_;           // likewise
    std::vector<std::jthread> followers_;
};

}  // namespace failover
