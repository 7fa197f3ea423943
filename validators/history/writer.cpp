#include <fcntl.h>

#include <failover/history/writer.hpp>

namespace failover::history {

Writer::Writer(const fs::path& path, std::int64_t limit)
    : file_(open_file(path, O_WRONLY | O_CREAT | O_TRUNC)), limit_(limit) {}

void Writer::add(Json line) {
    constexpr std::size_t buffer_size = std::size_t{32} << 10;
    if (size_ == 0) {
        line["format"] = format_version;
    }
    const std::string text = to_text(line) + '\n';
    truncated_ = truncated_ || size_ + std::ssize(text) > limit_;
    if (truncated_) {
        return;
    }
    if (buffer_.size() >= buffer_size) {
        write_all(file_.get(), buffer_);
        buffer_.clear();
    }
    buffer_ += text;
    size_ += std::ssize(text);
}

void Writer::close(const Faults& faults) {
    if (!buffer_.empty() && !faults.empty()) {
        Json list = Json::array();
        for (const Fault& fault : faults) {
            list.push_back({{"description", fault.description},
                            {"from", fault.span.from.count()},
                            {"to", fault.span.to.count()}});
        }
        buffer_.insert(buffer_.rfind('}'), ",\"faults\":" + to_text(list));
    }
    write_all(file_.get(), buffer_);
    buffer_.clear();
    file_.close();
}

}  // namespace failover::history
