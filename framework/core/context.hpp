// What every component is made with. It outlives the components, and threads may share it.
#pragma once

#include <failover/base/config.hpp>
#include <failover/core/events.hpp>
#include <failover/core/topology.hpp>

namespace failover {

class Cluster;
struct Registry;

struct Context {
    const Config& config;
    const Settings& settings;  // the campaign's keys and every registered component's
    const Topology& topology;
    const Registry& registry;
    EventSink& events;
    // Null, and empty, while a configuration is only being checked. So a component's constructor reads and
    // checks its settings, and leaves files and the network alone.
    Cluster* cluster = nullptr;
    fs::path run_dir;
    std::string run_id;  // a plain name that no other run has
};

}  // namespace failover
