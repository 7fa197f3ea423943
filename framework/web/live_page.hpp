// Serves a running campaign, read-only, from threads of its own: /, /state, /metrics, /jmx and /feed.
// Thread-safe.
#pragma once

#include <failover/base/config.hpp>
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
    void add(const Json& event);

    // From now on, collectors are answered from this store.
    void feed_from(const fs::path& store);
    // If a collector is due back within a minute, waits until it has everything that is in the store now.
    void await_collector(const std::stop_token& stop);

private:
    class Site;

    std::shared_ptr<Site> site_;
    WebServer server_;
};

}  // namespace failover
