// Files and descriptors. Failures throw std::system_error unless stated. An object belongs to one thread.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <sys/types.h>

namespace failover {

namespace fs = std::filesystem;

// Owns one descriptor, or none.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Descriptor() { close(); }

    int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }
    int release() { return std::exchange(fd_, -1); }
    void close();

private:
    int fd_ = -1;
};

struct Pipe {
    Descriptor read;
    Descriptor write;
};

// Every descriptor made here is closed on exec.
Descriptor open_file(const fs::path& path, int flags, mode_t mode = 0644);
Pipe make_pipe();
void write_all(int fd, std::string_view bytes);

// Throws InputError if the file cannot be read or holds more than `limit` bytes.
std::string read_file(const fs::path& path, std::size_t limit = std::size_t{16} << 20);
// A token or password: the file without its byte-order mark and surrounding white space. Throws InputError
// if nothing is left.
std::string read_secret(const fs::path& path);
// The last `lines` lines, from at most the last 16 KiB. Empty if the file cannot be read.
std::string tail_file(const fs::path& path, int lines);

void write_file(const fs::path& path, std::string_view content, mode_t mode = 0644);
// After a crash the path holds the old content or the new, never a part.
void replace_file(const fs::path& path, std::string_view content, mode_t mode = 0644);

// The running program.
fs::path own_executable();

// A fresh private directory, removed with its contents on destruction.
class TempDir {
public:
    TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;
    ~TempDir();

    const fs::path& path() const { return path_; }
    fs::path operator/(const fs::path& name) const { return path_ / name; }

private:
    fs::path path_;
};

}  // namespace failover
