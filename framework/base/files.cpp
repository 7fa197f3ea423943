#include <array>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/files.hpp>
#include <failover/base/text.hpp>

namespace failover {

void Descriptor::close() {
    if (fd_ >= 0) {
        ::close(release());
    }
}

Descriptor open_file(const fs::path& path, int flags, mode_t mode) {
    const std::string what = "cannot open " + path.string();
    return Descriptor(check_errno(::open(path.c_str(), flags | O_CLOEXEC, mode), what));
}

Pipe make_pipe() {
    std::array<int, 2> ends{};
    check_errno(pipe2(ends.data(), O_CLOEXEC), "pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        bytes.remove_prefix(
            check_errno(TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size())), "write"));
    }
}

std::string read_file(const fs::path& path, std::size_t limit) {
    std::string content;
    try {
        const Descriptor file = open_file(path, O_RDONLY);
        struct stat status{};
        check_errno(fstat(file.get(), &status), "stat");
        std::array<char, 16384> block;
        while (const auto got = check_errno(::read(file.get(), block.data(), block.size()), "read")) {
            content.append(block.data(), got);
            // A pipe or a device has no size to go by.
            if (std::max(content.size(), static_cast<std::size_t>(status.st_size)) > limit) {
                throw InputError(
                    fmt::format("{} is larger than the limit of {} bytes", path.string(), limit));
            }
        }
    } catch (const std::system_error& error) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(), error.code().message()));
    }
    return content;
}

std::string read_secret(const fs::path& path) {
    const std::string content = read_file(path, 65536);
    const std::string_view secret =
        trim(std::string_view(content).substr(content.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    if (secret.empty()) {
        throw InputError(fmt::format("{} is empty", path.string()));
    }
    if (contains(secret, '\0') || contains(secret, '\n')) {
        throw InputError(fmt::format("{} must hold one line of UTF-8 text", path.string()));
    }
    return std::string(secret);
}

std::string tail_file(const fs::path& path, int lines) {
    std::ifstream file(path, std::ios::ate);
    file.seekg(std::max<std::streamoff>(0, std::streamoff(file.tellg()) - 16384));
    Strings kept = split(std::string(std::istreambuf_iterator<char>(file), {}), '\n');
    kept.erase(kept.begin(), kept.end() - std::min<std::ptrdiff_t>(lines, std::ssize(kept)));
    return join(kept, "\n");
}

void write_file(const fs::path& path, std::string_view content, mode_t mode) {
    write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode).get(), content);
}

void replace_file(const fs::path& path, std::string_view content, mode_t mode) {
    const fs::path draft = fmt::format("{}.{}.tmp", path.string(), gettid());
    const Descriptor file = open_file(draft, O_WRONLY | O_CREAT | O_TRUNC, mode);
    write_all(file.get(), content);
    check_errno(fsync(file.get()), "fsync");
    fs::rename(draft, path);
}

fs::path own_executable() {
    // The kernel adds this once the file has been replaced, as by an upgrade during a campaign.
    constexpr std::string_view replaced = " (deleted)";
    const std::string link = fs::read_symlink("/proc/self/exe");
    const fs::path path = link.ends_with(replaced) ? link.substr(0, link.size() - replaced.size()) : link;
    // In a portable archive the kernel runs the loader itself, from libexec/, and so maps no other.
    const bool is_loader = getauxval(AT_BASE) == 0 && path.parent_path().filename() == "libexec";
    return is_loader ? path.parent_path().parent_path() / "bin" / path.filename() : path;
}

TempDir::TempDir() {
    std::string pattern = fs::temp_directory_path() / "failover-XXXXXX";
    check_errno(mkdtemp(pattern.data()) == nullptr ? -1 : 0, "cannot make a temporary directory");
    path_ = pattern;
}

TempDir::~TempDir() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace failover
