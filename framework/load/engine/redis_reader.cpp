#include <failover/load/engine/reply_reader.hpp>

namespace failover::load {
namespace {

// RESP2. The body is the reply's strings and numbers, one to a line. Counting the values still to come
// follows arrays to any depth without a stack.
class RedisReader final : public ReplyReader {
public:
    using ReplyReader::ReplyReader;

private:
    void reset(bool greeted) override {
        in_greeting_ = greeted;
        values_left_ = greeted ? 2 : 1;
        in_string_ = false;
        bytes_left_ = 0;
    }

    bool ends_at_close() const override { return false; }

    void consume(std::string_view& bytes) override {
        if (bytes_left_ > 0) {
            bytes_left_ -= take_body(bytes, bytes_left_);
        } else if (const auto line = take_line(bytes)) {
            if (!std::exchange(in_string_, false)) {
                read_value(*line);
            } else if (line->empty()) {
                end_value();
            } else {
                throw RequestFailed(Failure::bad_reply, "a string in the reply is longer than it says");
            }
        }
    }

    void read_value(std::string_view line) {
        const char type = line.empty() ? '\0' : line[0];
        std::string_view rest = line.substr(line.empty() ? 0 : 1);
        if (type == '+' || type == ':' || type == '-') {
            if (type == '-' && answer_.error.empty()) {
                answer_.error = rest.empty() ? "an error" : rest.substr(0, 200);
            }
            take_body(rest, rest.size());
            return end_value();
        }
        const std::int64_t count = parse_number<std::int64_t>(rest).value_or(-2);
        if ((type != '$' && type != '*') || count < -1) {
            throw RequestFailed(Failure::bad_reply, "the reply is not in Redis's protocol");
        }
        if (type == '$' && count >= 0) {
            bytes_left_ = within_limit(count);
            in_string_ = true;
        } else if (count > 0) {
            values_left_ += within_limit(count) - 1;
        } else {
            end_value();
        }
    }

    void end_value() {
        complete_ = --values_left_ == 0;
        if (std::exchange(in_greeting_, false)) {
            answer_.body.clear();
        } else if (keeps_content_ && !complete_) {
            answer_.body += '\n';
        }
    }

    bool in_greeting_ = false;
    std::uint64_t values_left_ = 0;
    bool in_string_ = false;
    std::size_t bytes_left_ = 0;
};

}  // namespace

std::unique_ptr<ReplyReader> make_redis_reader(const Sampler& sampler) {
    return std::make_unique<RedisReader>(sampler);
}

}  // namespace failover::load
