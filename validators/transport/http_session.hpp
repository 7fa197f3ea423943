// HTTP requests to one server, over a connection that is kept. A request is sent at most once. Belongs to one
// thread.
#pragma once

#include <failover/transport/handle.hpp>

namespace failover {

struct HttpAnswer {
    bool sent = false;  // false: the server cannot have seen the request
    long status = 0;    // 0: there was no whole answer
    std::string body;
    std::string error;  // why there was none
};

class HttpSession {
public:
    HttpSession(const Endpoint& endpoint, const ClientOptions& options);

    HttpAnswer post(const std::string& path, const std::string& body, const Strings& headers,
                    Instant deadline);

private:
    std::string url_;
    CurlHandle handle_;
};

}  // namespace failover
