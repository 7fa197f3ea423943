#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/parallel.hpp>
#include <failover/hadoop/daemons.hpp>
#include <failover/hadoop/installation.hpp>

namespace failover {

std::string Bean::text(const std::string& name) const {
    const Json value = attributes.value(name, Json());
    return value.is_string() ? value.get<std::string>() : "";
}

std::int64_t Bean::number(const std::string& name) const {
    const Json value = attributes.value(name, Json());
    return value.is_number() ? value.get<std::int64_t>() : 0;
}

Bean parse_bean(std::string page) {
    // Hadoop writes these bare, which JSON does not allow.
    for (const std::string_view word : {": NaN", ": Infinity", ": -Infinity"}) {
        for (std::size_t at = 0; (at = page.find(word, at)) != std::string::npos;) {
            page.replace(at, word.size(), ": null");
        }
    }
    const Json parsed = Json::parse(page, nullptr, false);
    if (!parsed.contains("beans") || !parsed["beans"].is_array()) {
        return {.error = "its /jmx page is not Hadoop's"};
    }
    if (parsed["beans"].empty() || !parsed["beans"][0].is_object()) {
        return {.error = "it is still starting"};
    }
    return {.attributes = parsed["beans"][0]};
}

Daemon::Daemon(const Endpoint& endpoint, const ClientOptions& options)
    : node_(endpoint.node), options_(options), session_(endpoint, options) {}

Bean Daemon::ask(const std::string& name) {
    const std::string target =
        fmt::format("/jmx?{}={}{}", name.find("::") == std::string::npos ? "qry" : "get", url_encoded(name),
                    options_.user.empty() ? "" : "&user.name=" + url_encoded(options_.user));
    const HttpAnswer answer = session_.send({.target = target}, Clock::now() + options_.timeout);
    Bean bean = answer.status == 200 ? parse_bean(answer.body)
                : answer.status == 0 ? Bean{.error = answer.error}
                                     : Bean{.error = fmt::format("HTTP status {}", answer.status)};
    bean.node = node_;
    bean.login_wanted = answer.challenge.starts_with("Negotiate") ||
                        bean.attributes.value("SecurityEnabled", Json()) == Json(true);
    return bean;
}

Daemons::Daemons(std::string service, const std::vector<Endpoint>& endpoints, const ClientOptions& options)
    : service_(std::move(service)) {
    for (const Endpoint& endpoint : endpoints) {
        daemons_.emplace_back(endpoint, options);
    }
}

std::vector<Bean> Daemons::ask(const std::string& name) {
    return map_in_parallel(daemons_, [&](Daemon& daemon) { return daemon.ask(name); });
}

void Daemons::add_members(Members& members) {
    for (const Bean& bean : ask("java.lang:type=Runtime::Uptime")) {
        members.push_back({service_, bean.node, bean.up()});
    }
}

std::string Daemons::first_silence(const std::vector<Bean>& beans) const {
    for (const Bean& bean : beans) {
        if (bean.login_wanted) {
            throw InputError(fmt::format("{} on {} says that {}", service_, bean.node, kerberos_refusal));
        }
    }
    const auto silent = std::ranges::find_if_not(beans, &Bean::up);
    return silent == beans.end()
               ? ""
               : fmt::format("{} on {} does not answer: {}", service_, silent->node, silent->error);
}

std::size_t latest_active(const std::vector<Bean>& beans, bool (*claims)(const Bean&),
                          const std::string& since) {
    std::size_t latest = beans.size();
    for (std::size_t index = 0; index < beans.size(); ++index) {
        if (claims(beans[index]) &&
            (latest == beans.size() || beans[index].number(since) > beans[latest].number(since))) {
            latest = index;
        }
    }
    return latest;
}

void LookPacer::await_turn() {
    sleep_until(next_);
    next_ = Clock::now() + 400ms;
}

}  // namespace failover
