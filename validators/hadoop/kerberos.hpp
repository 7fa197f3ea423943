// The campaign's Kerberos login, shared by all of its clients and checkers. It logs in when a server first
// asks, and from then on a thread of its own renews the tickets, so that no request waits for the KDC.
// Thread-safe.
#pragma once

#include <mutex>
#include <set>
#include <thread>

#include <failover/hadoop/site_files.hpp>

namespace failover {

class Tickets;

class Kerberos {
public:
    // Reaches no server. Throws InputError.
    static std::shared_ptr<Kerberos> of(const Settings& settings, const std::optional<SiteFiles>& site);

    Kerberos(fs::path keytab, std::string principal, bool expected);
    Kerberos(const Kerberos&) = delete;
    Kerberos& operator=(const Kerberos&) = delete;
    ~Kerberos();

    // Whether the keys or the site files say that the cluster is secured.
    bool is_expected() const { return expected_; }
    // Whether the server has asked for a login. Nothing if it has not been seen to answer.
    std::optional<bool> asks(const std::string& server) const;
    void note(const std::string& server, bool asks);

    // The Authorization line for one request to `host`. Throws std::runtime_error.
    std::string header_for(const std::string& host);
    // For a server that has refused such a line.
    void note_refusal(const std::string& host, std::string_view answer);
    // For a checker. Until this has been told that the cluster was healthy, a failed login is the user's
    // mistake: InputError. Afterwards, tickets that are running out are the harness's trouble: Unobservable.
    void require_login() const;
    void note_healthy();

private:
    std::unique_ptr<Tickets> log_in(const std::string& present_cache) const;
    void renew();
    void keep_renewing(const std::stop_token& stop);
    std::string describe(std::string_view cause) const;

    const fs::path keytab_;
    const std::string principal_;
    const bool expected_;

    mutable std::mutex mutex_;
    std::map<std::string, bool> asks_;  // by server
    std::set<std::string> hosts_;       // for which there are tickets
    std::unique_ptr<Tickets> tickets_;
    Instant got_at_;
    std::string first_trouble_;
    std::string renewal_trouble_;
    bool was_healthy_ = false;
    std::jthread renewer_;
};

}  // namespace failover
