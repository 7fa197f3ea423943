// One client's bytes, plain or through TLS. httplib's own streams limit only the wait for each read, so a
// client could drip a request, or send headers, for ever; this one limits the whole request in time and size.
// It belongs to one thread.
#pragma once

#include <httplib.h>

#include <machine-failover/server/tls.hpp>

namespace failover {

class ClientStream : public httplib::Stream {
public:
    // Borrows a non-blocking socket. `tls` may be null.
    ClientStream(int socket, const TlsContext* tls);

    // Waits for the first byte of a request, and starts that request's limits.
    bool await_request(Duration idle);
    // Sends what write() has gathered.
    bool flush();
    // Ends the connection so that the client can still read the last answer.
    void linger();

    bool is_readable() const override { return true; }
    bool is_writable() const override { return true; }
    ssize_t read(char* into, size_t size) override;
    ssize_t write(const char* bytes, size_t size) override;
    void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
    void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
    socket_t socket() const override { return socket_; }

private:
    bool fill(Instant deadline);
    // Repeats a read or a write until it moves some bytes. Returns 0 on failure.
    std::size_t transfer(short direction, char* bytes, std::size_t size, Instant deadline);

    int socket_;
    TlsSession session_{nullptr, SSL_free};
    std::array<char, 4096> buffer_{};
    std::string_view unread_;
    std::string unsent_;
    Instant deadline_;
    std::size_t allowance_ = 0;
};

}  // namespace failover
