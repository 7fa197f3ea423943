#include <fmt/core.h>

#include <failover/hadoop/session.hpp>

namespace failover {
namespace {

std::string host_in(const std::string& url) {
    const std::string rest = url.substr(url.find("://") + 3);
    return rest.starts_with('[') ? rest.substr(1, rest.find(']') - 1)
                                 : rest.substr(0, rest.find_first_of(":/"));
}

bool asks_for_login(const HttpAnswer& answer) {
    return answer.status == 401 && answer.challenge.starts_with("Negotiate");
}

}  // namespace

HadoopSession::HadoopSession(const Endpoint& server, const ClientOptions& options,
                             std::shared_ptr<Kerberos> kerberos, std::string probe)
    : session_(server, options),
      kerberos_(std::move(kerberos)),
      probe_(std::move(probe)),
      host_(server.host),
      server_(server.authority() + probe_) {}

HadoopSession::HadoopSession(const std::string& url, const ClientOptions& options,
                             std::shared_ptr<Kerberos> kerberos, std::string probe)
    : session_(url, options),
      kerberos_(std::move(kerberos)),
      probe_(std::move(probe)),
      host_(host_in(url)),
      server_(url + probe_) {}

HttpAnswer HadoopSession::send_once(HttpRequest request, Instant deadline) {
    if (logs_in()) {
        try {
            request.headers.push_back(kerberos_->header_for(host_));
        } catch (const std::runtime_error& error) {
            return {.error = error.what()};
        }
    }
    HttpAnswer answer = session_.send(request, deadline);
    // A server that is still starting answers without asking.
    if (answer.status == 200 || asks_for_login(answer)) {
        kerberos_->note(server_, asks_for_login(answer));
    }
    return answer;
}

HttpAnswer HadoopSession::try_login(Instant deadline) {
    const HttpRequest request{.target = probe_, .headers = {"X-XSRF-HEADER: failover"}};
    const bool knew = logs_in();
    HttpAnswer answer = send_once(request, deadline);
    if (!knew && logs_in()) {
        answer = send_once(request, deadline);
    }
    if (logs_in() && (answer.status == 401 ||
                      (answer.status == 403 && answer.body.find("GSSException") != std::string::npos))) {
        kerberos_->note_refusal(host_, fmt::format("HTTP status {}", answer.status));
    }
    return answer;
}

HttpAnswer HadoopSession::send(HttpRequest request, Instant deadline, const std::string& user) {
    if (kerberos_->is_expected() && !kerberos_->asks(server_)) {
        if (const HttpAnswer probed = try_login(deadline); probed.status == 0) {
            return {.error = probed.error};
        }
    }
    request.target += user.empty() || logs_in() ? "" : "&user.name=" + url_encoded(user);
    return send_once(std::move(request), deadline);
}

}  // namespace failover
