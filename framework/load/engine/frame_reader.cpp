#include <failover/load/engine/reply_reader.hpp>

namespace failover::load {
namespace {

// Raw TCP. The body is the reply without its prefix or its delimiter.
class FrameReader final : public ReplyReader {
public:
    explicit FrameReader(const Sampler& sampler) : ReplyReader(sampler), framing_(sampler.framing) {}

private:
    void reset(bool /*greeted*/) override {
        held_.clear();
        left_ = framing_.length;
    }

    // A server that closes without a word has not answered.
    bool ends_at_close() const override { return framing_.kind == FrameKind::close && answer_.size > 0; }

    void consume(std::string_view& bytes) override {
        if (framing_.kind == FrameKind::close) {
            take_body(bytes, bytes.size());
        } else if (framing_.kind == FrameKind::delimiter) {
            read_to_delimiter(bytes);
        } else if (framing_.kind == FrameKind::length_prefix && held_.size() < framing_.prefix_width) {
            read_prefix(bytes);
        } else {
            left_ -= take_body(bytes, left_);
            complete_ = left_ == 0;
        }
    }

    void read_to_delimiter(std::string_view& bytes) {
        const std::string& delimiter = framing_.delimiter;
        const std::size_t seen = held_.size();
        const auto found = held_.append(bytes).find(delimiter);
        complete_ = found != std::string::npos;
        take_body(bytes, complete_ ? found + delimiter.size() - seen : bytes.size());
        if (complete_ && keeps_content_) {
            answer_.body.resize(answer_.body.size() - delimiter.size());
        }
        held_.erase(0, held_.size() - std::min(held_.size(), delimiter.size() - 1));
    }

    void read_prefix(std::string_view& bytes) {
        held_ += bytes.front();
        bytes.remove_prefix(1);
        if (held_.size() < framing_.prefix_width) {
            return;
        }
        if (framing_.little_endian) {
            std::ranges::reverse(held_);
        }
        std::uint64_t length = 0;
        for (const char byte : held_) {
            length = length << 8 | static_cast<unsigned char>(byte);
        }
        const std::size_t counted_already = framing_.prefix_counts_itself ? framing_.prefix_width : 0;
        if (length < counted_already) {
            throw RequestFailed(Failure::bad_reply, "the length prefix is less than its own width");
        }
        left_ = within_limit(length - counted_already);
        complete_ = left_ == 0;
    }

    const Framing& framing_;
    std::string held_;  // the prefix so far, or the last bytes, in which a delimiter may have begun
    std::size_t left_ = 0;
};

}  // namespace

std::unique_ptr<ReplyReader> make_frame_reader(const Sampler& sampler) {
    return std::make_unique<FrameReader>(sampler);
}

}  // namespace failover::load
