// A read-only HTTP server with an optional token, on threads of its own.
#pragma once

#include <future>
#include <memory>
#include <thread>

#include <failover/base/json.hpp>
#include <failover/base/settings.hpp>

namespace failover {

struct WebRequest {
    std::string path;
    std::map<std::string, std::string> query;

    // Empty if it was not given.
    std::string operator[](const std::string& name) const {
        return query.contains(name) ? query.at(name) : "";
    }
};

struct WebReply {
    int status = 200;
    std::string type = "text/plain; charset=utf-8";
    std::string body;

    static WebReply html(std::string page) { return {200, "text/html; charset=utf-8", std::move(page)}; }
    static WebReply json(const Json& value, int indent = -1);
};

class WebServer {
public:
    // Called from several threads, and by a stalled request even after the server has gone, so it must own
    // what it uses. An InputError is answered with 400, and any other exception with 503.
    using Handler = std::function<WebReply(const WebRequest&)>;

    static Declarations settings();

    // Says where it listens, as `title`. Throws InputError if it cannot listen where the settings say.
    WebServer(const Settings& settings, std::string_view title, Handler handler);
    // Stops listening. Waits at most a second for requests under way.
    ~WebServer();

    int port() const { return port_; }
    const std::string& url() const { return url_; }

private:
    class Listener;

    std::shared_ptr<Listener>
        listener_;  // shared with the thread, which a stalled client can keep for longer
    int port_;
    std::string url_;
    std::future<void> ended_;
    std::thread thread_;
};

}  // namespace failover
