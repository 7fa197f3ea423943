#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/disk/data_dir.hpp>
#include <machine-failover/faults/disk/faults.hpp>
#include <machine-failover/faults/pressure/pressure.hpp>

namespace failover {
namespace {

// A second name may be outside the directory.
bool is_corruptible(const struct stat& status) {
    return S_ISREG(status.st_mode) && status.st_nlink == 1 && status.st_size > 0;
}

std::string bytes_at(const Descriptor& file, off_t offset, std::int64_t count) {
    std::string bytes(count, '\0');
    bytes.resize(check_errno(pread(file.get(), bytes.data(), bytes.size(), offset), "read"));
    return bytes;
}

// Databases allocate their logs ahead, and damage to that padding would go unnoticed.
off_t middle_of_data(const Descriptor& file) {
    constexpr off_t block = 1 << 20;
    const std::string zeros(block, '\0');
    const off_t size = status_of(file).st_size;
    for (off_t start = size / block * block; start >= 0 && size - start < 1024 * block; start -= block) {
        if (const std::string bytes = bytes_at(file, start, block); !zeros.starts_with(bytes)) {
            return (start + static_cast<off_t>(bytes.find_last_not_of('\0')) + 1) / 2;
        }
    }
    return size / 2;
}

std::string hex_start(std::string_view bytes) {
    return fmt::format("{:02x}", fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ""))
        .substr(0, 32);
}

Proof flip_bytes(const Descriptor& file, off_t offset, std::int64_t count) {
    const std::string before = bytes_at(file, offset, count);
    std::string flipped = before;
    std::ranges::transform(before, flipped.begin(), std::bit_not<char>());
    check_errno(pwrite(file.get(), flipped.data(), flipped.size(), offset), "write");
    const std::string after = bytes_at(file, offset, std::ssize(before));
    return proof_if(after != before,
                    {{"bytes", before.size()}, {"before", hex_start(before)}, {"after", hex_start(after)}},
                    "the bytes read back unchanged");
}

Proof cut_off(const Descriptor& file, off_t offset) {
    const off_t before = status_of(file).st_size;
    check_errno(ftruncate(file.get(), std::min(offset, before)), "truncate");
    const off_t after = status_of(file).st_size;
    return proof_if(after < before, {{"size_before", before}, {"size_after", after}},
                    "the file is no shorter");
}

class CorruptFile : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override {
        return DataDir::obstacle_to_damage(host, *service);
    }

    Json plan(const Injection& injection) const override {
        choose_file(injection);
        return Json::object();
    }

    Proof apply(Injection& injection) const override {
        const Settings& params = injection.params();
        const fs::path path = choose_file(injection);
        const Descriptor file = DataDir(injection.service()).open(path, O_RDWR | O_NONBLOCK);
        if (!is_corruptible(status_of(file))) {
            throw Conflict(path.string() + " has just been replaced");
        }
        const off_t offset = params.given("offset") ? params.bytes("offset") : middle_of_data(file);
        Proof proof = params.text("mode") == "flip" ? flip_bytes(file, offset, params.bytes("bytes"))
                                                    : cut_off(file, offset);
        check_errno(fsync(file.get()), "sync");
        proof.evidence.update(
            {{"file", path.string()}, {"offset", offset}, {"contact", proof.proven ? 1 : 0}});
        return proof;
    }

private:
    static fs::path choose_file(const Injection& injection) {
        const Settings& params = injection.params();
        const std::string pattern = DataDir::pattern(params, "file");
        std::vector<DataDir::Entry> files = DataDir(injection.service()).damageable(pattern);
        std::erase_if(files, [](const DataDir::Entry& file) { return !is_corruptible(file.status); });
        if (files.empty()) {
            throw Conflict(fmt::format(
                "no file matches '{}' in the service's dir; links, empty files and kept files do not count",
                pattern));
        }
        const DataDir::Entry newest = std::ranges::max(files, {}, [](const DataDir::Entry& file) {
            return std::pair(file.status.st_mtim.tv_sec, file.status.st_mtim.tv_nsec);
        });
        if (params.given("offset") && params.bytes("offset") >= newest.status.st_size) {
            throw Conflict(fmt::format("offset is past the end of {}, which has {}", newest.path.string(),
                                       counted(newest.status.st_size, "byte")));
        }
        return newest.path;
    }
};

}  // namespace

std::shared_ptr<const Fault> corrupt_file() {
    return std::make_shared<CorruptFile>();
}

}  // namespace failover
