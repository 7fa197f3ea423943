// One exchange with a mail or web server, through libcurl. Any thread may make one. Each throws
// std::runtime_error with the cause, and ends within a second of a stop request.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/text.hpp>
#include <failover/base/time.hpp>

namespace failover {

struct Remote {
    std::string url;
    fs::path ca;  // empty: SSL_CERT_FILE, or else the system's authorities
    Duration timeout;
};

struct MailAccount {
    enum class Tls { required, if_offered, none };

    Tls tls = Tls::required;
    std::string user;  // empty: no login
    std::string password;
};

// Throws InputError, which does not repeat the URL, unless it has one of `schemes` and no password.
void check_url(const std::string& url, const Strings& schemes);

// A GET; or with a `json` body, a POST. Any status but 2xx is a failure.
std::string fetch(const Remote& remote, const Strings& headers, const std::string& json,
                  const std::stop_token& stop);

// Succeeds if the server takes the message for any recipient.
void send_mail(const Remote& remote, const MailAccount& account, const std::string& from, const Strings& to,
               std::string_view message, const std::stop_token& stop);

}  // namespace failover
