// Plans from XML text.
#pragma once

#include <failover/load/plan/plan.hpp>
#include <tests/support/testing.hpp>

namespace failover::load {

// `files` are written beside the configuration.
inline Plan plan_of(const std::string& load, const std::map<std::string, std::string>& files = {}) {
    const TempDir directory;
    for (const auto& [name, content] : files) {
        write_file(directory / name, content);
    }
    write_file(directory / "load.xml", "<configuration>" + load + "</configuration>");
    const Config config = Config::load(directory / "load.xml");
    return read_plan(config, load_element(config));
}

inline Sampler sampler_of(const std::string& element) {
    return plan_of("<load>" + element + "</load>").samplers.at(0);
}

}  // namespace failover::load
