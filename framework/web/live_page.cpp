#include <mutex>
#include <semaphore>

#include <httplib.h>
#include <openssl/crypto.h>

#include <failover/base/censor.hpp>
#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/page/page.hpp>
#include <failover/report/tally.hpp>
#include <failover/web/live_page.hpp>
#include <failover/web/metrics.hpp>

namespace failover {
namespace {

// Connections beyond these wait in the kernel, where they take none of the descriptors that results need.
class BoundedPool final : public httplib::ThreadPool {
public:
    BoundedPool() : ThreadPool(threads) {}

    void enqueue(std::function<void()> connection) override {
        free_.acquire();
        ThreadPool::enqueue([this, connection = std::move(connection)] {
            connection();
            free_.release();
        });
    }

private:
    static constexpr int threads = 16;
    std::counting_semaphore<threads> free_{threads};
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

class LivePage::Site {
public:
    Site(const Config& config, const Settings& settings)
        : credentials_(credentials_of(settings)), censor_(config), properties_(shown_properties(config)) {
        // The library's default, SO_REUSEPORT, would let two campaigns share a port and each get half the
        // requests.
        server.set_socket_options([](int socket) {
            const int on = 1;
            setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        });
        server.new_task_queue = [] { return new BoundedPool; };
        server.set_keep_alive_max_count(1);
        server.set_default_headers({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
        server.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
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

    void add(const Json& event) {
        const std::scoped_lock lock(mutex_);
        tally_.add(event);
        chronicle_.add(event);
        metrics_.add(event);
    }

    httplib::Server server;

private:
    bool admits(const std::string& header) const {
        return credentials_.empty() || std::ranges::any_of(credentials_, [&](const std::string& known) {
                   return header.size() == known.size() &&
                          CRYPTO_memcmp(header.data(), known.data(), known.size()) == 0;
               });
    }

    Json state() const {
        Json data = page_data(chronicle_, tally_.result(), properties_);
        data["live"] = {{"now", epoch_ms(Clock::now())}, {"problem", metrics_.problem()}};
        censor_.apply(data);
        return data;
    }

    // The library sends the response afterwards, so the lock is never held across the network.
    void answer(const httplib::Request& request, httplib::Response& response) const {
        const auto refuse = [&](int status, const char* why) {
            response.status = status;
            response.set_content(why, "text/plain");
        };
        const std::scoped_lock lock(mutex_);
        if (!admits(request.get_header_value("Authorization"))) {
            response.set_header("WWW-Authenticate", "Basic realm=\"failover\"");
            refuse(401, "Send the token as a Bearer token, or as the password of the user failover.\n");
        } else if (request.method != "GET" && request.method != "HEAD") {
            response.set_header("Allow", "GET, HEAD");
            refuse(405, "This page is read-only.\n");
        } else if (request.path == "/") {
            response.set_content(page_html(state()), "text/html; charset=utf-8");
        } else if (request.path == "/state") {
            response.set_content(to_text(state()), "application/json; charset=utf-8");
        } else if (request.path == "/metrics") {
            response.set_content(metrics_.prometheus(tally_.result()), "text/plain; version=0.0.4");
        } else if (request.path == "/jmx") {
            response.set_content(to_text(metrics_.jmx(), 2) + '\n', "application/json; charset=utf-8");
        } else {
            refuse(404, "There are /, /metrics and /jmx.\n");
        }
    }

    Strings credentials_;
    Censor censor_;
    Json properties_;
    mutable std::mutex mutex_;  // guards what follows
    Tally tally_;
    Chronicle chronicle_{{.rows = 200, .episodes = 6}};
    Metrics metrics_;
};

Declarations LivePage::settings() {
    return {{.name = "http.address", .fallback = "127.0.0.1", .help = "Where the live page listens."},
            {.name = "http.port",
             .type = SettingType::integer,
             .fallback = "9981",
             .help = "Its port: -1 for no page, 0 for any. If the default is taken, a free one is used.",
             .min = -1,
             .max = 65535},
            {.name = "http.token.file",
             .type = SettingType::secret_path,
             .help = "A file that holds a token, which the page, /metrics and /jmx then require."}};
}

std::unique_ptr<LivePage> LivePage::open(const Config& config, const Settings& settings) {
    return settings.integer("http.port") < 0 ? nullptr : std::make_unique<LivePage>(config, settings);
}

LivePage::LivePage(const Config& config, const Settings& settings)
    : site_(std::make_shared<Site>(config, settings)), port_(site_->bind(settings)) {
    std::packaged_task<void()> serve([site = site_] { site->server.listen_after_bind(); });
    ended_ = serve.get_future();
    thread_ = std::thread(std::move(serve));
    // Until then, the server would ignore stop().
    wait_for([this] { return site_->server.is_running(); }, 10s, {}, 1ms);

    const std::string address = settings.text("http.address");
    const std::int64_t wanted = settings.integer("http.port");
    log::info("live page: http://{}:{}/{}", contains(address, ':') ? "[" + address + "]" : address, port_,
              wanted > 0 && wanted != port_ ? fmt::format(" (port {} is taken)", wanted) : "");
}

LivePage::~LivePage() {
    site_->server.stop();
    if (ended_.wait_for(1s) == std::future_status::ready) {
        thread_.join();
    } else {
        thread_.detach();
    }
}

void LivePage::add(const Json& event) {
    site_->add(event);
}

}  // namespace failover
