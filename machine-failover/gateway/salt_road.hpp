// Carries requests by Salt. The salt command takes about a second of processor time, so requests that arrive
// together share one job, and each is answered as soon as its own minion returns.
#pragma once

#include <future>
#include <list>
#include <semaphore>

#include <machine-failover/gateway/road.hpp>

namespace failover {

// The master on this machine. Thread-safe.
class SaltMaster {
public:
    // `settings` has the gateway's keys, and must outlive this object.
    explicit SaltMaster(const Settings& settings);

    // Must not outlive this object.
    std::unique_ptr<Road> road_to(std::string minion);
    // See Road::deliver.
    CommandResult deliver(const std::string& minion, const RelayRequest& relayed,
                          const std::stop_token& stop);

private:
    struct Job;

    void publish(Job& job, const std::stop_token& stop);
    void run_salt(Job& job, const std::stop_token& stop) const;

    const Settings& settings_;
    std::counting_semaphore<> free_slots_;
    std::mutex mutex_;
    std::list<Job*> gathering_;              // jobs that still take requests
    std::list<std::future<void>> underway_;  // each owns its job; last, so that they end first
};

}  // namespace failover
