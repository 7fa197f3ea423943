#include <mutex>

#include <failover/base/censor.hpp>
#include <failover/page/page.hpp>
#include <failover/report/tally.hpp>
#include <failover/store/store.hpp>
#include <failover/web/live_page.hpp>
#include <failover/web/metrics.hpp>

namespace failover {

class LivePage::Site {
public:
    explicit Site(const Config& config) : censor_(config), properties_(shown_properties(config)) {}

    void add(const Json& event) {
        const std::scoped_lock lock(mutex_);
        tally_.add(event);
        chronicle_.add(event);
        metrics_.add(event);
    }

    // The server sends the reply afterwards, so the lock is never held across the network.
    WebReply answer(const WebRequest& request) {
        if (request.path == "/feed") {
            return feed(request);
        }
        const std::scoped_lock lock(mutex_);
        if (request.path == "/") {
            return WebReply::html(page_html(state()));
        }
        if (request.path == "/state") {
            return WebReply::json(state());
        }
        if (request.path == "/metrics") {
            return {200, "text/plain; version=0.0.4", metrics_.prometheus(tally_.result())};
        }
        if (request.path == "/jmx") {
            return WebReply::json(metrics_.jmx(), 2);
        }
        return {.status = 404, .body = "There are /, /metrics, /jmx and /feed.\n"};
    }

    void feed_from(const fs::path& store) {
        const std::scoped_lock lock(mutex_);
        store_ = store;
    }

    bool collector_lacks(Instant moment) const {
        const std::scoped_lock lock(mutex_);
        return collected_until_ < moment && Clock::now() < collector_due_ && collector_due_ < moment + 1min;
    }

private:
    Json state() const {
        Json data = page_data(chronicle_, tally_.result(), properties_);
        data["live"] = {{"now", epoch_ms(Clock::now())}, {"problem", metrics_.problem()}};
        censor_.apply(data);
        return data;
    }

    WebReply feed(const WebRequest& request) {
        const Instant asked = Clock::now();
        std::unique_lock lock(mutex_);
        const fs::path store = store_;
        lock.unlock();
        if (store.empty()) {
            return {.status = 503, .body = "The campaign is starting.\n"};
        }
        const Json news = Store(store).feed(request["cursor"]);
        if (const std::optional<int> again = parse_number<int>(request["again_ms"])) {
            lock.lock();
            collector_due_ = Clock::now() + Duration(*again) + 3s;
            collected_until_ = news.at("more") ? collected_until_ : asked;
        }
        return WebReply::json(news);
    }

    Censor censor_;
    Json properties_;
    mutable std::mutex mutex_;  // guards what follows
    Tally tally_;
    Chronicle chronicle_{{.rows = 200, .episodes = 6}};
    Metrics metrics_;
    fs::path store_;
    Instant collector_due_;
    Instant collected_until_;
};

std::unique_ptr<LivePage> LivePage::open(const Config& config, const Settings& settings) {
    return settings.integer("http.port") < 0 ? nullptr : std::make_unique<LivePage>(config, settings);
}

LivePage::LivePage(const Config& config, const Settings& settings)
    : site_(std::make_shared<Site>(config)),
      server_(settings, "live page",
              [site = site_](const WebRequest& request) { return site->answer(request); }) {}

void LivePage::add(const Json& event) {
    site_->add(event);
}

void LivePage::feed_from(const fs::path& store) {
    site_->feed_from(store);
}

void LivePage::await_collector(const std::stop_token& stop) {
    const Instant now = Clock::now();
    wait_for([&] { return !site_->collector_lacks(now); }, 1min, stop);
}

}  // namespace failover
