// One client socket, perhaps under TLS, for an edge-triggered poll. No call waits. It belongs to one thread,
// and throws RequestFailed.
#pragma once

#include <span>

#include <failover/load/engine/route.hpp>

struct ssl_st;

namespace failover::load {

struct Received {
    std::string_view bytes;  // empty: the server has closed the connection
    // When they reached this machine, by the wall clock, if the kernel says.
    std::optional<std::chrono::nanoseconds> arrived;
};

class Connection {
public:
    // Begins to connect.
    Connection(const Route& route, const Peer& peer);

    int fd() const { return socket_.get(); }
    // Passes on what the poll reported.
    void notice(std::uint32_t events);
    // Carries on connecting, after the poll has reported something. Returns true when that is done.
    bool establish();

    // Returns how many bytes were taken.
    std::size_t send(std::string_view bytes);
    // Nothing, when there is no more to read for now.
    std::optional<Received> receive(std::span<char> buffer);
    // Tells the server that nothing more will be sent.
    void finish_sending();

private:
    std::optional<Received> receive_plain(std::span<char> buffer);
    // Throws unless the OpenSSL call that returned `result` only has to be repeated later.
    void require_retry(int result, Failure otherwise);

    Descriptor socket_;
    std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
    bool connected_ = false;
    bool readable_ = false;
    bool hung_up_ = false;
};

}  // namespace failover::load
