#include <fmt/core.h>

#include <failover/base/base64.hpp>
#include <failover/base/error.hpp>
#include <failover/core/unobservable.hpp>
#include <failover/hadoop/kerberos.hpp>
#include <failover/hadoop/tickets.hpp>

namespace failover {
namespace {

bool says_kerberos(const SiteFiles& site) {
    return std::ranges::any_of(Strings{"hadoop.security.authentication", "hadoop.http.authentication.type",
                                       "hbase.security.authentication", "hbase.rest.authentication.type"},
                               [&](const std::string& key) { return lower(site.text(key)) == "kerberos"; });
}

}  // namespace

std::shared_ptr<Kerberos> Kerberos::of(const Settings& settings, const std::optional<SiteFiles>& site) {
    const fs::path keytab = settings.path("kerberos.keytab");
    if (keytab.empty() && settings.given("kerberos.principal")) {
        settings.reject("kerberos.principal", "needs kerberos.keytab; a ticket cache has its own principal");
    }
    static std::mutex mutex;
    static std::map<std::pair<fs::path, std::string>, std::weak_ptr<Kerberos>> logins;
    const std::scoped_lock lock(mutex);
    std::weak_ptr<Kerberos>& known = logins[{keytab, settings.text("kerberos.principal")}];
    std::shared_ptr<Kerberos> login = known.lock();
    if (!login) {
        known = login = std::make_shared<Kerberos>(keytab, settings.text("kerberos.principal"),
                                                   !keytab.empty() || (site && says_kerberos(*site)));
    }
    return login;
}

Kerberos::Kerberos(fs::path keytab, std::string principal, bool expected)
    : keytab_(std::move(keytab)), principal_(std::move(principal)), expected_(expected) {}

Kerberos::~Kerberos() = default;

std::optional<bool> Kerberos::asks(const std::string& server) const {
    const std::scoped_lock lock(mutex_);
    return asks_.contains(server) ? std::optional(asks_.at(server)) : std::nullopt;
}

void Kerberos::note(const std::string& server, bool asks) {
    const std::scoped_lock lock(mutex_);
    asks_[server] |= asks;
}

std::string Kerberos::describe(std::string_view cause) const {
    if (keytab_.empty()) {
        return fmt::format(
            "the cluster is secured by Kerberos, and the user's ticket cache does not serve: {}; "
            "run `kinit`, or set kerberos.keytab",
            cause);
    }
    return fmt::format(
        "cannot log in to Kerberos with the keytab {}: {}; `klist -k` shows its principals, and "
        "`kinit -k -t` tries it",
        keytab_.string(), cause);
}

// The user may have run kinit again, or the ticket may be renewable. Whichever lasts longest is taken.
std::unique_ptr<Tickets> Kerberos::log_in(const std::string& present_cache) const {
    if (!keytab_.empty()) {
        return Tickets::from_keytab(keytab_, principal_);
    }
    if (present_cache.empty()) {
        return Tickets::from_cache("", false);
    }
    std::unique_ptr<Tickets> best;
    std::string trouble;
    for (const auto& [cache, renew] : {std::pair(std::string(), false), std::pair(present_cache, true)}) {
        try {
            auto tickets = Tickets::from_cache(cache, renew);
            best = !best || tickets->end() > best->end() ? std::move(tickets) : std::move(best);
        } catch (const std::runtime_error& error) {
            trouble = error.what();
        }
    }
    if (!best) {
        throw std::runtime_error(trouble);
    }
    return best;
}

std::string Kerberos::header_for(const std::string& host) {
    const std::scoped_lock lock(mutex_);
    // Each wrong login may count towards locking the account.
    if (!first_trouble_.empty() && !tickets_) {
        throw std::runtime_error(first_trouble_);
    }
    try {
        if (!tickets_) {
            tickets_ = log_in("");
            got_at_ = Clock::now();
            renewer_ = std::jthread([this](const std::stop_token& stop) { keep_renewing(stop); });
        }
        const std::string token = tickets_->token_for(host);
        hosts_.insert(host);
        return "Authorization: Negotiate " + to_base64(token);
    } catch (const std::runtime_error& error) {
        first_trouble_ = tickets_
                             ? fmt::format("Kerberos gives no ticket for HTTP/{}: {}", host, error.what())
                             : describe(error.what());
        throw std::runtime_error(first_trouble_);
    }
}

void Kerberos::note_refusal(const std::string& host, std::string_view answer) {
    const std::scoped_lock lock(mutex_);
    first_trouble_ = fmt::format("{} refuses the Kerberos login with {}; its log says why", host, answer);
}

void Kerberos::renew() {
    std::unique_lock lock(mutex_);
    const std::string cache = tickets_->cache_name();
    const std::set<std::string> hosts = hosts_;
    lock.unlock();

    std::unique_ptr<Tickets> fresh = log_in(cache);
    for (const std::string& host : hosts) {
        fresh->token_for(host);
    }

    lock.lock();
    // A ticket's end is known to the second.
    if (fresh->end() < tickets_->end() + 2s) {
        throw std::runtime_error("the ticket is about to end, and cannot be renewed any further");
    }
    tickets_ = std::move(fresh);
    got_at_ = Clock::now();
    renewal_trouble_.clear();
}

// Renewing begins after a third of the tickets' life, which leaves time for a KDC that is away.
void Kerberos::keep_renewing(const std::stop_token& stop) {
    for (Duration pause = 0ms; sleep_for(pause, stop);) {
        std::unique_lock lock(mutex_);
        const Duration life = between(got_at_, tickets_->end());
        pause = std::clamp<Duration>(life / 30, 200ms, 1min);
        if (since(got_at_) < life / 3) {
            continue;
        }
        lock.unlock();
        try {
            renew();
        } catch (const std::runtime_error& error) {
            lock.lock();
            renewal_trouble_ = error.what();
        }
    }
}

void Kerberos::require_login() const {
    const std::scoped_lock lock(mutex_);
    if (!was_healthy_ && !first_trouble_.empty()) {
        throw InputError(first_trouble_);
    }
    // This comes early, so that no task's clients are locked out and the cluster blamed.
    if (tickets_ && between(Clock::now(), tickets_->end()) <
                        std::min<Duration>(between(got_at_, tickets_->end()) / 3, 15min)) {
        throw Unobservable(describe(renewal_trouble_.empty() ? "the KDC does not answer" : renewal_trouble_));
    }
}

void Kerberos::note_healthy() {
    const std::scoped_lock lock(mutex_);
    was_healthy_ = true;
}

}  // namespace failover
