#include <tests/fuzz/trial.hpp>

namespace failover::fuzz {

void require(bool kept, std::string_view promise) {
    if (!kept) {
        throw std::logic_error("broken promise: " + std::string(promise));
    }
}

std::string take_first_line(std::string_view& text) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

fs::path scratch_file(std::string_view content) {
    static const TempDir folder;
    // ext4 flushes a file that is truncated and written again.
    fs::remove(folder / "input");
    write_file(folder / "input", content);
    return folder / "input";
}

}  // namespace failover::fuzz
