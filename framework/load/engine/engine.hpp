// The load that this machine sends.
#pragma once

#include <failover/load/engine/generator.hpp>
#include <failover/load/engine/sample_log.hpp>
#include <failover/load/engine/script.hpp>

namespace failover::load {

class Engine final : public Generator {
public:
    // Prepares `machine`'s share of the plan. Makes the process ignore SIGPIPE, and raises its limit on open
    // files. Throws InputError if a name, a certificate or that limit stands in the way.
    Engine(Plan plan, Share machine, const SampleLogOptions& sample_log);

    void start(Instant zero) override;
    void stop() override { lanes_.stop(); }
    std::optional<Slice> take() override;

private:
    const Plan plan_;
    std::optional<SampleLog> sample_log_;
    GeneratorGroup lanes_;
};

}  // namespace failover::load
