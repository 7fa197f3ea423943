#include <fmt/core.h>

#include <failover/base/json.hpp>
#include <failover/hdfs/webhdfs.hpp>

namespace failover {
namespace {

// Only a NameNode's refusal is certain. A DataNode runs a client of its own, which retries.
HdfsAnswer classify_hdfs(const HttpAnswer& answer, bool from_namenode) {
    if (answer.status == 200 || answer.status == 201) {
        return {Outcome::ok, answer.body};
    }
    if (answer.status == 0) {
        return {.outcome = answer.sent ? Outcome::info : Outcome::fail,
                .error = (from_namenode ? "" : "DataNode: ") + answer.error,
                .not_active = from_namenode};
    }
    if (answer.status == 401 && from_namenode) {
        return {.outcome = Outcome::fail, .error = "HTTP status 401"};
    }
    const Json body = Json::parse(answer.body, nullptr, false);
    const Json remote = body.contains("RemoteException") ? body["RemoteException"] : Json();
    if (!remote.contains("exception") || !remote["exception"].is_string()) {
        return {.error = fmt::format("HTTP status {}, and not WebHDFS's answer", answer.status)};
    }
    const std::string exception = remote["exception"];
    if (!from_namenode) {
        return {.error = "DataNode: " + exception};
    }
    const bool not_active = contains(
        Strings{"StandbyException", "RetriableException", "ObserverRetryOnActiveException"}, exception);
    const bool refused = not_active || contains(Strings{"SafeModeException", "AccessControlException",
                                                        "SecurityException", "FileNotFoundException"},
                                                exception);
    const bool no_replica = answer.body.find("No active nodes contain this block") != std::string::npos;
    return {.outcome = refused ? Outcome::fail : Outcome::info,
            .exception = exception,
            .error = no_replica ? "no DataNode holds the block" : exception,
            .no_replica = no_replica,
            .not_active = not_active};
}

}  // namespace

WebHdfs::WebHdfs(const Endpoint& namenode, const ClientOptions& options, std::shared_ptr<Kerberos> kerberos)
    : node_(namenode.node),
      user_(options.user),
      session_(namenode, options, std::move(kerberos), "/webhdfs/v1/?op=GETHOMEDIRECTORY") {}

HdfsAnswer WebHdfs::call(const std::string& method, const std::string& path, const std::string& query,
                         Instant deadline, const std::string& data) {
    const Strings headers{"Content-Type: application/octet-stream", "Expect:", "X-XSRF-HEADER: failover"};
    const HttpAnswer first = session_.send(
        {method, fmt::format("/webhdfs/v1{}?op={}", path, query), "", headers}, deadline, user_);
    if (first.status != 307 || first.location.empty()) {
        return classify_hdfs(first, true);
    }
    return classify_hdfs(session_.follow({method, first.location, data, headers}, deadline), false);
}

}  // namespace failover
