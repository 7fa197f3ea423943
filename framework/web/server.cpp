#include <semaphore>

#include <httplib.h>
#include <malloc.h>
#include <openssl/crypto.h>

#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/web/server.hpp>

namespace failover {
namespace {

// Connections beyond these wait in the kernel, where they take none of the descriptors that results need.
class BoundedPool final : public httplib::TaskQueue {
public:
    // void in cpp-httplib 0.11, and bool in later releases.
    using Queued = decltype(std::declval<httplib::TaskQueue&>().enqueue({}));

    Queued enqueue(std::function<void()> connection) override {
        free_.acquire();
        return pool_.enqueue([this, connection = std::move(connection)] {
            connection();
            free_.release();
        });
    }

    void shutdown() override { pool_.shutdown(); }

private:
    static constexpr int threads = 16;
    std::counting_semaphore<threads> free_{threads};
    httplib::ThreadPool pool_{threads};
};

// The Authorization headers that are let in: a collector's, and a browser's. None if no token is set.
Strings credentials_of(const Settings& settings) {
    if (!settings.given("http.token.file")) {
        return {};
    }
    const std::string token = read_secret(settings.path("http.token.file"));
    return {"Bearer " + token, httplib::make_basic_authentication_header("failover", token).second};
}

}  // namespace

class WebServer::Listener {
public:
    Listener(const Settings& settings, Handler handler)
        : credentials_(credentials_of(settings)), handler_(std::move(handler)) {
        // With a heap of its own, each thread would keep the room of the largest reply that it ever built.
        mallopt(M_ARENA_MAX, 1);
        // The library's default, SO_REUSEPORT, would let two campaigns share a port and each get half the
        // requests.
        server.set_socket_options([](int socket) {
            const int on = 1;
            setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        });
        server.new_task_queue = [] { return new BoundedPool; };
        server.set_keep_alive_max_count(1);
        server.set_tcp_nodelay(true);
        server.set_default_headers({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
        server.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
            // The library would answer with Brotli at its slowest setting, which takes seconds for a page.
            const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
            // It would also cut a reply down to a Range, and leave the status at 200.
            const_cast<httplib::Request&>(request).ranges.clear();
            answer(request, response);
            return httplib::Server::HandlerResponse::Handled;
        });
    }

    // Returns the port.
    int bind(const Settings& settings) {
        const std::string address = settings.text("http.address");
        const int wanted = static_cast<int>(settings.integer("http.port"));
        if (wanted > 0 && server.bind_to_port(address, wanted)) {
            return wanted;
        }
        if (wanted > 0 && settings.given("http.port")) {
            const char* const why = errno == EADDRINUSE ? "it is in use" : "check http.address too";
            settings.reject(
                "http.port",
                fmt::format("cannot listen on port {} of {}: {}; choose another, or -1 for no page", wanted,
                            address, why));
        }
        const int port = server.bind_to_any_port(address);
        if (port < 0) {
            settings.reject("http.address",
                            fmt::format("cannot listen on {}; is it this machine's?", address));
        }
        return port;
    }

    httplib::Server server;

private:
    bool admits(const std::string& header) const {
        return credentials_.empty() || std::ranges::any_of(credentials_, [&](const std::string& known) {
                   return header.size() == known.size() &&
                          CRYPTO_memcmp(header.data(), known.data(), known.size()) == 0;
               });
    }

    WebReply reply_to(const httplib::Request& request) const {
        if (!admits(request.get_header_value("Authorization"))) {
            return {.status = 401,
                    .body = "Send the token as a Bearer token, or as the password of the user failover.\n"};
        }
        if (request.method != "GET" && request.method != "HEAD") {
            return {.status = 405, .body = "This page is read-only.\n"};
        }
        try {
            return handler_({request.path, {request.params.begin(), request.params.end()}});
        } catch (const InputError& error) {
            return {.status = 400, .body = std::string(error.what()) + '\n'};
        } catch (const std::exception& error) {
            return {.status = 503, .body = std::string(error.what()) + '\n'};
        }
    }

    void answer(const httplib::Request& request, httplib::Response& response) const {
        const WebReply reply = reply_to(request);
        response.status = reply.status;
        response.set_content(reply.body, reply.type);
        if (reply.status == 401) {
            response.set_header("WWW-Authenticate", "Basic realm=\"failover\"");
        } else if (reply.status == 405) {
            response.set_header("Allow", "GET, HEAD");
        }
    }

    Strings credentials_;
    Handler handler_;
};

WebReply WebReply::json(const Json& value, int indent) {
    return {200, "application/json; charset=utf-8", to_text(value, indent) + '\n'};
}

Declarations WebServer::settings() {
    return {{.name = "http.address",
             .fallback = "127.0.0.1",
             .help = "Where the live page, or `failover serve`, listens."},
            {.name = "http.port",
             .type = SettingType::integer,
             .fallback = "9981",
             .help = "The port of the live page or of `failover serve`: -1 for no page, 0 for any. If the "
                     "default is taken, a free one is used.",
             .min = -1,
             .max = 65535},
            {.name = "http.token.file",
             .type = SettingType::secret_path,
             .help = "A file that holds a token, which the page, /metrics and /jmx then require."}};
}

WebServer::WebServer(const Settings& settings, std::string_view title, Handler handler)
    : listener_(std::make_shared<Listener>(settings, std::move(handler))), port_(listener_->bind(settings)) {
    std::packaged_task<void()> serve([listener = listener_] { listener->server.listen_after_bind(); });
    ended_ = serve.get_future();
    thread_ = std::thread(std::move(serve));
    // Until then, the server would ignore stop().
    wait_for([this] { return listener_->server.is_running(); }, 10s, {}, 1ms);

    const std::string address = settings.text("http.address");
    const std::int64_t wanted = settings.integer("http.port");
    url_ = fmt::format("http://{}:{}/", contains(address, ':') ? "[" + address + "]" : address, port_);
    log::info("{}: {}{}", title, url_,
              wanted > 0 && wanted != port_ ? fmt::format(" (port {} is taken)", wanted) : "");
}

WebServer::~WebServer() {
    listener_->server.stop();
    if (ended_.wait_for(1s) == std::future_status::ready) {
        thread_.join();
    } else {
        thread_.detach();
    }
}

}  // namespace failover
