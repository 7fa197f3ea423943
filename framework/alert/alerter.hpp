// Delivers alerts by mail and by webhook, each from a thread of its own, so that neither waits for the other
// and the sender waits for neither. Thread-safe.
#pragma once

#include <memory>

#include <failover/config/censor.hpp>

namespace failover {

struct Alert {
    std::string subject;
    std::string text;
    Json fields = Json::object();  // for a webhook, beside those two
};

class Alerter {
public:
    static Declarations settings();

    // Sends nothing yet. Throws InputError if the keys do not add up, or a file that they name is unreadable.
    Alerter(const Config& config, const Settings& settings);
    // Gives up what has not been delivered, and says so.
    ~Alerter();

    // "mail" and "webhook", as far as they are configured.
    Strings roads() const;

    // Returns at once. A delivery that fails is retried, and then logged.
    void send(Alert alert);
    // Waits until each alert has been delivered or given up, or for a stop request. Returns whether the last
    // arrived by some road, or there is none.
    bool flush(const std::stop_token& stop);
    // The last call: flushes, gives up what is left, and returns a sentence for each alert that was given up.
    Strings finish(const std::stop_token& stop);

private:
    class Channel;

    Censor censor_;
    std::vector<std::unique_ptr<Channel>> channels_;
};

}  // namespace failover
