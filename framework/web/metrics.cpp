#include <fmt/chrono.h>

#include <failover/core/cluster_checker.hpp>
#include <failover/web/metrics.hpp>

namespace failover {
namespace {

struct Sample {
    std::string labels;
    Json value;
};

std::string label(std::string_view name, std::string_view value) {
    std::string escaped;
    for (const char letter : value) {
        if (letter == '\\' || letter == '"' || letter == '\n') {
            escaped += '\\';
        }
        escaped += letter == '\n' ? 'n' : letter;
    }
    return fmt::format("{}=\"{}\"", name, escaped);
}

// A sample that has no number is left out.
std::string family(std::string_view name, std::string_view help, const std::vector<Sample>& samples) {
    std::string text = fmt::format("# HELP failover_{0} {1}\n# TYPE failover_{0} {2}\n", name, help,
                                   name.ends_with("_total") ? "counter" : "gauge");
    for (const auto& [labels, value] : samples) {
        if (value.is_number()) {
            text += fmt::format("failover_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}",
                                to_text(value));
        }
    }
    return text;
}

std::string single(std::string_view name, std::string_view help, const Json& value) {
    return family(name, help, {Sample{"", value}});
}

Json in_seconds(std::optional<double> milliseconds) {
    return milliseconds ? Json(*milliseconds / 1000) : Json();
}

std::string recovery_metrics(const RunResult& result) {
    std::vector<Sample> samples;
    std::vector<Sample> rto;
    std::vector<Sample> rpo;
    for (const auto& [name, group] : result.by_task) {
        if (group.times.contains("rto_ms") && group.times.contains("rpo_ms")) {
            samples.push_back({label("task", name), group.times.at("rto_ms").count});
            rto.push_back({label("task", name), in_seconds(group.times.at("rto_ms").max)});
            rpo.push_back({label("task", name), in_seconds(group.times.at("rpo_ms").max)});
        }
    }
    return family("rto_samples_total", "Tasks whose RTO and RPO were measured.", samples) +
           family("worst_rto_seconds", "The longest RTO among those tasks.", rto) +
           family("worst_rpo_seconds", "The longest RPO among those tasks.", rpo);
}

}  // namespace

void Metrics::add(const Event& event) {
    if (event.as<event::TaskPlanned>() || event.as<event::Recovered>()) {
        problem_.clear();
        recovered_ = event.as<event::Recovered>() != nullptr;
    } else if (const auto* wait = event.as<event::Waiting>()) {
        problem_ = wait->problem;
    } else if (const auto* seen = event.as<event::MembersSeen>()) {
        members_ = seen->members;
    } else if (const auto* began = event.as<event::FaultBegan>()) {
        faults_in_force_.insert(began->id);
    } else if (const auto* ended = event.as<event::FaultEnded>(); ended && ended->healed) {
        faults_in_force_.erase(ended->id);
    } else if (const auto* task = event.as<event::TaskFinished>()) {
        finish_task(*task);
    } else if (const auto* finding = event.as<event::Found>()) {
        add_finding(*finding);
    } else if (const auto* load = event.as<event::LoadSecond>()) {
        last_load_ = *load;
        load_requests_ += load->requests;
        load_errors_ += load->errors;
    }
}

void Metrics::add_finding(const Finding& finding) {
    // A validator may name its failures as it likes, so those that are not about data are the ones listed.
    const std::string& kind = finding.kind;
    const bool about_service =
        kind == "outage" || kind == "rto" || kind == "never-recovered" || kind.starts_with("load-");
    if (finding.verdict == Verdict::fail && !about_service) {
        consistent_ = false;
    }
}

void Metrics::finish_task(const event::TaskFinished& task) {
    ++tasks_[std::string(to_string(task.verdict))];
    last_task_ = task;
    for (const event::ActionRecord& action : task.actions) {
        ++actions_[{action.type, action.succeeded()}];
    }
    for (const Finding& finding : task.findings) {
        add_finding(finding);
    }
    if (!recovered_ && problem_.empty()) {
        problem_ = "not seen to recover from the last task";
    }
}

std::string Metrics::cluster_metrics() const {
    std::vector<Sample> up;
    std::vector<Sample> leader;
    for (const Member& member : members_) {
        const std::string labels = label("node", member.node) + "," + label("service", member.service);
        up.push_back({labels, member.up ? 1 : 0});
        leader.push_back({labels, contains(member.roles, "leader") ? 1 : 0});
    }
    return single("cluster_healthy", "Whether the last health check passed.", problem_.empty() ? 1 : 0) +
           single("data_consistent", "0 once the data has failed a check.", consistent_ ? 1 : 0) +
           single("faults_in_force", "Faults begun and not yet healed.", faults_in_force_.size()) +
           family("member_up", "Whether the service answers on the node.", up) +
           family("member_leader", "Whether the node leads the service.", leader);
}

std::string Metrics::load_metrics() const {
    if (!last_load_) {
        return "";
    }
    const event::Latency latency = last_load_->measured_latency();
    return single("load_requests_total", "Requests of the load, failed ones included.", load_requests_) +
           single("load_errors_total", "Requests of the load that failed.", load_errors_) +
           single("load_latency_p50_seconds", "Median latency in the last second.", in_seconds(latency.p50)) +
           single("load_latency_p99_seconds", "99th percentile of latency in the last second.",
                  in_seconds(latency.p99));
}

std::string Metrics::prometheus(const RunResult& result) const {
    std::vector<Sample> tasks;
    tasks.reserve(tasks_.size());
    for (const auto& [verdict, count] : tasks_) {
        tasks.push_back({label("verdict", verdict), count});
    }
    std::vector<Sample> actions;
    actions.reserve(actions_.size());
    for (const auto& [key, count] : actions_) {
        actions.push_back(
            {label("type", key.first) + "," + label("success", key.second ? "true" : "false"), count});
    }
    return family("tasks_total", "Finished tasks.", tasks) +
           family("actions_total", "Actions of finished tasks; a success was proven and healed.", actions) +
           single("acknowledged_writes_total", "Writes that the cluster acknowledged.",
                  result.acknowledged_writes) +
           single("lost_writes_total", "Acknowledged writes that were lost.", result.lost_writes) +
           single("stale_reads_total", "Reads that missed an acknowledged write.", result.stale_reads) +
           single("last_task_timestamp_seconds", "When the last finished task began.",
                  last_task_.task > 0 ? Json(last_task_.task / 1000) : Json()) +
           single("last_task_outage_seconds", "The longest outage in the last finished task.",
                  in_seconds(last_task_.figures.longest_outage_ms)) +
           single("last_task_rto_seconds", "The RTO of the last finished task.",
                  in_seconds(last_task_.figures.rto_ms)) +
           single("last_task_rpo_seconds", "The RPO of the last finished task.",
                  in_seconds(last_task_.figures.rpo_ms)) +
           recovery_metrics(result) +
           single("last_task_converge_seconds", "From its last heal until the cluster had converged.",
                  in_seconds(last_task_.figures.converge_ms)) +
           cluster_metrics() + load_metrics();
}

Json Metrics::jmx() const {
    Json actions = Json::array();
    for (const event::ActionRecord& action : last_task_.actions) {
        const std::int64_t took = action.ended.value_or(0) - action.began.value_or(0);
        actions.push_back({{"name", action.type}, {"success", action.succeeded()}, {"consumeTime", took}});
    }
    const Json task{{"name", "Failover:service=Campaign,name=LastTask"},
                    {"modelerType", "LastTask"},
                    {"StartTimestamp", last_task_.task},
                    {"StartTime",
                     last_task_.task > 0 ? fmt::format("{:%F %T}", fmt::gmtime(last_task_.task / 1000)) : ""},
                    {"ActionNumber", actions.size()},
                    {"ActionsInfo", actions}};
    const Json status{{"name", "Failover:service=Campaign,name=Status"},
                      {"modelerType", "Status"},
                      {"ClusterHealthy", problem_.empty() ? 1 : 0},
                      {"DataConsistent", consistent_ ? 1 : 0}};
    return {{"beans", {task, status}}};
}

}  // namespace failover
