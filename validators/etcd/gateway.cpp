#include <failover/etcd/gateway.hpp>

namespace failover {
namespace {

// gRPC's codes.
constexpr int invalid_argument = 3;
constexpr int permission_denied = 7;
constexpr int unauthenticated = 16;

std::string describe_foreign(const HttpAnswer& answer) {
    if (answer.status == 404) {
        return "HTTP status 404: etcd's JSON gateway is not on this port. Set enable-grpc-gateway: true in a "
               "--config-file; with --listen-client-http-urls, give the service that port";
    }
    if (answer.body.find("CommonName") != std::string::npos) {
        return "with authentication on, etcd's gateway refuses a client certificate that has a common name";
    }
    return "HTTP status " + std::to_string(answer.status) + ", and not etcd's answer";
}

}  // namespace

bool is_learners_refusal(const std::string& error) {
    return error.ends_with("not supported for learner");
}

std::int64_t number_in(const Json& object, const char* field) {
    return parse_number<std::int64_t>(object.value(field, "0")).value_or(0);
}

std::string end_of_prefix(std::string prefix) {
    ++prefix.back();
    return prefix;
}

EtcdGateway::EtcdGateway(const Endpoint& endpoint, const ClientOptions& options)
    : endpoint_(endpoint), options_(options), session_(endpoint, options) {}

EtcdAnswer EtcdGateway::post(const std::string& method, const Json& request, Instant deadline) {
    const auto send = [&](const std::string& prefix) {
        return session_.post(prefix + method, to_text(request),
                             token_.empty() ? Strings() : Strings{"Authorization: " + token_}, deadline);
    };
    HttpAnswer answer = send(prefix_);
    // etcd 3.3 has the same routes under another prefix. What it did not find, it has not applied.
    if (answer.status == 404 && answer.body.starts_with("404 page not found")) {
        const std::string other = prefix_ == "/v3" ? "/v3beta" : "/v3";
        answer = send(other);
        prefix_ = answer.status == 404 || answer.status == 0 ? prefix_ : other;
    }
    if (answer.status == 0) {
        return {answer.sent ? Outcome::info : Outcome::fail, {}, answer.error};
    }
    Json body = Json::parse(answer.body, nullptr, false);
    // A method that streams wraps its answer, or its error.
    if (body.contains("result") || (body.contains("error") && body["error"].is_object())) {
        body = Json(body.contains("result") ? body["result"] : body["error"]);
        if (body.contains("grpc_code")) {
            body["code"] = body["grpc_code"];
        }
    }
    if (answer.status == 200 &&
        (body.contains("header") || (method.ends_with("/defragment") && body == Json::object()))) {
        return {Outcome::ok, std::move(body)};
    }
    if (!body.contains("code")) {
        return {Outcome::info, {}, describe_foreign(answer)};
    }
    const std::string message = body.value("message", body.value("error", ""));
    const bool denied = body["code"] == permission_denied || body["code"] == unauthenticated;
    // A new login needs a leader, so a token is kept through every error that is not about it.
    if (denied || body["code"] == invalid_argument || message.find("auth") != std::string::npos) {
        token_.clear();
    }
    // Only these say that a request was turned away: even "database space exceeded" is given for a write that
    // was applied.
    const bool refused = denied || is_learners_refusal(message);
    return {.outcome = refused ? Outcome::fail : Outcome::info, .error = message, .answered = true};
}

EtcdAnswer EtcdGateway::call(const std::string& method, const Json& request, Instant deadline) {
    if (!options_.user.empty() && token_.empty()) {
        const EtcdAnswer login =
            post("/auth/authenticate", {{"name", options_.user}, {"password", options_.password}}, deadline);
        if (login.outcome != Outcome::ok) {
            return {Outcome::fail, {}, "cannot log in: " + login.error};
        }
        token_ = login.body.value("token", "");
    }
    return post(method, request, deadline);
}

}  // namespace failover
