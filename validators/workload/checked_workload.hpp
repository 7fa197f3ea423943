// Calls into a workload, which may be a plugin's, so that its mistakes name it and never become a verdict on
// the cluster.
#pragma once

#include <failover/workload/workload.hpp>

namespace failover::workload {

// Throws InputError.
std::unique_ptr<Workload> make_checked(const WorkloadType& type, const Context& context,
                                       const Options& options, const std::string& prefix);

// A judge() that throws, or whose result makes no sense, gives an `error`.
Judgement judge_checked(const WorkloadType& type, Workload& workload, const Options& options,
                        const history::Faults& faults);

}  // namespace failover::workload
