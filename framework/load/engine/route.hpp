// The servers behind one destination, and how each has fared. Each thread has its own copy.
#pragma once

#include <memory>

#include <sys/socket.h>

#include <failover/load/engine/failure.hpp>
#include <failover/load/plan/plan.hpp>

struct ssl_ctx_st;

namespace failover::load {

struct Peer {
    sockaddr_storage address{};
    socklen_t address_size = 0;
    std::string label;
    std::string tls_name;
    const Address* origin = nullptr;  // in the route's destination

    int failures_in_a_row = 0;
    Micros pause{};
    Micros retry_at{};  // no connection is tried before this
    std::optional<RequestFailed> last_failure;

    // Takes the address that its node has now.
    void follow();
    // A new connection came to nothing. A few in a row start a pause, which doubles up to 200 ms.
    void note_failure(Micros now);
    void note_success();
};

struct Route {
    // Looks up the names and reads the certificates. `target` outlives the route. Throws InputError.
    explicit Route(const Destination& target);

    // When the first of its peers may be tried again.
    Micros open_at() const;

    const Destination* destination;
    std::shared_ptr<ssl_ctx_st> tls;  // null without TLS
    std::vector<Peer> peers;
    std::vector<std::size_t> first_peers;  // of each address, since a name may have several
};

// One route for each distinct destination.
struct Routes {
    explicit Routes(const Plan& plan);

    std::vector<Route> all;
    std::vector<std::size_t> of_sampler;
};

// OpenSSL's latest error on this thread, which it then forgets.
std::string take_tls_error();

}  // namespace failover::load
