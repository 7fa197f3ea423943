#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <failover/base/error.hpp>
#include <failover/load/plan/payload.hpp>
#include <failover/load/run/client_bridge.hpp>

namespace failover::load {
namespace {

// Keeps the load away from the keys that validators judge.
constexpr std::string_view key_prefix = "load-";

// Returns false on a stop request.
bool await_input(const Descriptor& socket, const std::stop_token& stop) {
    pollfd watched{.fd = socket.get(), .events = POLLIN};
    while (!stop.stop_requested() && poll(&watched, 1, 50) <= 0) {
    }
    return !stop.stop_requested();
}

Reply perform(Client& client, const std::string& operation, const std::string& key,
              const std::string& value) {
    if (operation == "write") {
        return client.write(key, value);
    }
    if (operation == "read") {
        return client.read(key);
    }
    return operation == "remove" ? client.remove(key) : client.next();
}

class Clients {
public:
    explicit Clients(const ClientFactory& factory) : factory_(factory) {}

    std::string answer(std::string_view line) {
        const Reply reply = ask(split(line, ' '));
        std::string text;
        if (reply.outcome == Outcome::ok) {
            append_bulk_string(text, reply.value.value_or(""));
        } else {
            append_encoded(text += '-', reply.error, Encoding::line);
            text += "\r\n";
        }
        return text;
    }

    // What a client last threw, or nothing.
    const std::string& thrown() const { return thrown_; }

private:
    Reply ask(const Strings& words) {
        if (words.size() != 4 || !is_client_word(words[1]) || !is_client_word(words[2])) {
            return {.error = "a key or value is empty, or holds more than letters, digits and .-_/"};
        }
        try {
            auto& client = by_node_[words[3]];
            if (!client) {
                client = factory_(words[3] == "*" ? "" : words[3]);
            }
            return perform(*client, words[0], std::string(key_prefix) + words[1], words[2]);
        } catch (const std::exception& error) {
            thrown_ = error.what();
            return {.error = thrown_};
        }
    }

    const ClientFactory& factory_;
    std::map<std::string, std::unique_ptr<Client>> by_node_;
    std::string thrown_;
};

}  // namespace

// A call that the engine has timed out keeps its thread for a while, beside the one that replaces it.
ClientBridge::ClientBridge(ClientFactory factory, std::size_t connections)
    : factory_(std::move(factory)),
      most_sessions_(2 * connections),
      listener_(check_errno(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
    sockaddr_un address{.sun_family = AF_UNIX};
    socket_path().string().copy(address.sun_path, sizeof address.sun_path - 1);
    check_errno(bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
    check_errno(listen(listener_.get(), SOMAXCONN), "listen");
    acceptor_ = std::jthread([this](const std::stop_token& stop) { accept_connections(stop); });
}

std::optional<Finding> ClientBridge::trouble() const {
    const std::scoped_lock lock(mutex_);
    return trouble_;
}

void ClientBridge::accept_connections(const std::stop_token& stop) {
    while (await_input(listener_, stop)) {
        Descriptor connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
        sessions_.remove_if([](const Session& session) { return session.done.load(); });
        if (connection && sessions_.size() < most_sessions_) {
            Session& session = sessions_.emplace_back();
            session.thread = std::jthread([this, &session, stop, socket = std::move(connection)] {
                serve(socket, stop);
                session.done = true;
            });
        }
    }
}

void ClientBridge::serve(const Descriptor& connection, const std::stop_token& stop) {
    Clients clients(factory_);
    std::string line;
    std::array<char, 4096> block;
    while (await_input(connection, stop)) {
        const ssize_t size = recv(connection.get(), block.data(), block.size(), 0);
        if (size <= 0) {
            return;
        }
        // The engine sends nothing more until it has its answer.
        if (line.append(block.data(), size).ends_with('\n')) {
            const std::string answer = clients.answer(std::exchange(line, {}));
            if (!clients.thrown().empty()) {
                const std::scoped_lock lock(mutex_);
                trouble_ = trouble_.value_or(
                    Finding{Verdict::error, "harness", "a <client> of the load broke: " + clients.thrown()});
            }
            send(connection.get(), answer.data(), answer.size(), MSG_NOSIGNAL);
        }
    }
}

}  // namespace failover::load
