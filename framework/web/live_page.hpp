// Serves a running campaign, read-only, from threads of its own: /, /state, /metrics, /jmx and /feed.
// Thread-safe.
#pragma once

#include <failover/base/config.hpp>
#include <failover/record/event.hpp>
#include <failover/record/run_card.hpp>
#include <failover/web/server.hpp>

namespace failover {

class LivePage {
public:
    static Declarations settings() { return WebServer::settings(); }
    // Null if http.port is -1. Throws InputError if it cannot listen where the settings say.
    static std::unique_ptr<LivePage> open(const Config& config, const Settings& settings);

    LivePage(const Config& config, const Settings& settings);

    int port() const { return server_.port(); }
    const std::string& url() const { return server_.url(); }
    // Never waits for a client.
    void add(const Event& event);

    // From now on, collectors are answered from the card's store, and the page has the run's replay commands.
    void show_run(const fs::path& run_dir, const RunCard& card);
    // Shows the verdict as final. If a browser has the page open, waits until it has had time to fetch that.
    void show_end(const std::stop_token& stop);
    // If a collector is due back within a minute, waits until it has everything that is in the store now.
    void await_collector(const std::stop_token& stop);

private:
    class Site;

    std::shared_ptr<Site> site_;
    WebServer server_;
};

}  // namespace failover
