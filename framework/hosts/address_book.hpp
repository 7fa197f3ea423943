// The addresses that the nodes' agents last reported. Thread-safe.
#pragma once

#include <map>
#include <mutex>

#include <failover/core/cluster.hpp>
#include <machine-failover/client/client.hpp>

namespace failover {

class AddressBook {
public:
    void note(const std::string& node, const AgentStatus& status);
    // Asks the node's agent, unless its last report is recent. If it gives no answer, that report stands.
    // `patience` applies only to an agent that has never reported.
    void refresh(const std::string& node, const AgentClient& agent, Duration patience);
    std::map<std::string, ReportedAddresses> all() const;

private:
    mutable std::mutex mutex_;
    std::map<std::string, ReportedAddresses> reports_;  // by node
    std::map<std::string, Instant> asked_;              // likewise
};

}  // namespace failover
