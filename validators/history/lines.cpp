#include <cstring>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/json.hpp>
#include <failover/base/text.hpp>
#include <failover/history/lines.hpp>

namespace failover::history {
namespace {

[[noreturn]] void reject_unreadable() {
    throw InputError("cannot be read: " + std::generic_category().message(errno));
}

}  // namespace

LineSource::LineSource(const fs::path& path, std::size_t padding)
    : file_(path, std::ios::binary), padding_(padding) {
    if (!file_) {
        reject_unreadable();
    }
}

std::optional<std::string_view> LineSource::next() {
    std::size_t newline = unread_.find('\n');
    while (newline == std::string_view::npos && !file_.eof()) {
        refill();
        newline = unread_.find('\n');
    }
    if (unread_.empty()) {
        return std::nullopt;
    }
    const std::string_view line = unread_.substr(0, newline);
    unread_.remove_prefix(std::min(unread_.size(), line.size() + 1));
    if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
        throw InputError("the file is in UTF-16; save it as UTF-8");
    }
    return trim(line.starts_with("\xEF\xBB\xBF") ? line.substr(3) : line);
}

void LineSource::refill() {
    constexpr std::size_t piece = std::size_t{256} << 10;
    const std::size_t kept = unread_.size();
    if (kept >= max_line_bytes) {
        throw InputError(fmt::format("a line must be shorter than {} MiB", max_line_bytes >> 20));
    }
    const std::size_t wanted = std::min(std::max(piece, kept), max_line_bytes - kept);
    std::memmove(buffer_.data(), unread_.data(), kept);
    buffer_.resize(kept + wanted + padding_);
    file_.read(buffer_.data() + kept, static_cast<std::streamsize>(wanted));
    if (file_.bad()) {
        reject_unreadable();
    }
    unread_ = {buffer_.data(), kept + static_cast<std::size_t>(file_.gcount())};
}

bool is_cut_off(std::string_view line) {
    struct ErrorFinder : nlohmann::detail::json_sax_acceptor<Json> {
        std::size_t position = 0;
        bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                         const Json::exception& /*error*/) {
            position = bytes_read;
            return false;
        }
    } error;
    // A file that was being written when its machine lost power can end in zeros.
    line = line.substr(0, line.find_last_not_of('\0') + 1);
    return line.empty() ||
           (line.front() == '{' && !Json::sax_parse(line, &error) && error.position > line.size());
}

}  // namespace failover::history
