// Datagrams between the replicas, which are numbered from 0. Belongs to one thread.
#pragma once

#include <optional>

#include <failover/base/files.hpp>
#include <failover/base/text.hpp>

namespace failover::zoo {

// A socket that does not block, bound to `port` on every address.
Descriptor bound_socket(int type, int port);

class Peers {
public:
    explicit Peers(const Strings& addresses);

    int size() const { return static_cast<int>(outboxes_.size()); }
    int descriptor() const { return inbox_.get(); }

    // It may be lost. Returns false if the peer's host has said that nothing listens there.
    bool send(int peer, std::string_view message);
    std::optional<std::string> receive();

private:
    Descriptor inbox_;
    std::vector<Descriptor> outboxes_;
    std::vector<char> buffer_ = std::vector<char>(1 << 16);
};

}  // namespace failover::zoo
