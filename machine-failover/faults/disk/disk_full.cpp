#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <machine-failover/faults/disk/data_dir.hpp>
#include <machine-failover/faults/disk/faults.hpp>
#include <machine-failover/faults/pressure/pressure.hpp>

namespace failover {
namespace {

std::string why_not_fill(const Host& host, const DataDir& dir) {
    if (dir.device() == status_of(open_file("/", O_PATH)).st_dev) {
        return "the service's dir is on the host's root filesystem, which is never filled";
    }
    if (dir.device() == status_of(open_file(host.state_dir(), O_PATH)).st_dev) {
        return "the service's dir shares a filesystem with state.dir, where healing needs room";
    }
    return {};
}

// Throws Conflict unless the filesystem may be filled now.
void check_fillable(const Injection& injection, const DataDir& dir) {
    const std::int64_t needed = dir.free_bytes();
    if (const std::string reason = why_not_fill(injection.host(), dir); !reason.empty()) {
        throw Conflict(reason);
    }
    if (const std::int64_t limit = injection.params().bytes("limit"); needed > limit) {
        throw Conflict(fmt::format("filling the filesystem takes {} MiB, more than the limit of {} MiB",
                                   needed >> 20, limit >> 20));
    }
    if (dir.is_in_memory() && needed > spare_memory()) {
        throw Conflict(
            fmt::format("filling the tmpfs takes {} MiB, more memory than is spare", needed >> 20));
    }
}

// The errno of writing a new 64 KiB file, or 0.
int try_writing(const HostService& service) {
    try {
        write_all(DataDir(service).scratch_file().get(), std::string(65536, 'x'));
        return 0;
    } catch (const std::system_error& error) {
        return error.code().value();
    }
}

// Holds the space in a file with no name, so that none stays taken after its process.
class Filler {
public:
    explicit Filler(const Injection& injection) : limit_(injection.params().bytes("limit")) {
        const DataDir dir(injection.service());
        check_fillable(injection, dir);
        file_ = dir.scratch_file();
    }

    void take_free_space() {
        for (std::int64_t step = 16 << 20; step >= 4096;) {
            const int error = size_ + step > limit_ ? ENOSPC : posix_fallocate(file_.get(), size_, step);
            if (error == 0) {
                size_ += step;
            } else if (error == ENOSPC || error == EDQUOT) {
                step /= 16;
            } else {
                throw std::system_error(error, std::generic_category(), "cannot fill the filesystem");
            }
        }
    }

private:
    Descriptor file_;
    std::int64_t size_ = 0;
    std::int64_t limit_;
};

class DiskFull : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override {
        const std::string reason = DataDir::obstacle(*service);
        return reason.empty() ? why_not_fill(host, DataDir(*service)) : reason;
    }

    Json plan(const Injection& injection) const override {
        check_fillable(injection, DataDir(injection.service()));
        return note_whether_running(injection);
    }

    Proof apply(Injection& injection) const override {
        const std::int64_t before = DataDir(injection.service()).free_bytes();
        injection.start_helper(60s);
        int error = 0;
        const auto refused = [&] {
            error = try_writing(injection.service());
            return error == ENOSPC || error == EDQUOT;
        };
        const bool full = wait_for(refused, 2s, {}, 50ms);
        return proof_if(full,
                        {{"errno", errno_name(error)},
                         {"bytes_taken", before - DataDir(injection.service()).free_bytes()}},
                        "a write was not refused for lack of space");
    }

    // The space is the helper's, so it is back once that has ended. A write may still fail, if another fault
    // or the service itself has taken it.
    Proof undo(Injection& injection) const override {
        Proof proof = helpers_ended(injection);
        int error = 0;
        wait_for([&] { return (error = try_writing(injection.service())) == 0; }, 300ms);
        proof.evidence["errno"] = errno_name(error);
        return restart_if_crashed(injection, proof);
    }

    void run_helper(Injection& injection, Helper& helper) const override {
        std::optional<Filler> filler(injection);
        filler->take_free_space();
        helper.ready({});
        while (sleep_for(50ms, helper.stop)) {
            try {
                (filler ? *filler : filler.emplace(injection)).take_free_space();
            } catch (const std::runtime_error&) {
                filler.reset();  // PowerLoss cannot mount the volume again while a file is open
            }
        }
    }
};

}  // namespace

std::shared_ptr<const Fault> disk_full() {
    return std::make_shared<DiskFull>();
}

}  // namespace failover
