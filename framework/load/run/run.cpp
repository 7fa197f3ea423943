#include <failover/base/error.hpp>
#include <failover/load/run/run.hpp>

namespace failover::load {

Run::Run(Plan plan, const Options& options, const Surroundings& surroundings, const std::stop_token& stop) {
    bridge_clients(plan, surroundings.clients);
    if (plan.workers.empty()) {
        const fs::path log = options.sample_log ? surroundings.directory / "load.jtl" : fs::path();
        generator_ = std::make_unique<Engine>(plan, Share(), SampleLogOptions{log, options.log_limit});
    } else if (options.sample_log) {
        throw InputError(
            "workers send no samples, so load.jtl would be empty; give each <worker> a jtl file");
    } else {
        generator_ = launch_workers(plan, surroundings.launching, options.log_limit, stop);
    }
    zero_ = Clock::now();
    recorder_.emplace(plan, options, surroundings.directory, surroundings.events, zero_);
    generator_->start(zero_);
    collecting_ = std::async(std::launch::async, [this] { collect(); });
}

void Run::bridge_clients(Plan& plan, const ClientFactory& clients) {
    for (Sampler& sampler : plan.samplers) {
        if (sampler.destination.protocol != Protocol::client) {
            continue;
        }
        if (!clients) {
            throw InputError("a <client> works only in a campaign that names its system; use `failover run`");
        }
        if (!bridge_) {
            bridge_.emplace(clients, plan.connections * plan.samplers.size());
        }
        sampler.destination.addresses = {{.host = bridge_->socket_path()}};
    }
}

void Run::collect() {
    for (bool stopped = false;; sleep_for(20ms)) {
        while (const auto slice = generator_->take()) {
            recorder_->add(*slice);
            if (slice->ended) {
                return;
            }
        }
        if (!stopped && (stopping_.stop_requested() || recorder_->alarm())) {
            stopped = true;
            generator_->stop();
            // A sending thread may take one slice to notice.
            recorder_->note_end(time_of(Clock::now()) + slice_length);
        }
    }
}

Judgement Run::finish() {
    stopping_.request_stop();
    collecting_.get();
    generator_.reset();
    return recorder_->judge_run();
}

}  // namespace failover::load
