#include <cstring>

#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/text.hpp>
#include <failover/load/workers/channel.hpp>

namespace failover::load {
namespace {

constexpr std::size_t longest_message = std::size_t{128} << 20;
constexpr std::size_t deepest_message = 16;

void make_non_blocking(const Descriptor& descriptor) {
    check_errno(fcntl(descriptor.get(), F_SETFL, fcntl(descriptor.get(), F_GETFL) | O_NONBLOCK), "fcntl");
}

// The CBOR parser recurses, so what comes from the network must not nest without end.
class ShallowParser : public nlohmann::detail::json_sax_dom_callback_parser<Json> {
public:
    explicit ShallowParser(Json& result)
        : json_sax_dom_callback_parser(result, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
              if (static_cast<std::size_t>(depth) > deepest_message) {
                  throw ChannelClosed("it sent a message that nests too deep");
              }
              return true;
          }) {}
};

}  // namespace

Channel::Channel(Descriptor input, Descriptor output) : input_(std::move(input)), output_(std::move(output)) {
    make_non_blocking(input_);
    make_non_blocking(output_);
}

Channel::Channel(Descriptor socket)
    : input_(std::move(socket)), output_(check_errno(fcntl(input_.get(), F_DUPFD_CLOEXEC, 0), "dup")) {
    make_non_blocking(input_);
}

void Channel::send(const Json& message) {
    std::string body;
    Json::to_cbor(message, body);
    if (outgoing_.size() + body.size() > longest_message) {
        throw ChannelClosed("more than 128 MiB would have to be sent to it");
    }
    const std::uint32_t length = htonl(body.size());
    outgoing_.append(reinterpret_cast<const char*>(&length), sizeof length).append(body);
    flush();
}

// A broken stream shows in receive(), once what it had brought is read.
void Channel::flush() {
    if (const ssize_t taken = flushed() ? 0 : write(output_.get(), outgoing_.data(), outgoing_.size());
        taken > 0) {
        outgoing_.erase(0, taken);
    }
}

std::optional<Json> Channel::take_message() {
    std::uint32_t length = 0;
    if (incoming_.size() < sizeof length) {
        return std::nullopt;
    }
    std::memcpy(&length, incoming_.data(), sizeof length);
    length = ntohl(length);
    if (length > longest_message) {
        throw ChannelClosed("it sent '" + printable(trim(incoming_.substr(0, 80))) +
                            "' where a message should be");
    }
    if (incoming_.size() < sizeof length + length) {
        return std::nullopt;
    }
    Json message;
    ShallowParser parser(message);
    Json::sax_parse(incoming_.substr(sizeof length, length), &parser, Json::input_format_t::cbor);
    incoming_.erase(0, sizeof length + length);
    reset_silence();
    return message;
}

std::optional<Json> Channel::receive() {
    flush();
    std::array<char, 65536> block;
    while (true) {
        if (auto message = take_message()) {
            return message;
        }
        const ssize_t size = read(input_.get(), block.data(), block.size());
        if (size < 0 && errno == EAGAIN) {
            return std::nullopt;
        }
        if (size <= 0) {
            throw ChannelClosed("its connection ended");
        }
        incoming_.append(block.data(), size);
    }
}

Json Channel::await(Duration timeout, const std::stop_token& stop) {
    std::optional<Json> message;
    // Polled often, since this is how closely workers start together.
    if (!wait_for([&] { return (message = receive()).has_value(); }, timeout, stop, 1ms)) {
        throw_if_stopped(stop);
        throw ChannelClosed("it said nothing for " + format_duration(timeout));
    }
    return *message;
}

}  // namespace failover::load
