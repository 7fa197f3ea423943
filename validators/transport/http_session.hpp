// HTTP requests to one server, over a connection that is kept. A request is sent at most once. Belongs to one
// thread.
#pragma once

#include <failover/transport/handle.hpp>

namespace failover {

struct HttpAnswer {
    bool sent = false;  // false: the server cannot have seen the request
    long status = 0;    // 0: there was no whole answer
    std::string body;
    std::string error;      // why there was none
    std::string location;   // where a redirect points
    std::string challenge;  // the login that a 401 asks for
};

struct HttpRequest {
    std::string method = "GET";
    std::string target;  // a path on the session's server, or the whole URL that a redirect gave
    std::string body;
    Strings headers;
};

class HttpSession {
public:
    HttpSession(const Endpoint& endpoint, const ClientOptions& options);
    // `url` has a scheme and no final slash.
    HttpSession(std::string url, const ClientOptions& options);

    HttpAnswer send(const HttpRequest& request, Instant deadline);

    HttpAnswer post(const std::string& path, const std::string& body, const Strings& headers,
                    Instant deadline);

private:
    std::function<std::string()> url_;  // as of now, since the server may move
    CurlHandle handle_;
};

// `text` as one segment of a path, or one value of a query.
std::string url_encoded(std::string_view text);

}  // namespace failover
