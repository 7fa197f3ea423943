// What a controller and a worker say to each other. Each message is a CBOR map with a "type":
//   to the worker:     job, then start, then ping every second, and perhaps stop
//   to the controller: ready or refused, then a slice every tenth of a second
#pragma once

#include <failover/base/json.hpp>
#include <failover/load/engine/engine.hpp>

namespace failover::load {

constexpr int worker_protocol = 1;
// Either side gives the other up after this much silence, once the run has started.
constexpr Duration silence_limit = 5s;
// For all workers to be launched and ready.
constexpr Duration launch_limit = 60s;

struct Job {
    Plan plan;
    Share share;
    SampleLogOptions sample_log;
};

// A job may hold secrets. With a `key`, which serves for one job only, it is encrypted and authenticated.
Json job_message(const Job& job, std::string_view key);
// Throws InputError if the message is of another protocol, or was not made with `key`.
Job job_in(const Json& message, std::string_view key);
// For job_message().
std::string make_job_key();

Json slice_message(const Slice& slice);
Slice slice_in(const Json& message);

}  // namespace failover::load
