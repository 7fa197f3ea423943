// Keeps a run on the input that was checked and saved, though its files are edited meanwhile. The process
// that checks a configuration remembers each file as it first read it, and hands those bytes to every worker.
// Programs are run by their path, so for them it remembers where the saved copy is.
// There is one set of pins in a process. The functions are thread-safe.
#pragma once

#include <failover/base/files.hpp>

namespace failover {

// While one exists, read_input() remembers what it reads. Destruction forgets everything.
class InputPinning {
public:
    InputPinning();
    InputPinning(const InputPinning&) = delete;
    InputPinning& operator=(const InputPinning&) = delete;
    ~InputPinning();

    // A path from which a child can adopt_pinned_inputs() while this object lives. The bytes are in memory
    // only, since a configuration may hold a secret that its saved form leaves out.
    fs::path share();

private:
    Descriptor shared_;
};

void adopt_pinned_inputs(const fs::path& shared);

// As read_file(), but a pinned file gives its pinned bytes. A file over 64 MiB is never pinned.
std::string read_input(const fs::path& path, std::size_t limit = std::size_t{16} << 20);
bool is_pinned(const fs::path& path);

// Copies `file` as it is pinned, or else as it is now. If it is a program or a server's configuration, the
// copy takes its place after an edit. Other files may be state that scripts change on purpose.
void save_input(const fs::path& file, const fs::path& copy);

// `file`, or its saved copy if it has been edited.
fs::path as_saved(const fs::path& file);

// `command`, for a shell in `directory`. Once a saved program has been edited, each one that the command runs
// is replaced by its copy, beside which lie the copies of its helpers. With no `directory` the text is a
// lab's, and each saved file that it names by its whole path is replaced.
std::string with_saved_programs(std::string command, const fs::path& directory);

}  // namespace failover
