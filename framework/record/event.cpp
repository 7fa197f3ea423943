// The one place that knows the names of events and of their fields.
#include <failover/core/headline.hpp>
#include <failover/record/fields.hpp>

namespace failover {

FAILOVER_RECORD(Service, name, nodes, port)

void from_json(const Json& json,
               Finding& record){FAILOVER_FIELDS(FAILOVER_READ_FIELD, verdict, kind, message, witness)}

std::string fill_headline(std::string_view headline, const Counts& counts) {
    std::string text(headline);
    for (const auto& [name, count] : counts) {
        for (std::size_t at = 0; (at = text.find('{' + name, at)) != std::string::npos; ++at) {
            const std::size_t after = at + 1 + name.size();
            const std::size_t end = text.find('}', after);
            if (end == after || (end != std::string::npos && text[after] == ':')) {
                text.replace(at, end + 1 - at,
                             end == after ? std::to_string(count)
                                          : counted(count, text.substr(after + 1, end - after - 1)));
            }
        }
    }
    return text;
}

namespace event {

void to_json(Json& json, const TaskFigures& figures) {
    json = figures.all;
}

void from_json(const Json& json, TaskFigures& figures) {
    figures = TaskFigures(json);
}

void to_json(Json& json, const RunStarted& record) {
    FAILOVER_FIELDS(FAILOVER_WRITE_FIELD, format, version, run, seed, system, cluster, cluster_kind,
                    disposable, lab, nodes, services, client_timeout_ms, labels)
}

// Earlier releases stored only `lab`, from which the kind and its trait follow.
void from_json(const Json& json, RunStarted& record) {
    read_field(json, "lab", record.disposable);
    record.cluster_kind = record.disposable ? "lab" : "hosts";
    FAILOVER_FIELDS(FAILOVER_READ_FIELD, format, version, run, seed, system, cluster, cluster_kind,
                    disposable, lab, nodes, services, client_timeout_ms, labels)
}

void to_json(Json& json, const Coverage& record) {
    json = record.table;
}

void from_json(const Json& json, Coverage& record) {
    record.table = json;
}

FAILOVER_RECORD(RunFinished, interrupted)
FAILOVER_RECORD(TaskPlanned, task, round, rounds, name, actions)
FAILOVER_RECORD(ActionRecord, id, type, service, target, nodes, roles, skipped, proven, contact, evidence,
                hidden_by, began, ended, healed, heal_evidence)
FAILOVER_RECORD(TaskFinished, task, name, verdict, cut_short, set_aside, faults, findings, figures, actions,
                replay_from, earlier_damage)
FAILOVER_RECORD(FaultBegan, task, id, type, nodes, description, service, roles)
FAILOVER_RECORD(FaultApplied, task, id, type, nodes, description, proven, evidence)
FAILOVER_RECORD(FaultEnded, task, id, type, nodes, description, healed, ended, evidence)
FAILOVER_RECORD(MembersSeen, members, unknown)
FAILOVER_RECORD(Waiting, problem)
FAILOVER_RECORD(Recovered, task, converge_ms)
FAILOVER_RECORD(Latency, p50, p99)
FAILOVER_RECORD(LoadSecond, second, began, requests, errors, waiting, throughput, latency_ms)
FAILOVER_RECORD(ServiceUsage, cpu_rate, resident_bytes)
FAILOVER_RECORD(Resources, node, services)
FAILOVER_RECORD(Paused, until, message)
FAILOVER_RECORD(Found, verdict, kind, message, witness, replay_from, earlier_damage)
FAILOVER_RECORD(ToolFigures, figures)
FAILOVER_RECORD(Note, message)
FAILOVER_RECORD(Refused, message)
FAILOVER_RECORD(AgentSeen, node, status, in_force)

namespace {

// In the order of Body's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Body>> kinds{"",
                                                                        "run_started",
                                                                        "run_finished",
                                                                        "task_planned",
                                                                        "task_finished",
                                                                        "fault_began",
                                                                        "fault_applied",
                                                                        "fault_ended",
                                                                        "members",
                                                                        "waiting",
                                                                        "recovered",
                                                                        "load",
                                                                        "resources",
                                                                        "paused",
                                                                        "coverage",
                                                                        "finding",
                                                                        "figures",
                                                                        "note",
                                                                        "refused",
                                                                        "agent"};

template <std::size_t index = 1>
Body parse_from(std::string_view kind, const Json& fields) {
    if constexpr (index == kinds.size()) {
        return {};
    } else if (kind == kinds[index]) {
        return Body(std::in_place_index<index>, fields.get<std::variant_alternative_t<index, Body>>());
    } else {
        return parse_from<index + 1>(kind, fields);
    }
}

}  // namespace

// A plugin's validator may store anything, so a figure that is not a number counts as absent.
TaskFigures::TaskFigures(Json figures) : all(std::move(figures)) {
    const auto number = [this](const char* name) {
        return all.contains(name) && all[name].is_number() ? std::optional(all[name].get<std::int64_t>())
                                                           : std::nullopt;
    };
    acknowledged_writes = number("acknowledged_writes").value_or(0);
    lost_writes = number("lost_writes").value_or(0);
    stale_reads = number("stale_reads").value_or(0);
    longest_outage_ms = number("longest_outage_ms");
    new_leader_ms = number("new_leader_ms");
    converge_ms = number("converge_ms");
    rto_ms = number("rto_ms");
    rpo_ms = number("rpo_ms");
    if (all.contains("failover") && all["failover"].is_boolean()) {
        failover = all["failover"].get<bool>();
    }
    if (const LoadSecond load = all.contains("load") ? all["load"].get<LoadSecond>() : LoadSecond();
        load.requests > 0) {
        load_p99_ms = load.measured_latency().p99;
        load_error_ratio = static_cast<double>(load.errors) / static_cast<double>(load.requests);
    }
    for (const char* const name :
         {"longest_outage_ms", "new_leader_ms", "converge_ms", "lost_span_ms", "rto_ms", "rpo_ms"}) {
        if (const auto time = number(name)) {
            times[name] = *time;
        }
    }
    if (all.contains("headline") && all["headline"].is_string()) {
        headline = all["headline"];
    } else if (number("acknowledged_writes")) {
        headline =
            "{lost_writes} of {acknowledged_writes} acknowledged writes lost, {stale_reads:stale read}";
    } else if (number("numbers")) {
        headline = "{numbers:number} in order";  // as earlier releases left it to their reports
    }
    for (const std::string& name : counts_in_headline(headline)) {
        counts[name] = number(name.c_str()).value_or(0);
    }
}

const Finding* TaskFinished::first(Verdict wanted) const {
    const auto found = std::ranges::find(findings, wanted, &Finding::verdict);
    return found == findings.end() ? nullptr : &*found;
}

std::string TaskFinished::group() const {
    Strings types;
    Strings roles;
    for (const ActionRecord& action : actions) {
        types.push_back(action.type);
        std::ranges::copy_if(action.roles, std::back_inserter(roles), [&](const std::string& role) {
            return !role.empty() && !contains(roles, role);
        });
    }
    std::ranges::sort(roles);
    return (name.empty() ? join(types, " + ") : name) + (roles.empty() ? "" : " (" + join(roles) + ")");
}

Body parse(std::string_view kind, const Json& fields) {
    return parse_from(kind, fields);
}

double format_of(const Json& first_line) {
    return first_line.contains("format") && first_line["format"].is_number()
               ? first_line["format"].get<double>()
               : 0;
}

Json fields_of(const Body& body) {
    return std::visit(
        []<typename Kind>(const Kind& record) {
            Json fields = Json::object();
            if constexpr (!std::is_same_v<Kind, std::monostate>) {
                to_json(fields, record);
            }
            return fields;
        },
        body);
}

void emit(EventSink& sink, const Body& body) {
    sink.emit(kinds.at(body.index()), fields_of(body));
}

}  // namespace event

void from_json(const Json& json, Event& event) {
    event.body = event::parse(json.at("event").get<std::string>(), json);
    read_field(json, "time", event.time);
}

}  // namespace failover
