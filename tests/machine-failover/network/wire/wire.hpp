// Real traffic across a Testbed, to measure a network fault from outside the agent.
#pragma once

#include <tests/machine-failover/support/testbed.hpp>

namespace failover::wire {

enum class Ip { v4, v6 };

// One address of a node, or of the test itself if `node` is null.
struct End {
    const TestNode* node = nullptr;
    std::string address;
};

End at(const TestNode& node, Ip ip = Ip::v4);
End client(Ip ip = Ip::v4);

struct Flow {
    int count = 1;
    std::chrono::microseconds interval{};
    Duration patience = 5s;  // for those still missing after the last was sent
    Duration linger = 0ms;   // for copies, once none is missing
    int port = 7100;
    int source_port = 0;
};

struct Datagram {
    int sequence = 0;  // meaningless unless intact
    double transit_ms = 0;
    bool intact = true;
};

// In order of arrival.
using Datagrams = std::vector<Datagram>;

Datagrams send_datagrams(const End& from, const End& to, const Flow& flow);
std::vector<double> transits_ms(const Datagrams& datagrams);
// `share` is from 0 (the least) to 1 (the greatest).
double percentile(std::vector<double> values, double share);

// Whether a datagram gets through within a generous time.
bool reaches(const End& from, const End& to, int port = 7100);
// Whether none of several does.
bool is_cut(const End& from, const End& to, int port = 7100);

// A socket bound to `end`, which does not block.
Descriptor bound_socket(const End& end, int type, int port = 0);
// Returns 0 or the errno.
int connect_socket(const Descriptor& socket, const End& to, int port, Duration patience = 5s);
// Waits for data or an error. Returns 0, the errno, or ETIMEDOUT.
int read_error(const Descriptor& socket, Duration patience = 5s);

class Listener {
public:
    Listener(End end, int port);

    struct Connection {
        Descriptor client;
        Descriptor server;
    };
    // Throws std::system_error.
    Connection connect_from(const End& from) const;
    // 0 or the errno of an attempt to connect.
    int connect_error(const End& from, Duration patience = 5s) const;

private:
    End end_;
    int port_;
    Descriptor socket_;
};

// Sends `bytes` from client to server, and returns what arrived within 30 seconds.
std::string transfer(const Listener::Connection& connection, std::string_view bytes);
// The speed of a new connection that carries `bytes`.
double megabits_per_second(const End& from, const End& to, std::size_t bytes);

}  // namespace failover::wire
