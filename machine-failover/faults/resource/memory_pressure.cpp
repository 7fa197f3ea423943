#include <fmt/core.h>

#include <machine-failover/faults/pressure/pressure.hpp>
#include <machine-failover/faults/resource/faults.hpp>

namespace failover {
namespace {

using MemoryBlock = std::vector<char>;

void keep_resident(MemoryBlock& block) {
    for (std::size_t at = 0; at < block.size(); at += 4096) {
        *static_cast<volatile char*>(&block[at]) = 1;
    }
}

class MemoryPressure : public Fault {
public:
    Json plan(const Injection& injection) const override {
        const std::int64_t size = injection.params().bytes("size");
        if (const std::int64_t spare = spare_memory(); size > spare) {
            throw Conflict(
                fmt::format("{} MiB would leave less than a tenth of the host's memory; {} MiB are spare",
                            size >> 20, std::max<std::int64_t>(spare, 0) >> 20));
        }
        return Json::object();
    }

    Proof apply(Injection& injection) const override {
        injection.start_helper(60s);
        const std::int64_t resident = usage_of({helper_of(injection)}).resident_bytes;
        return proof_if(resident >= injection.params().bytes("size"), {{"resident_bytes", resident}},
                        "less memory is held than was asked for");
    }

    Proof undo(Injection& injection) const override { return helpers_ended(injection); }

    void run_helper(Injection& injection, Helper& helper) const override {
        // If memory does run out, the kernel kills this process first.
        write_file("/proc/self/oom_score_adj", "1000");
        constexpr std::int64_t block_size = 16 << 20;
        std::vector<MemoryBlock> blocks;
        // Others may be taking memory too, so the reserve is checked at every step.
        for (std::int64_t left = injection.params().bytes("size");
             left > 0 && spare_memory() > block_size && !helper.stop.stop_requested(); left -= block_size) {
            keep_resident(blocks.emplace_back(std::min(left, block_size)));
        }
        helper.ready({});
        while (sleep_for(1s, helper.stop)) {
            std::ranges::for_each(blocks, keep_resident);
        }
    }
};

}  // namespace

std::shared_ptr<const Fault> memory_pressure() {
    return std::make_shared<MemoryPressure>();
}

}  // namespace failover
