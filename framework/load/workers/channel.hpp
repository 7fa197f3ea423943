// Messages over a byte stream, each after its length in four bytes. It belongs to one thread.
#pragma once

#include <optional>

#include <failover/base/files.hpp>
#include <failover/base/json.hpp>
#include <failover/base/time.hpp>

namespace failover::load {

class ChannelClosed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Channel {
public:
    Channel(Descriptor input, Descriptor output);
    explicit Channel(Descriptor socket);

    // Never waits: what the stream cannot take yet goes out during later calls.
    void send(const Json& message);
    bool flushed() const { return outgoing_.empty(); }

    // Never waits. Throws ChannelClosed after the last message of a stream that has ended, or makes no sense.
    std::optional<Json> receive();
    // Throws ChannelClosed if nothing comes in time, and Interrupted.
    Json await(Duration timeout, const std::stop_token& stop = {});
    // Since the last message, or since reset_silence().
    Duration silence() const { return since(heard_); }
    void reset_silence() { heard_ = Clock::now(); }

private:
    void flush();
    std::optional<Json> take_message();

    Descriptor input_;
    Descriptor output_;
    std::string incoming_;
    std::string outgoing_;
    Instant heard_ = Clock::now();
};

}  // namespace failover::load
