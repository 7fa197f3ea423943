// HTTP to one of Hadoop's servers, with a Kerberos login where the server asks for one. The login travels
// with the request, so it is no request of its own and nothing is sent twice. Belongs to one thread.
#pragma once

#include <failover/hadoop/kerberos.hpp>
#include <failover/transport/http_session.hpp>

namespace failover {

class HadoopSession {
public:
    // `probe` is a path that may be read at any time, and needs a login if any request does.
    HadoopSession(const Endpoint& server, const ClientOptions& options, std::shared_ptr<Kerberos> kerberos,
                  std::string probe);
    // `url` has a scheme and no final slash.
    HadoopSession(const std::string& url, const ClientOptions& options, std::shared_ptr<Kerberos> kerberos,
                  std::string probe);

    // Whether requests carry a login.
    bool logs_in() const { return kerberos_->asks(server_).value_or(false); }
    // For a checker: reads `probe`, to learn whether the server asks for a login and takes it.
    HttpAnswer try_login(Instant deadline);
    // An answer of status 0 that was not `sent` says why there is no login.
    // A `user` is named in the query, unless a login names one.
    HttpAnswer send(HttpRequest request, Instant deadline, const std::string& user = {});
    // To the URL that a redirect gave, which holds a token of its own.
    HttpAnswer follow(const HttpRequest& request, Instant deadline) {
        return session_.send(request, deadline);
    }

private:
    HttpAnswer send_once(HttpRequest request, Instant deadline);

    HttpSession session_;
    std::shared_ptr<Kerberos> kerberos_;
    std::string probe_;
    std::string host_;
    std::string server_;  // one port may serve some paths without a login, so this includes `probe`
};

}  // namespace failover
