// A configuration, loaded and checked, with the cluster and the context that follow from it. Its parts refer
// to each other, so it stays where it is made.
#pragma once

#include <failover/core/cluster.hpp>
#include <failover/core/registry.hpp>

namespace failover {

// Every key of a campaign's file.
Declarations all_settings(const Registry& registry);

struct Setup {
    // Touches no cluster. Throws InputError. `registry` and `events` must outlive it.
    Setup(const Registry& registry, const fs::path& file, const Strings& overrides, EventSink& events,
          const fs::path& run_dir = {});
    Setup(const Setup&) = delete;
    Setup& operator=(const Setup&) = delete;

    // Everything that can be checked without the cluster. Throws InputError.
    void validate() const;

    Config config;
    Settings settings;
    std::unique_ptr<Cluster> cluster;
    Context context;  // its `cluster` stays null until the cluster is connected
};

}  // namespace failover
