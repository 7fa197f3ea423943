// Makes the clients that do a task's work: through client.endpoint if that is set. Never changes once made,
// so threads may share it.
#pragma once

#include <failover/core/registry.hpp>

namespace failover::workload {

class FrontDoor {
public:
    // The route of every client that goes through client.endpoint.
    static constexpr const char* route = "endpoint";

    // `context` and `system` must outlive it, and it the clients. Throws InputError for a malformed endpoint.
    FrontDoor(const Context& context, const System& system);
    FrontDoor(const FrontDoor&) = delete;
    FrontDoor& operator=(const FrontDoor&) = delete;
    ~FrontDoor() = default;

    // `node` is as for System::client, and is ignored if there is an endpoint.
    std::unique_ptr<Client> client(const std::string& node) const;

private:
    const System& system_;
    bool has_endpoint_;
    Topology topology_;  // with an endpoint: one node there, which runs every service
    Context context_;
};

}  // namespace failover::workload
