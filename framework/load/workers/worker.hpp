// The worker's side: `failover load-worker`. Each call is the whole life of its process.
#pragma once

#include <failover/load/workers/channel.hpp>

namespace failover::load {

// Does one job for the controller at the other end of standard input and output. Throws ChannelClosed, having
// stopped sending, if the controller goes away or falls silent.
void work_over_stdio();

// For a launcher that gives no stream. Prints the port on which it listens and a key, and goes on in the
// background, where it does one job for the first caller who knows that key. Port 0 takes a free one.
void work_over_tcp(const std::string& address, int port);

}  // namespace failover::load
