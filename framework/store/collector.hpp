// Pulls one other machine's runs and tasks into a store, and notices when it goes silent. Records, the cursor
// and what has been alerted are stored together, so a restart of either side misses and repeats nothing.
// Belongs to one thread.
#pragma once

#include <failover/alert/alerter.hpp>
#include <failover/alert/transfer.hpp>
#include <failover/store/store.hpp>

namespace failover {

class Collector {
public:
    static Declarations settings();

    // `url` is that of a live page or of `failover serve`. `settings` and `alerter` outlive this object.
    // Throws InputError.
    Collector(const std::string& url, const fs::path& store_file, const Settings& settings, Alerter& alerter);

    // Fetches all that is new. Returns whether that worked; if not, it has said why.
    bool poll(const std::stop_token& stop);

private:
    bool take(const Json& feed);
    void notice_silence(const std::string& problem, const std::stop_token& stop);
    void tell_interruptions(const std::stop_token& stop);
    void notice_idleness(const std::stop_token& stop);
    void alert(const char* event, const std::string& subject, const std::string& text);
    void remember(const char* name, const Json& value);
    void remember_once_told(const char* name, const std::stop_token& stop);

    std::string url_;
    const Settings& settings_;
    Alerter& alerter_;
    Strings headers_;
    Store store_;
    std::string problem_;              // of the last poll
    Instant answered_ = Clock::now();  // a silence counts only while this collector was there to hear it
};

}  // namespace failover
