// Finds where a reply ends. The result never depends on how the bytes were cut into reads. A reader belongs
// to one thread, and throws RequestFailed for a reply that is malformed, cut short or over the limit.
#pragma once

#include <memory>

#include <failover/load/engine/failure.hpp>
#include <failover/load/plan/plan.hpp>

namespace failover::load {

struct Answer {
    std::size_t size = 0;  // on the wire
    int status = 0;        // HTTP's
    std::string error;     // Redis's
    bool closes = false;   // the connection is of no further use
    // Kept only if the sampler looks at them. Each header is "name:value\n", with the name in lower case.
    std::string headers;
    std::string body;
};

class ReplyReader {
public:
    // `sampler` outlives the reader.
    explicit ReplyReader(const Sampler& sampler);
    virtual ~ReplyReader() = default;

    // Forgets the last reply. `greeted`: the reply to the destination's greeting comes first.
    void start(bool greeted = false);
    // Returns how many of the bytes belong to this reply.
    std::size_t feed(std::string_view bytes);
    // The server has closed the connection.
    void end_of_stream();

    bool complete() const { return complete_; }
    const Answer& answer() const { return answer_; }

protected:
    virtual void reset(bool greeted) = 0;
    // Removes at least one byte from the front of `bytes`.
    virtual void consume(std::string_view& bytes) = 0;
    virtual bool ends_at_close() const = 0;

    // A line without its ending, valid until the next call; or nothing, once all of `bytes` is taken.
    std::optional<std::string_view> take_line(std::string_view& bytes);
    // Takes up to `wanted` bytes of the body, and returns how many.
    std::size_t take_body(std::string_view& bytes, std::size_t wanted);
    // Returns a length that the reply announced, unless it is over the limit.
    std::size_t within_limit(std::uint64_t length) const;

    const Sampler& sampler_;
    const bool keeps_content_;
    Answer answer_;
    bool complete_ = false;

private:
    std::string line_;
    bool line_taken_ = false;
};

std::unique_ptr<ReplyReader> make_reader(const Sampler& sampler);

// What make_reader chooses from.
std::unique_ptr<ReplyReader> make_http_reader(const Sampler& sampler);
std::unique_ptr<ReplyReader> make_redis_reader(const Sampler& sampler);
std::unique_ptr<ReplyReader> make_frame_reader(const Sampler& sampler);

}  // namespace failover::load
