#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <failover/hadoop/daemons.hpp>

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

Daemon::Daemon(const Endpoint& endpoint, const ClientOptions& options,
               const std::shared_ptr<Kerberos>& kerberos)
    : node_(endpoint.node),
      options_(options),
      session_(endpoint, options, kerberos, "/jmx?get=java.lang:type=Runtime::Uptime") {}

Bean Daemon::ask(const std::string& name) {
    const Instant deadline = Clock::now() + options_.timeout;
    const HttpRequest request{.target = fmt::format("/jmx?{}={}",
                                                    name.find("::") == std::string::npos ? "qry" : "get",
                                                    url_encoded(name))};
    HttpAnswer answer = session_.send(request, deadline, options_.user);
    if (session_.logs_in() && (answer.status == 401 || answer.status == 403) &&
        session_.try_login(deadline).status == 200) {
        answer = session_.send(request, deadline);
    }
    Bean bean = answer.status == 200 ? parse_bean(answer.body)
                : answer.status == 0 ? Bean{.error = answer.error}
                                     : Bean{.error = fmt::format("HTTP status {}", answer.status)};
    bean.node = node_;
    return bean;
}

Daemons::Daemons(std::string service, const std::vector<Endpoint>& endpoints, const ClientOptions& options,
                 const std::shared_ptr<Kerberos>& kerberos)
    : service_(std::move(service)) {
    for (const Endpoint& endpoint : endpoints) {
        daemons_.emplace_back(endpoint, options, kerberos);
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
