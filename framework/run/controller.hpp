// The controller: the process that the user starts with `run` or `replay`. It checks the configuration, makes
// the run directory, follows the worker and shows the results.
#pragma once

#include <failover/base/pinned_inputs.hpp>
#include <failover/campaign/campaign_parts.hpp>

namespace failover {

struct RunRequest {
    fs::path file;
    Strings overrides;
    fs::path out;  // empty: a new directory in output.dir
    bool dry_run = false;
    int times = 1;        // in a lab, each on a fresh one
    bool consent = true;  // the user has agreed to faults on a cluster that is not disposable
    bool replay = false;  // somebody is watching, so it sends no alert; the history lists it apart
    // Called with the run directory once the checks have passed.
    std::function<void(const fs::path&)> on_start;
};

// Returns the exit status. Throws InputError before any fault. `inputs` began before the first look at the
// configuration.
int run_campaign(const Registry& registry, RunRequest request, InputPinning& inputs, const Stops& stops);

}  // namespace failover
