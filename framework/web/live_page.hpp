// Serves a running campaign, read-only, from threads of its own: /, /state, /metrics and /jmx.
#pragma once

#include <future>
#include <memory>
#include <thread>

#include <failover/base/config.hpp>
#include <failover/base/json.hpp>

namespace failover {

class LivePage {
public:
    static Declarations settings();
    // Null if http.port is -1. Throws InputError if it cannot listen where the settings say.
    static std::unique_ptr<LivePage> open(const Config& config, const Settings& settings);

    LivePage(const Config& config, const Settings& settings);
    // Stops listening. Waits at most a second for requests under way.
    ~LivePage();

    int port() const { return port_; }
    // Thread-safe. Never waits for a client.
    void add(const Json& event);

private:
    class Site;

    std::shared_ptr<Site> site_;  // shared with the thread, which a stalled client can keep for longer
    int port_;
    std::future<void> ended_;
    std::thread thread_;
};

}  // namespace failover
