#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include <failover/alert/alerter.hpp>
#include <failover/alert/mail.hpp>
#include <failover/alert/transfer.hpp>
#include <failover/alert/webhook_body.hpp>
#include <failover/base/error.hpp>
#include <failover/base/log.hpp>

namespace failover {
namespace {

constexpr std::size_t most_alerts_waiting = 32;

using Delivery = std::function<void(const Alert&, const std::stop_token&)>;

// What `read` makes of the key, with its InputError pointing at that key.
template <typename Read>
auto checked(const Settings& settings, std::string_view key, const Read& read) {
    try {
        return read(settings.text(key));
    } catch (const InputError& error) {
        settings.reject(key, error.what());
    }
}

Remote remote_of(const Settings& settings, std::string_view key, const Strings& schemes) {
    checked(settings, key, [&](const std::string& url) { check_url(url, schemes); });
    if (settings.given("alert.tls.ca")) {
        checked(settings, "alert.tls.ca", [&](const auto&) { read_file(settings.path("alert.tls.ca")); });
    }
    return {settings.text(key), settings.path("alert.tls.ca"), settings.duration("alert.timeout")};
}

MailAccount account_of(const Settings& settings) {
    MailAccount account{.user = settings.text("alert.smtp.user"),
                        .password = settings.text("alert.smtp.password")};
    if (constexpr std::string_view key = "alert.smtp.password.file"; settings.given(key)) {
        account.password =
            checked(settings, key, [&](const auto&) { return read_secret(settings.path(key)); });
    }
    if (account.user.empty() != account.password.empty()) {
        settings.reject("alert.smtp.user",
                        "goes together with alert.smtp.password.file or alert.smtp.password");
    }
    if (const std::string tls = settings.text("alert.smtp.tls"); tls == "none") {
        account.tls = MailAccount::Tls::none;
    } else if (tls == "auto" && account.user.empty()) {
        account.tls = MailAccount::Tls::if_offered;
    }
    return account;
}

Delivery by_mail(const Settings& settings) {
    for (const char* const key : {"alert.smtp.url", "alert.email.from", "alert.email.to"}) {
        if (!settings.given(key)) {
            settings.reject(key, "mail needs each of alert.smtp.url, alert.email.from and alert.email.to");
        }
    }
    Strings to;
    for (const std::string& recipient : settings.list("alert.email.to")) {
        to.push_back(
            checked(settings, "alert.email.to", [&](const auto&) { return mail_address(recipient); }));
    }
    return [to, from = checked(settings, "alert.email.from", mail_address), account = account_of(settings),
            remote = remote_of(settings, "alert.smtp.url", {"smtp", "smtps"})](const Alert& alert,
                                                                               const std::stop_token& stop) {
        send_mail(remote, account, from, to, mail_message(from, to, alert.subject, alert.text), stop);
    };
}

Delivery by_webhook(const Settings& settings) {
    return [remote = remote_of(settings, "alert.webhook.url", {"http", "https"}),
            body_of = webhook_body(settings)](const Alert& alert, const std::stop_token& stop) {
        fetch(remote, {}, to_text(body_of(alert)), stop);
    };
}

}  // namespace

class Alerter::Channel {
public:
    Channel(std::string name, Delivery deliver, std::int64_t retries, const Censor& censor)
        : name_(std::move(name)),
          deliver_(std::move(deliver)),
          retries_(retries),
          censor_(censor),
          thread_([this](const std::stop_token& stop) { work(stop); }) {}

    const std::string& name() const { return name_; }

    void add(const Alert& alert) {
        const std::scoped_lock lock(mutex_);
        if (waiting_.size() == most_alerts_waiting) {
            give_up(waiting_.front(), "too many are waiting");
            waiting_.pop_front();
        }
        waiting_.push_back(alert);
        changed_.notify_all();
    }

    bool flush(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        return changed_.wait(lock, stop, [&] { return waiting_.empty() && !busy_; }) && last_arrived_;
    }

    Strings finish() {
        thread_ = {};
        return failures_;
    }

private:
    void give_up(const Alert& alert, const std::string& why) {
        failures_.resize(std::min(failures_.size(), most_alerts_waiting));
        failures_.push_back(
            fmt::format("the alert by {} was not delivered: {} ({})", name_, why, alert.subject));
        log::write(log::Level::error, failures_.back());
    }

    // Returns why it failed in the end, or nothing.
    std::string deliver_with_retries(const Alert& alert, const std::stop_token& stop) const {
        Duration pause = 1s;
        for (std::int64_t retries = retries_;; --retries, pause = std::min<Duration>(2 * pause, 1min)) {
            try {
                deliver_(alert, stop);
                log::info("alert sent by {}", name_);
                return "";
            } catch (const std::exception& error) {
                std::string why = censor_.censored(error.what());
                if (why.find("certificate") != std::string::npos) {
                    why += "; name the authority that signed it in alert.tls.ca";
                }
                if (retries > 0 && !stop.stop_requested()) {
                    log::warning("alert by {}: {}; trying again in {}", name_, why, format_duration(pause));
                }
                if (retries == 0 || !sleep_for(pause, stop)) {
                    return why;
                }
            }
        }
    }

    void work(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
            const Alert alert = std::move(waiting_.front());
            waiting_.pop_front();
            busy_ = true;
            lock.unlock();
            const std::string why =
                stop.stop_requested() ? "no time was left" : deliver_with_retries(alert, stop);
            lock.lock();
            if (!why.empty()) {
                give_up(alert, why);
            }
            last_arrived_ = why.empty();
            busy_ = false;
            changed_.notify_all();
        }
    }

    std::string name_;
    Delivery deliver_;
    std::int64_t retries_;
    const Censor& censor_;
    std::mutex mutex_;  // guards the next four
    std::deque<Alert> waiting_;
    bool busy_ = false;
    bool last_arrived_ = true;
    Strings failures_;
    std::condition_variable_any changed_;
    std::jthread thread_;
};

Declarations Alerter::settings() {
    const Declarations own{
        {"alert.smtp.url", SettingType::text, "", "The mail server: smtp://HOST:587, or smtps://HOST:465."},
        {"alert.smtp.user", SettingType::text, "", "The user name for the mail server."},
        {"alert.smtp.password.file", SettingType::secret_path, "",
         "A file that holds the password for the mail server."},
        {"alert.smtp.password", SettingType::secret, "",
         "The password for the mail server, written as ${env.NAME}."},
        {"alert.smtp.tls",
         SettingType::choice,
         "auto",
         "Whether mail uses STARTTLS. With auto it is required for a login, and otherwise used if offered.",
         {"auto", "required", "none"}},
        {"alert.email.from", SettingType::text, "", "The address from which alerts are mailed."},
        {"alert.email.to", SettingType::list, "",
         "The addresses that get a mail for any verdict other than pass."},
        {"alert.webhook.url", SettingType::text, "",
         "The URL to which alerts are posted as JSON. It is never shown or saved."},
        {"alert.tls.ca", SettingType::path, "",
         "The authority that signed the certificates of the mail and webhook servers."},
        {"alert.timeout",
         SettingType::duration,
         "10s",
         "How long one attempt to deliver an alert may take.",
         {},
         1},
        {"alert.retries",
         SettingType::integer,
         "3",
         "How often an undelivered alert is tried again, after 1s, 2s, 4s and so on.",
         {},
         0,
         100},
        {"alert.fold", SettingType::duration, "1h", "Failures of one kind within this time make one alert."},
    };
    return own + webhook_body_settings();
}

Alerter::Alerter(const Config& config, const Settings& settings) : censor_(config) {
    const std::int64_t retries = settings.integer("alert.retries");
    if (settings.given("alert.smtp.url") || settings.given("alert.email.to")) {
        channels_.push_back(std::make_unique<Channel>("mail", by_mail(settings), retries, censor_));
    }
    if (settings.given("alert.webhook.url")) {
        channels_.push_back(std::make_unique<Channel>("webhook", by_webhook(settings), retries, censor_));
    }
}

Alerter::~Alerter() = default;

Strings Alerter::roads() const {
    Strings names;
    std::ranges::transform(channels_, std::back_inserter(names), &Channel::name);
    return names;
}

void Alerter::send(Alert alert) {
    alert.subject = "[failover] " + censor_.censored(alert.subject);
    // A run's events are censored already, and its replay command must work even under ${env.HOME}.
    if (!alert.fields.contains("run")) {
        alert.text = censor_.censored(alert.text);
        censor_.apply(alert.fields);
    }
    for (const auto& channel : channels_) {
        channel->add(alert);
    }
}

bool Alerter::flush(const std::stop_token& stop) {
    bool arrived = channels_.empty();
    for (const auto& channel : channels_) {
        arrived = channel->flush(stop) || arrived;
    }
    return arrived;
}

Strings Alerter::finish(const std::stop_token& stop) {
    flush(stop);
    Strings failures;
    for (const auto& channel : channels_) {
        std::ranges::move(channel->finish(), std::back_inserter(failures));
    }
    return failures;
}

}  // namespace failover
