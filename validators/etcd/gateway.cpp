#include <failover/etcd/gateway.hpp>

namespace failover {
namespace {

// gRPC's codes. Only these two say that a request was turned away: even "database space exceeded" is given
// for a write that was applied.
constexpr int permission_denied = 7;
constexpr int unauthenticated = 16;

}  // namespace

EtcdGateway::EtcdGateway(const Endpoint& endpoint, const ClientOptions& options)
    : endpoint_(endpoint), options_(options), session_(endpoint, options) {}

EtcdAnswer EtcdGateway::post(const std::string& method, const Json& request, Instant deadline) {
    const HttpAnswer answer =
        session_.post("/v3" + method, to_text(request),
                      token_.empty() ? Strings() : Strings{"Authorization: " + token_}, deadline);
    if (answer.status == 0) {
        return {answer.sent ? Outcome::info : Outcome::fail, {}, answer.error};
    }
    Json body = Json::parse(answer.body, nullptr, false);
    if (answer.status == 200 && body.contains("header")) {
        return {Outcome::ok, std::move(body)};
    }
    if (!body.contains("code")) {
        return {
            Outcome::info, {}, "HTTP status " + std::to_string(answer.status) + ", and not etcd's answer"};
    }
    // A token dies with the member that gave it out, and with any change to the users.
    token_.clear();
    const bool refused = body["code"] == permission_denied || body["code"] == unauthenticated;
    return {refused ? Outcome::fail : Outcome::info, {}, body.value("message", "")};
}

EtcdAnswer EtcdGateway::call(const std::string& method, const Json& request) {
    const Instant deadline = Clock::now() + options_.timeout;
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
