#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>
#include <machine-failover/faults/disk/data_dir.hpp>
#include <machine-failover/faults/disk/faults.hpp>
#include <machine-failover/faults/pressure/pressure.hpp>

namespace failover {
namespace {

constexpr std::int64_t burn_block_size = 1 << 20;

// The DiskFull faults that leave this one no room. It begins to write when they heal.
Strings faults_that_fill(const Injection& injection) {
    const dev_t device = DataDir(injection.service()).device();
    Strings ids;
    for (const LedgerEntry& entry : injection.host().ledger().in_force()) {
        for (const HostService* service : injection.host().services()) {
            if (entry.type == "DiskFull" && entry.params.at("service") == service->name() &&
                DataDir(*service).device() == device) {
                ids.push_back(entry.id);
            }
        }
    }
    return ids;
}

class DiskBurn : public Fault {
public:
    std::string obstacle(const Host& /*host*/, const HostService* service) const override {
        const std::string reason = DataDir::obstacle(*service);
        const bool no_disk = reason.empty() && DataDir(*service).is_in_memory();
        return no_disk ? "the service's dir is on a tmpfs, which has no disk to keep busy" : reason;
    }

    Json plan(const Injection& injection) const override {
        const bool is_filled = !faults_that_fill(injection).empty();
        const std::int64_t free = DataDir(injection.service()).free_bytes();
        if (!is_filled && injection.params().bytes("size") > free / 2) {
            throw Conflict(fmt::format("size is more than half of the {} MiB that are free", free >> 20));
        }
        return Json::object();
    }

    Proof apply(Injection& injection) const override {
        injection.start_helper();
        const Instant start = Clock::now();
        const Processes burner{helper_of(injection)};
        Strings filled_by;
        const auto is_settled = [&] {
            filled_by = faults_that_fill(injection);
            return !filled_by.empty() || usage_of(burner).disk_write_bytes > burn_block_size;
        };
        const bool settled = wait_for(is_settled, 5s);
        Json evidence{{"disk_write_bytes", usage_of(burner).disk_write_bytes},
                      {"elapsed_ms", since(start).count()}};
        if (!filled_by.empty()) {
            evidence["already_full_by"] = filled_by;
        }
        return proof_if(settled, evidence, "the kernel counted no writes to the disk");
    }

    Proof undo(Injection& injection) const override { return helpers_ended(injection); }

    void run_helper(Injection& injection, Helper& helper) const override {
        // Random, so that a compressing filesystem has to write it all.
        const std::string block = random_block();
        const std::int64_t blocks = injection.params().bytes("size") / burn_block_size;
        const auto interval =
            std::chrono::nanoseconds(1s) * burn_block_size / injection.params().bytes("rate");
        Descriptor file = DataDir(injection.service()).scratch_file();
        helper.ready({});
        Instant next = Clock::now();
        for (std::int64_t count = 0; sleep_until(next, helper.stop); ++count) {
            next = Clock::now() + interval;
            try {
                if (!file) {
                    file = DataDir(injection.service()).scratch_file();
                }
                check_errno(pwrite(file.get(), block.data(), block.size(), count % blocks * burn_block_size),
                            "write");
                check_errno(fdatasync(file.get()), "sync");
            } catch (const std::system_error&) {
                file.close();  // the disk is full, or PowerLoss waits to mount it again
                next += 50ms;
            }
        }
        save_totals(injection, {{"disk_write_bytes", usage_of({helper_of(injection)}).disk_write_bytes}});
    }

private:
    static std::string random_block() {
        Random random(1);
        std::string block(burn_block_size, '\0');
        std::ranges::generate(block, [&] { return static_cast<char>(random.next()); });
        return block;
    }
};

}  // namespace

std::shared_ptr<const Fault> disk_burn() {
    return std::make_shared<DiskBurn>();
}

}  // namespace failover
