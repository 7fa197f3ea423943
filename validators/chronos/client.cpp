#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <failover/chronos/chronos.hpp>
#include <failover/chronos/directory.hpp>
#include <failover/transport/stream.hpp>

namespace failover {
namespace {

namespace thrift = apache::thrift;
namespace wire = thrift::protocol;

// Thrift's own socket limits each read, and not a whole call.
class TimedTransport final : public thrift::transport::TVirtualTransport<TimedTransport> {
public:
    TimedTransport(const Endpoint& server, Instant deadline) : stream_(server, {}, deadline) {}

    void set_deadline(Instant deadline) { deadline_ = deadline; }

    std::uint32_t read(std::uint8_t* into, std::uint32_t room) {
        if (unread_.empty()) {
            unread_ = stream_.receive(deadline_);
        }
        const std::size_t count = unread_.copy(reinterpret_cast<char*>(into), room);
        unread_.erase(0, count);
        return static_cast<std::uint32_t>(count);
    }

    void write(const std::uint8_t* bytes, std::uint32_t count) { unsent_.append(bytes, bytes + count); }
    void flush() override { stream_.send(std::exchange(unsent_, {}), deadline_); }

private:
    Stream stream_;
    Instant deadline_;
    std::string unread_;
    std::string unsent_;
};

// One connection, of no further use after it has thrown.
class ChronosConnection {
public:
    ChronosConnection(const Endpoint& server, Instant deadline)
        : transport_(std::make_shared<TimedTransport>(server, deadline)),
          protocol_(transport_, longest_text, longest_text, /*strict_read=*/false, /*strict_write=*/true) {}

    // The server closes a connection after 3 s of silence, and a call on that one would be lost.
    bool idle() const { return since(last_call_) > 2s; }

    std::int64_t get_timestamp(Instant deadline) {
        last_call_ = Clock::now();
        transport_->set_deadline(deadline);
        protocol_.writeMessageBegin("getTimestamp", wire::T_CALL, ++sequence_);
        protocol_.writeFieldStop();
        transport_->flush();

        std::string name;
        wire::TMessageType message{};
        std::int32_t sequence = 0;
        protocol_.readMessageBegin(name, message, sequence);
        if (message == wire::T_EXCEPTION) {
            thrift::TApplicationException error;
            error.read(&protocol_);
            throw thrift::TException(printable(error.what()));
        }
        wire::TType type{};
        std::int16_t field = -1;
        protocol_.readFieldBegin(name, type, field);
        if (message != wire::T_REPLY || sequence != sequence_ || type != wire::T_I64 || field != 0) {
            throw thrift::TException("the reply is not this call's timestamp");
        }
        std::int64_t timestamp = 0;
        protocol_.readI64(timestamp);
        protocol_.readFieldBegin(name, type, field);
        if (type != wire::T_STOP) {
            throw thrift::TException("the reply holds more than a timestamp");
        }
        return timestamp;
    }

private:
    static constexpr std::int32_t longest_text = 4096;

    std::shared_ptr<TimedTransport> transport_;
    wire::TBinaryProtocol protocol_;
    std::int32_t sequence_ = 0;
    Instant last_call_;
};

// A pinned client never asks ZooKeeper. The other stays with its master until that fails it.
class ChronosClient final : public Client {
public:
    ChronosClient(const Context& context, std::string node)
        : servers_(context.topology.endpoints("chronos")),
          timeout_(context.settings.duration("client.timeout")),
          pinned_(!node.empty()),
          node_(std::move(node)),
          directory_(context) {}

    Reply next() override {
        const Instant deadline = Clock::now() + timeout_;
        if (!pinned_ && !connection_) {
            const ChronosListing listing = directory_.master(deadline);
            if (listing.master.empty()) {
                return {.outcome = Outcome::fail, .error = listing.error};
            }
            node_ = listing.master;
        }
        Outcome otherwise = Outcome::fail;
        try {
            if (!connection_ || connection_->idle()) {
                connection_.emplace(*std::ranges::find(servers_, node_, &Endpoint::node), deadline);
            }
            otherwise = Outcome::info;
            return {Outcome::ok, std::to_string(connection_->get_timestamp(deadline)), "", node_};
        } catch (const std::exception& error) {
            connection_.reset();
            const bool late = Clock::now() + 1ms >= deadline;
            return {.outcome = otherwise, .error = late ? "timed out" : error.what(), .node = node_};
        }
    }

private:
    std::vector<Endpoint> servers_;
    Duration timeout_;
    bool pinned_;
    std::string node_;
    ChronosDirectory directory_;
    std::optional<ChronosConnection> connection_;
};

}  // namespace

std::unique_ptr<Client> make_chronos_client(const Context& context, const std::string& node) {
    return std::make_unique<ChronosClient>(context, node);
}

}  // namespace failover
