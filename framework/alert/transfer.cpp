#include <array>

#include <curl/curl.h>
#include <fmt/core.h>

#include <failover/alert/transfer.hpp>
#include <failover/base/error.hpp>

namespace failover {
namespace {

constexpr std::size_t largest_reply = std::size_t{128} << 20;

class Transfer {
public:
    Transfer(const Remote& remote, std::stop_token stop)
        : stop_(std::move(stop)), deadline_(Clock::now() + remote.timeout) {
        set(CURLOPT_URL, remote.url.c_str());
        set(CURLOPT_NOSIGNAL, 1L);
        // Or a name server that hangs would be waited for past the time-out.
        set(CURLOPT_QUICK_EXIT, 1L);
        set(CURLOPT_TIMEOUT_MS, static_cast<long>(remote.timeout.count()));
        // libcurl waits two minutes for the answer to SMTP's QUIT, whatever the time-out. This moves that
        // wait from its clean-up to where progress() can end it.
        set(CURLOPT_FORBID_REUSE, 1L);
        set(CURLOPT_ERRORBUFFER, error_.data());
        set(CURLOPT_WRITEFUNCTION, receive);
        set(CURLOPT_WRITEDATA, this);
        set(CURLOPT_XFERINFOFUNCTION, progress);
        set(CURLOPT_XFERINFODATA, this);
        set(CURLOPT_NOPROGRESS, 0L);
        if (const char* const ca = remote.ca.empty() ? std::getenv("SSL_CERT_FILE") : remote.ca.c_str()) {
            set(CURLOPT_CAINFO, ca);
        }
    }

    template <typename Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(handle_.get(), option, value);
    }

    // A transfer has one list: its headers or its recipients.
    void set_list(CURLoption option, const Strings& lines) {
        for (const std::string& line : lines) {
            list_.reset(curl_slist_append(list_.release(), line.c_str()));
        }
        set(option, list_.get());
    }

    // Returns the server's last status.
    long perform() {
        if (const CURLcode code = curl_easy_perform(handle_.get()); code != CURLE_OK) {
            const bool late = code == CURLE_ABORTED_BY_CALLBACK;
            throw std::runtime_error(stop_.stop_requested() ? "no time was left"
                                     : late                 ? "timed out"
                                     : error_[0] != 0       ? error_.data()
                                                            : curl_easy_strerror(code));
        }
        long status = 0;
        curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
        return status;
    }

    std::string reply;

private:
    static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, Transfer* transfer) {
        return transfer->reply.append(bytes, count).size() <= largest_reply ? count : 0;
    }

    static int progress(Transfer* transfer, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
        return transfer->stop_.stop_requested() || Clock::now() > transfer->deadline_ ? 1 : 0;
    }

    std::stop_token stop_;
    Instant deadline_;
    std::array<char, CURL_ERROR_SIZE> error_{};
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> list_{nullptr, curl_slist_free_all};
    std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
};

std::size_t upload_some(char* buffer, std::size_t /*one*/, std::size_t room, std::string_view* rest) {
    const std::size_t count = rest->copy(buffer, room);
    rest->remove_prefix(count);
    return count;
}

}  // namespace

void check_url(const std::string& url, const Strings& schemes) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> parts(curl_url(), curl_url_cleanup);
    const CURLUcode code = curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), CURLU_DISALLOW_USER);
    if (code == CURLUE_USER_NOT_ALLOWED) {
        throw InputError("a URL must not hold a user or a password, which have keys of their own");
    }
    if (code != CURLUE_OK || !contains(schemes, lower(url.substr(0, url.find("://"))))) {
        throw InputError(fmt::format("this is not a URL that begins with {}://", join(schemes, ":// or ")));
    }
}

std::string fetch(const Remote& remote, const Strings& headers, const std::string& json,
                  const std::stop_token& stop) {
    Transfer transfer(remote, stop);
    Strings all_headers = headers;
    if (!json.empty()) {
        all_headers.emplace_back("Content-Type: application/json");
        transfer.set(CURLOPT_POSTFIELDS, json.c_str());
    }
    transfer.set_list(CURLOPT_HTTPHEADER, all_headers);
    transfer.set(CURLOPT_USERAGENT, "failover/" FAILOVER_VERSION);
    if (const long status = transfer.perform(); status / 100 != 2) {
        throw std::runtime_error(fmt::format("the server answered with status {}", status));
    }
    return std::move(transfer.reply);
}

void send_mail(const Remote& remote, const MailAccount& account, const std::string& from, const Strings& to,
               std::string_view message, const std::stop_token& stop) {
    Transfer transfer(remote, stop);
    const long tls = account.tls == MailAccount::Tls::required     ? CURLUSESSL_ALL
                     : account.tls == MailAccount::Tls::if_offered ? CURLUSESSL_TRY
                                                                   : CURLUSESSL_NONE;
    transfer.set(CURLOPT_USE_SSL, tls);
    // Where plain text would do, any certificate does. Debian's exim4 offers one that it has signed itself.
    if (account.tls == MailAccount::Tls::if_offered && remote.ca.empty() &&
        lower(remote.url).starts_with("smtp:")) {
        transfer.set(CURLOPT_SSL_VERIFYPEER, 0L);
        transfer.set(CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (!account.user.empty()) {
        transfer.set(CURLOPT_USERNAME, account.user.c_str());
        transfer.set(CURLOPT_PASSWORD, account.password.c_str());
    }
    transfer.set(CURLOPT_MAIL_FROM, from.c_str());
    transfer.set_list(CURLOPT_MAIL_RCPT, to);
    transfer.set(CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);
    transfer.set(CURLOPT_UPLOAD, 1L);
    transfer.set(CURLOPT_READFUNCTION, upload_some);
    transfer.set(CURLOPT_READDATA, &message);
    transfer.perform();
}

}  // namespace failover
