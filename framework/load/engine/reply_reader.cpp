#include <fmt/core.h>

#include <failover/load/engine/reply_reader.hpp>

namespace failover::load {
namespace {

constexpr std::size_t longest_line = std::size_t{64} << 10;

}  // namespace

ReplyReader::ReplyReader(const Sampler& sampler)
    : sampler_(sampler), keeps_content_(!sampler.must_contain.empty() || !sampler.extractions.empty()) {}

void ReplyReader::start(bool greeted) {
    answer_.size = 0;
    answer_.status = 0;
    answer_.closes = false;
    answer_.error.clear();
    answer_.headers.clear();
    answer_.body.clear();
    complete_ = false;
    line_.clear();
    reset(greeted);
}

std::size_t ReplyReader::feed(std::string_view bytes) {
    std::string_view allowed = bytes.substr(0, sampler_.reply_limit - answer_.size);
    const std::size_t offered = allowed.size();
    while (!complete_ && !allowed.empty()) {
        consume(allowed);
    }
    const std::size_t used = offered - allowed.size();
    answer_.size += used;
    if (!complete_) {
        within_limit(answer_.size + bytes.size() - used);
    }
    return used;
}

void ReplyReader::end_of_stream() {
    if (!ends_at_close()) {
        throw RequestFailed(Failure::reset, fmt::format("the connection closed after {} of the reply",
                                                        counted(std::int64_t(answer_.size), "byte")));
    }
    answer_.closes = true;
    complete_ = true;
}

std::optional<std::string_view> ReplyReader::take_line(std::string_view& bytes) {
    if (std::exchange(line_taken_, false)) {
        line_.clear();
    }
    std::string_view line = bytes.substr(0, bytes.find('\n'));
    if (line_.size() + line.size() > longest_line) {
        throw RequestFailed(Failure::oversized, "a line of the reply is longer than 64 KiB");
    }
    const bool whole = line.size() < bytes.size();
    bytes.remove_prefix(line.size() + (whole ? 1 : 0));
    if (!whole || !line_.empty()) {
        line = line_.append(line);
    }
    if (!whole) {
        return std::nullopt;
    }
    line_taken_ = true;
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    return line;
}

std::size_t ReplyReader::take_body(std::string_view& bytes, std::size_t wanted) {
    const std::string_view part = bytes.substr(0, wanted);
    if (keeps_content_) {
        answer_.body += part;
    }
    bytes.remove_prefix(part.size());
    return part.size();
}

std::size_t ReplyReader::within_limit(std::uint64_t length) const {
    if (length > sampler_.reply_limit) {
        throw RequestFailed(Failure::oversized, fmt::format("the reply is longer than reply.limit, {} bytes",
                                                            sampler_.reply_limit));
    }
    return length;
}

std::unique_ptr<ReplyReader> make_reader(const Sampler& sampler) {
    switch (sampler.destination.protocol) {
        case Protocol::http:
            return make_http_reader(sampler);
        case Protocol::tcp:
            return make_frame_reader(sampler);
        default:
            return make_redis_reader(sampler);
    }
}

}  // namespace failover::load
