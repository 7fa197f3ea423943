#include <failover/core/client.hpp>

namespace failover {
namespace {

[[noreturn]] Reply not_offered(const std::string& operation) {
    throw std::logic_error("this system's client does not offer " + operation);
}

fs::path readable_file(const Settings& settings, std::string_view key) {
    fs::path file = settings.path(key);
    if (!file.empty() && !fs::is_regular_file(file)) {
        settings.reject(key, file.string() + " is not a file");
    }
    return file;
}

}  // namespace

Reply Client::invoke(const Request& request) {
    const std::unique_ptr<bool, void (*)(bool*)> reset(&(dispatching_ = true),
                                                       [](bool* flag) { *flag = false; });
    const auto& [f, key, value] = request;
    return f == "read"     ? read(key)
           : f == "write"  ? write(key, value)
           : f == "delete" ? remove(key)
           : f == "cas"    ? cas(key, value.at(0), value.at(1))
           : f == "append" ? append(key, value)
           : f == "add"    ? add(key, value)
           : f == "next"   ? next()
                           : not_offered(f);
}

Reply Client::forward(const Request& request) {
    Reply reply = dispatching_ ? not_offered(request.f) : invoke(request);
    if (const Json& result = reply.result; !result.is_null()) {
        reply.value = result.is_string()  ? result.get<std::string>()
                      : result.is_array() ? join(result, ",")
                                          : to_text(result);
    }
    return reply;
}

Reply Client::write(const std::string& key, const std::string& value) {
    return forward({"write", key, value});
}

Reply Client::read(const std::string& key) {
    return forward({"read", key});
}

Reply Client::remove(const std::string& key) {
    return forward({"delete", key});
}

Reply Client::cas(const std::string& key, const std::string& expected, const std::string& value) {
    return forward({"cas", key, Json::array({expected, value})});
}

Reply Client::append(const std::string& key, const std::string& suffix) {
    return forward({"append", key, suffix});
}

Reply Client::add(const std::string& key, const std::string& element) {
    return forward({"add", key, element});
}

Reply Client::next() {
    return forward({"next"});
}

Snapshot Client::read_back(const Strings& keys) {
    return Client::read_copy(keys, "").snapshot;
}

void Client::discard(const Strings& keys) {
    for (const std::string& key : keys) {
        // A delete fails for an absent key too. A read tells that from a system that does not answer.
        const Outcome outcome = remove(key).outcome;
        if (outcome == Outcome::info || (outcome == Outcome::fail && read(key).outcome != Outcome::ok)) {
            return;
        }
    }
}

Reply Client::mark() {
    return {.outcome = Outcome::ok};
}

Copy Client::read_copy(const Strings& keys, const std::string& /*mark*/) {
    std::map<std::string, std::string> values;
    for (const std::string& key : keys) {
        Reply reply = read(key);
        if (reply.outcome != Outcome::ok) {
            return {.snapshot = {.error = reply.error}, .refused = reply.outcome == Outcome::fail};
        }
        if (reply.value) {
            values[key] = std::move(*reply.value);
        }
    }
    return {.snapshot = {.values = std::move(values)}};
}

Fingerprints Client::fingerprints(const std::string& /*mark*/, Instant /*deadline*/) {
    return {};
}

Declarations ClientOptions::declarations() {
    return {
        {.name = "client.timeout",
         .type = SettingType::duration,
         .fallback = "500ms",
         .help = "How long a client waits for one operation.",
         .min = 1},
        {.name = "client.user", .help = "The user that clients log in as."},
        {.name = "client.password.file",
         .type = SettingType::secret_path,
         .help = "A file that holds the clients' password."},
        {.name = "client.password",
         .type = SettingType::secret,
         .help = "The clients' password, written as ${env.NAME}."},
        {.name = "client.tls",
         .type = SettingType::boolean,
         .fallback = "false",
         .help = "Whether clients use TLS. Any other client.tls key turns it on."},
        {.name = "client.tls.ca",
         .type = SettingType::path,
         .help = "The authority that signed the servers' certificates, if the system does not trust it."},
        {.name = "client.tls.cert", .type = SettingType::path, .help = "The clients' certificate."},
        {.name = "client.tls.key",
         .type = SettingType::secret_path,
         .help = "The private key of client.tls.cert."},
    };
}

ClientOptions ClientOptions::from(const Settings& settings) {
    return {
        .timeout = settings.duration("client.timeout"),
        .user = settings.text("client.user"),
        .password = settings.given("client.password.file")
                        ? read_secret(settings.path("client.password.file"))
                        : settings.text("client.password"),
        .tls = settings.flag("client.tls") || !settings.given_under("client.tls.").empty(),
        .ca = readable_file(settings, "client.tls.ca"),
        .cert = readable_file(settings, "client.tls.cert"),
        .key = readable_file(settings, "client.tls.key"),
    };
}

}  // namespace failover
