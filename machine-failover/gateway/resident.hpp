// The agent in a container of a campaign's making. It opens no port and has no token: whoever may run
// `machine-failover connect` in that container may use it. Each function is a hidden subcommand.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

// `resident [IDLE]`, the container's main process. Every other process of the agent descends from it, since
// an orphan would otherwise become a child of the server whose process namespace it shares. It ends on
// SIGTERM, or once it has had no child for IDLE.
int resident_main(const Families& families, const Strings& arguments);

// `connect` joins its standard input and output to a new `stream`.
int connect_main(const Families& families, const Strings& arguments);

// `stream` answers requests, a line each and several at once, until its input ends.
int stream_main(const Families& families, const Strings& arguments);

}  // namespace failover
