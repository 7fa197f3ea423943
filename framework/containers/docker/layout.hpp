// Which container each node of a <cluster kind="docker"> is. Plain values.
#pragma once

#include <failover/base/config.hpp>
#include <failover/containers/docker/engine.hpp>
#include <failover/core/topology.hpp>

namespace failover {

struct DockerLayout {
    struct Member {
        std::string container;
        std::string service;
        std::string dir;
        bool restarts = false;  // it has a restart policy
    };

    // Lists the containers, and changes nothing. Throws InputError and ClusterUnreachable.
    static DockerLayout read(const Config& config, const Settings& settings);

    std::optional<DockerEngine> engine;  // nothing if the layout is only assumed
    std::string project;
    std::string network;
    Topology topology;
    std::map<std::string, Member> members;  // by node
};

}  // namespace failover
