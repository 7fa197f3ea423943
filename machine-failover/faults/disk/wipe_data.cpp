#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/disk/data_dir.hpp>
#include <machine-failover/faults/disk/faults.hpp>
#include <machine-failover/faults/pressure/pressure.hpp>

namespace failover {
namespace {

void wipe_entry(const DataDir& dir, const DataDir::Entry& entry) {
    const Descriptor parent = dir.open(entry.path.parent_path(), O_RDONLY | O_DIRECTORY);
    const bool writable_file = S_ISREG(entry.status.st_mode) && (entry.status.st_mode & S_IWUSR) != 0;
    const Descriptor file = writable_file ? dir.open(entry.path, O_WRONLY | O_NONBLOCK) : Descriptor();
    check_errno(unlinkat(parent.get(), entry.path.filename().c_str(),
                         S_ISDIR(entry.status.st_mode) ? AT_REMOVEDIR : 0),
                "cannot delete " + entry.path.string());
    // Whoever has the file open would still read it. One that has another name is left its content.
    if (file && status_of(file).st_nlink == 0) {
        check_errno(ftruncate(file.get(), 0), "truncate");
    }
}

class WipeData : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override {
        return DataDir::obstacle_to_damage(host, *service);
    }

    Json plan(const Injection& injection) const override {
        const std::string pattern = DataDir::pattern(injection.params(), "path");
        if (DataDir(injection.service()).damageable(pattern).empty()) {
            throw Conflict(
                fmt::format("nothing that may be deleted matches '{}' in the service's dir", pattern));
        }
        return Json::object();
    }

    Proof apply(Injection& injection) const override {
        const DataDir dir(injection.service());
        const std::int64_t before = dir.bytes();
        int deleted = 0;
        std::string failure;
        for (const DataDir::Entry& entry : dir.damageable(DataDir::pattern(injection.params(), "path"))) {
            try {
                wipe_entry(dir, entry);
                ++deleted;
            } catch (const std::system_error& error) {
                // The service may delete files too, and a directory stays if it holds a new or kept one.
                if (!contains(std::array{ENOENT, ENOTEMPTY}, error.code().value())) {
                    failure = error.what();
                }
            }
        }
        // A later PowerLoss must not bring the files back.
        check_errno(fsync(dir.open({}, O_RDONLY | O_DIRECTORY).get()), "sync");
        return proof_if(deleted > 0 && failure.empty(),
                        {{"deleted", deleted},
                         {"contact", deleted},
                         {"bytes_before", before},
                         {"bytes_after", dir.bytes()}},
                        failure.empty() ? "nothing was deleted" : failure);
    }
};

}  // namespace

std::shared_ptr<const Fault> wipe_data() {
    return std::make_shared<WipeData>();
}

}  // namespace failover
