// Processes of this same program that outlive the one that starts them: watchdog, helpers and supervisors.
#pragma once

#include <failover/base/json.hpp>
#include <failover/base/time.hpp>

namespace failover {

// Runs the hidden subcommand `command` as an orphan, gives it `input` and returns what it reports. Throws
// std::runtime_error if it reports a failure, dies or says nothing in time. Thread-safe.
Json start_detached(const std::string& command, const Json& input, Duration timeout);

using ReportReady = std::function<void(const Json&)>;

// The other side, as the body of such a subcommand. Returns its exit status.
int run_detached(const std::function<void(const Json& input, const ReportReady& ready)>& body);

}  // namespace failover
