#include <failover/base/log.hpp>
#include <failover/hosts/address_book.hpp>

namespace failover {
namespace {

constexpr Duration report_stays_fresh = 1s;
// A node that is down must not hold up a fault on another for long.
constexpr Duration refresh_patience = 2s;

}  // namespace

void AddressBook::note(const std::string& node, const AgentStatus& status) {
    const std::scoped_lock lock(mutex_);
    reports_[node] = {status.addresses, status.protected_peers};
    asked_[node] = Clock::now();
}

void AddressBook::refresh(const std::string& node, const AgentClient& agent, Duration patience) {
    {
        const std::scoped_lock lock(mutex_);
        if (const auto asked = asked_.find(node); asked != asked_.end()) {
            if (since(asked->second) < report_stays_fresh) {
                return;
            }
            patience = refresh_patience;
        }
    }
    try {
        note(node, agent.status({patience}));
    } catch (const AgentError& error) {
        log::warning("cannot ask {} for its addresses: {}", node, error.what());
        const std::scoped_lock lock(mutex_);
        asked_[node] = Clock::now();
    }
}

std::map<std::string, ReportedAddresses> AddressBook::all() const {
    const std::scoped_lock lock(mutex_);
    return reports_;
}

}  // namespace failover
