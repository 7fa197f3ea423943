#include "gateway.hpp"

#include <array>

#include <fmt/core.h>
#include <sys/socket.h>

#include <failover/base/error.hpp>

namespace failover::zoo {
namespace {

constexpr int client_port = 2379;

void respond(const Descriptor& socket, int status, std::string_view body) {
    const std::string text =
        fmt::format("HTTP/1.1 {} -\r\nContent-Length: {}\r\n\r\n{}", status, body.size(), body);
    send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

// Each value of the field `name`, after a space. They are base64, so none holds a quote or a space.
std::string values_of(std::string_view body, std::string_view name) {
    const std::string opening = fmt::format("\"{}\":\"", name);
    std::string values;
    for (std::size_t at = 0; (at = body.find(opening, at)) != std::string_view::npos;) {
        at += opening.size();
        values += ' ';
        values += body.substr(at, body.find('"', at) - at);
    }
    return values;
}

std::string status_of(const Replica& replica) {
    return fmt::format(R"({{"header":{{"member_id":"{}"}},"leader":"{}","raftTerm":"{}","errors":[{}]}})",
                       replica.self() + 1, replica.leader() + 1, replica.term(),
                       replica.corrupt() ? R"("CORRUPT")" : "");
}

std::string range_of(const std::string& value) {
    return value == "-" ? R"({"header":{}})"
                        : fmt::format(R"({{"header":{{}},"kvs":[{{"value":"{}"}}]}})", value);
}

bool is_whole_request(const std::string& text) {
    constexpr std::string_view label = "Content-Length: ";
    const std::size_t head = text.find("\r\n\r\n");
    const std::size_t length = text.find(label);
    return head != std::string::npos && length < head &&
           text.size() - head - 4 >= std::strtoul(text.c_str() + length + label.size(), nullptr, 10);
}

}  // namespace

Gateway::Gateway() : listener_(bound_socket(SOCK_STREAM, client_port)) {
    check_errno(listen(listener_.get(), SOMAXCONN), "listen");
}

void Gateway::wait(int other, Duration timeout) {
    std::vector<pollfd> watched{{other, POLLIN}, {listener_.get(), POLLIN}};
    for (const Connection& connection : connections_) {
        watched.push_back({connection.socket.get(), POLLIN});
    }
    poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
    knocked_ = watched[1].revents != 0;
    std::size_t next = 2;
    for (Connection& connection : connections_) {
        connection.readable = watched[next++].revents != 0;
    }
}

void Gateway::serve(Replica& replica) {
    static std::array<char, 1 << 14> buffer;
    if (Descriptor socket(knocked_ ? accept(listener_.get(), nullptr, nullptr) : -1); socket) {
        connections_.push_back({std::move(socket)});
    }
    for (Connection& connection : connections_) {
        if (!connection.readable) {
            continue;
        }
        const ssize_t size = recv(connection.socket.get(), buffer.data(), buffer.size(), 0);
        if (size <= 0) {
            connection.socket.close();
        } else if (is_whole_request(connection.received.append(buffer.data(), size))) {
            handle(connection, replica);
        }
    }
    connections_.remove_if([](const Connection& connection) { return !connection.socket; });
}

void Gateway::handle(Connection& connection, Replica& replica) {
    const std::string request = std::exchange(connection.received, "");
    if (request.starts_with("POST /v3/maintenance/status ")) {
        respond(connection.socket, 200, status_of(replica));
        return;
    }
    // The store has no ranges, and no compare-and-set. Code 7 tells the client that nothing happened.
    if (request.find("\"range_end\"") != std::string::npos ||
        request.find("\"compare\"") != std::string::npos) {
        respond(connection.socket, 403, R"({"code":7,"message":"not offered"})");
        return;
    }
    const bool deletes = request.starts_with("POST /v3/kv/deleterange ") ||
                         request.find("request_delete_range") != std::string::npos;
    const std::string verb = request.starts_with("POST /v3/kv/put ") ? "put" : deletes ? "delete" : "get";
    connection.transaction = request.starts_with("POST /v3/kv/txn ");
    connection.request = ++last_request_;
    replica.submit(connection.request, verb + values_of(request, "key") + values_of(request, "value"));
}

void Gateway::answer(std::uint64_t request, const std::optional<std::string>& result) {
    const auto connection = std::ranges::find(connections_, request, &Connection::request);
    if (connection == connections_.end()) {
        return;
    }
    Strings values = split(result.value_or(""), ' ');
    if (!result) {
        respond(connection->socket, 503, R"({"code":14,"message":"no leader"})");
    } else if (values.size() == 2 && values[0] == "deleted") {
        respond(connection->socket, 200, fmt::format(R"({{"header":{{}},"deleted":"{}"}})", values[1]));
    } else if (connection->transaction) {
        for (std::string& value : values) {
            value = fmt::format(R"({{"response_range":{}}})", range_of(value));
        }
        respond(connection->socket, 200, fmt::format(R"({{"header":{{}},"responses":[{}]}})", join(values)));
    } else {
        respond(connection->socket, 200, range_of(values.empty() ? "-" : values.front()));
    }
}

}  // namespace failover::zoo
