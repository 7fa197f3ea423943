#include <fmt/core.h>

#include <machine-failover/server/conversation.hpp>

namespace failover {
namespace {

// Counted after chunks are joined and compression is undone.
constexpr std::size_t longest_body = 65536;

void respond(httplib::Response& response, const AgentReply& reply) {
    response.status = reply.status;
    response.set_content(to_text(reply.body) + '\n', "application/json");
}

AgentReply body_too_long() {
    return error_reply(413, fmt::format("the body is longer than the limit of {} bytes", longest_body));
}

}  // namespace

Conversation::Conversation(std::function<bool(std::string_view)> is_authorised, RequestHandler handler)
    : is_authorised_(std::move(is_authorised)), handler_(std::move(handler)) {
    set_keep_alive_timeout(60);
    set_keep_alive_max_count(std::numeric_limits<int>::max());
    set_pre_routing_handler(std::bind_front(&Conversation::screen, this));
    const HandlerWithContentReader with_body = std::bind_front(&Conversation::read_body, this);
    Put(".*", with_body);
    Post(".*", with_body);
    set_error_handler(Handler([](const httplib::Request& /*request*/, httplib::Response& response) {
        if (response.body.empty()) {
            respond(response, error_reply(response.status, "the request is malformed or too long"));
        }
    }));
    set_post_routing_handler([this](const httplib::Request& /*request*/, httplib::Response& response) {
        if (!read_whole_ && response.headers.erase("Keep-Alive") > 0) {
            response.set_header("Connection", "close");
        }
    });
}

bool Conversation::exchange(ClientStream& stream) {
    read_whole_ = false;
    bool client_is_done = false;
    const auto prepare = [](httplib::Request& request) {
        request.ranges.clear();
        request.headers.erase("Accept-Encoding");
    };
    // Later releases of cpp-httplib also take the two addresses, which no route here reads.
    const bool answered = [&](auto& server) {
        if constexpr (requires { server.process_request(stream, false, client_is_done, prepare); }) {
            return server.process_request(stream, false, client_is_done, prepare);
        } else {
            return server.process_request(stream, "", 0, "", 0, false, client_is_done, prepare);
        }
    }(*this);
    return stream.flush() && answered && read_whole_ && !client_is_done;
}

Conversation::HandlerResponse Conversation::screen(const httplib::Request& request,
                                                   httplib::Response& response) {
    const auto length = std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10);
    const bool has_body = length > 0 || request.has_header("Transfer-Encoding");
    if (!is_authorised_(request.get_header_value("Authorization"))) {
        response.set_header("WWW-Authenticate", "Bearer");
        respond(response, error_reply(401, "the token is missing or wrong"));
    } else if (length > longest_body) {
        respond(response, body_too_long());
    } else if (request.is_multipart_form_data()) {
        respond(response, error_reply(415, "the body must be JSON"));
    } else if (has_body && (request.method == "PUT" || request.method == "POST")) {
        return HandlerResponse::Unhandled;
    } else {
        read_whole_ = !has_body;
        respond(response, handler_({request.method, request.path}));
    }
    return HandlerResponse::Handled;
}

void Conversation::read_body(const httplib::Request& request, httplib::Response& response,
                             const httplib::ContentReader& reader) {
    std::string body;
    read_whole_ = reader(
        [&](const char* bytes, std::size_t size) { return body.append(bytes, size).size() <= longest_body; });
    if (body.size() > longest_body) {
        respond(response, body_too_long());
    } else if (!read_whole_) {
        respond(response, error_reply(400, "the body is incomplete or badly encoded"));
    } else {
        respond(response, handler_({request.method, request.path, std::move(body)}));
    }
}

}  // namespace failover
