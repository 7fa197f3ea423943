#include <failover/load/engine/reply_reader.hpp>

namespace failover::load {
namespace {

// `word` is in lower case, and made of letters, '-' and ':'.
bool begins_with_word(std::string_view text, std::string_view word) {
    return text.size() >= word.size() &&
           std::equal(word.begin(), word.end(), text.begin(), [](char a, char b) { return a == (b | 0x20); });
}

bool lists_word(std::string_view list, std::string_view word) {
    return !std::ranges::search(list, word, [](char a, char b) { return (a | 0x20) == b; }).empty();
}

std::uint64_t length_in(std::string_view text, int base) {
    std::uint64_t length = 0;
    const char* const first = std::to_address(text.begin());
    const auto [end, error] = std::from_chars(first, first + text.size(), length, base);
    if (error != std::errc() || end != first + text.size()) {
        throw RequestFailed(Failure::bad_reply, "a length in the reply is not a number");
    }
    return length;
}

class HttpReader final : public ReplyReader {
public:
    using ReplyReader::ReplyReader;

private:
    enum class Part { status, header, body, chunk_size, chunk, chunk_end, trailer, rest };

    void reset(bool /*greeted*/) override { part_ = Part::status; }

    bool ends_at_close() const override { return part_ == Part::rest; }

    void consume(std::string_view& bytes) override {
        if (part_ == Part::rest) {
            take_body(bytes, bytes.size());
        } else if (part_ == Part::body || part_ == Part::chunk) {
            left_ -= take_body(bytes, left_);
            if (left_ == 0) {
                complete_ = part_ == Part::body;
                part_ = Part::chunk_end;
            }
        } else if (const auto line = take_line(bytes)) {
            read_line(*line);
        }
    }

    void read_line(std::string_view line) {
        switch (part_) {
            case Part::status:
                return read_status(line);
            case Part::header:
                return line.empty() ? begin_body() : read_header(line);
            case Part::chunk_size:
                left_ = within_limit(length_in(trim(line.substr(0, line.find(';'))), 16));
                part_ = left_ == 0 ? Part::trailer : Part::chunk;
                return;
            case Part::chunk_end:
                if (!line.empty()) {
                    throw RequestFailed(Failure::bad_reply, "a chunk is longer than it says");
                }
                part_ = Part::chunk_size;
                return;
            default:
                complete_ = line.empty();
        }
    }

    void read_status(std::string_view line) {
        const bool well_formed = line.size() >= 12 && line.starts_with("HTTP/1.") && line[8] == ' ';
        answer_.status = well_formed ? parse_number<int>(line.substr(9, 3)).value_or(0) : 0;
        if (answer_.status < 100) {
            throw RequestFailed(Failure::bad_reply, "the reply does not begin with an HTTP/1 status line");
        }
        answer_.closes = line[7] == '0';
        answer_.headers.clear();
        length_.reset();
        chunked_ = false;
        part_ = Part::header;
    }

    void read_header(std::string_view line) {
        const auto value = [&] { return trim(line.substr(line.find(':') + 1)); };
        if (begins_with_word(line, "content-length:")) {
            const std::uint64_t length = length_in(value(), 10);
            if (length_.value_or(length) != length) {
                throw RequestFailed(Failure::bad_reply, "the reply has two different lengths");
            }
            length_ = length;
        } else if (begins_with_word(line, "transfer-encoding:")) {
            chunked_ = lists_word(value(), "chunked");
        } else if (begins_with_word(line, "connection:")) {
            const std::string_view options = value();
            answer_.closes =
                lists_word(options, "close") || (answer_.closes && !lists_word(options, "keep-alive"));
        }
        if (keeps_content_) {
            answer_.headers.append(lower(line.substr(0, line.find(':')))).append(":").append(value()) += '\n';
        }
    }

    void begin_body() {
        const int status = answer_.status;
        if (status < 200 && status != 101) {
            part_ = Part::status;
        } else if (sampler_.head_only || status == 101 || status == 204 || status == 304) {
            answer_.closes |= status == 101;
            complete_ = true;
        } else if (chunked_) {
            part_ = Part::chunk_size;
        } else if (length_) {
            left_ = within_limit(*length_);
            complete_ = left_ == 0;
            part_ = Part::body;
        } else {
            part_ = Part::rest;
        }
    }

    Part part_ = Part::status;
    std::optional<std::uint64_t> length_;
    bool chunked_ = false;
    std::size_t left_ = 0;  // of the body or the chunk
};

}  // namespace

std::unique_ptr<ReplyReader> make_http_reader(const Sampler& sampler) {
    return std::make_unique<HttpReader>(sampler);
}

}  // namespace failover::load
