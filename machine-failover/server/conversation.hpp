// The requests of one connection, parsed by httplib. It belongs to one thread.
#pragma once

#include <machine-failover/server/client_stream.hpp>
#include <machine-failover/server/server.hpp>

namespace failover {

class Conversation : private httplib::Server {
public:
    // `is_authorised` gets the Authorization header, before any of the body is read.
    Conversation(std::function<bool(std::string_view)> is_authorised, RequestHandler handler);

    // Reads one request and answers it. Returns whether the connection can carry another.
    bool exchange(ClientStream& stream);

private:
    HandlerResponse screen(const httplib::Request& request, httplib::Response& response);
    void read_body(const httplib::Request& request, httplib::Response& response,
                   const httplib::ContentReader& reader);

    std::function<bool(std::string_view)> is_authorised_;
    RequestHandler handler_;
    bool read_whole_ = false;
};

}  // namespace failover
