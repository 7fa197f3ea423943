// The process that runs a campaign. It is apart from the one that the user started, so that it can live in a
// lab's namespaces while readers of its events stay outside, and can heal after the other has been killed.
// Its standard input is a pipe from that process, which sends it one-byte orders; the pipe's end means abort.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

enum class WorkerMode { run, dry_run, doctor };

enum class Order : char { wind_up = 'w', abort = 'a' };

struct Job {
    fs::path file;
    Strings overrides;
    fs::path run_dir;
    WorkerMode mode = WorkerMode::run;
    fs::path inputs;  // from InputPinning::share(); empty: the worker reads the files
    // The starter's, so that the times of a run's repeats stay in order across a jump of the wall clock.
    std::int64_t epoch = epoch_ms(Instant());
};

// The argument of the hidden command `failover worker`, and back.
std::string encode_job(const Job& job);
Job decode_job(const std::string& text);

// Call it while the process has one thread. Whatever happens is told in the run's events.jsonl. Throws only
// if that cannot be written.
void work(const Registry& registry, const Job& job);

}  // namespace failover
