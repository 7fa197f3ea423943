#include <cmath>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/load/plan/attributes.hpp>
#include <failover/load/plan/read_sampler.hpp>

namespace failover::load {
namespace {

const Strings sampler_elements{"http", "tcp", "redis", "client"};
// For samplers, and again for all other children together.
constexpr std::size_t most_children = 100;

std::vector<const Element*> children_among(const Element& load, const Strings& names) {
    std::vector<const Element*> found;
    for (const Element& child : load.children) {
        if (contains(names, child.name)) {
            found.push_back(&child);
        }
    }
    if (found.size() > most_children) {
        load.origin.reject(
            fmt::format("more of <{}> than the limit of {}", join(names, ">, <"), most_children));
    }
    return found;
}

Stage read_stage(const Settings& given, double level) {
    if (given.duration("ramp") > given.duration("duration") && given.given("duration")) {
        given.reject("ramp", "is longer than the duration");
    }
    return {std::max(given.duration("duration"), given.duration("ramp")), given.duration("ramp"), level};
}

void read_stages(const Config& config, const Element& load, const Settings& given, Plan& plan) {
    const auto stages = children_among(load, {"stage"});
    if (stages.empty()) {
        plan.paced = given.given("rate");
        plan.stages = {read_stage(given, given.number(plan.paced ? "rate" : "connections"))};
        plan.duration = plan.stages[0].duration;
        return;
    }
    plan.paced = stages[0]->attributes.contains("rate");
    const char* const level = plan.paced ? "rate" : "connections";
    for (const char* const key : {level, "rate", "duration", "ramp"}) {
        if (given.given(key)) {
            given.reject(key, "a <load> with stages takes this from them");
        }
    }
    for (const Element* const element : stages) {
        const Settings stage = config.attributes(*element, stage_attributes());
        if (!stage.given(level) || (stage.given("rate") && stage.given("connections"))) {
            element->origin.reject("either every <stage> gives a rate, or every one gives connections");
        }
        plan.stages.push_back(read_stage(stage, stage.number(level)));
        plan.duration += stage.duration("duration");
    }
    const double highest = std::ranges::max(plan.stages, {}, &Stage::level).level;
    if (highest == 0) {
        load.origin.reject("no <stage> sends anything");
    }
    if (!plan.paced) {
        plan.connections = std::lround(highest);
    }
}

void read_samplers(const Config& config, const Element& load, const Settings& given, Plan& plan) {
    const VariableTable variables(config, load);
    plan.variables = variables.variables();
    for (const Element* const element : children_among(load, sampler_elements)) {
        Sampler sampler = read_sampler(config, *element, given, variables);
        if (find_named(plan.samplers, sampler.name) != nullptr) {
            element->origin.reject(
                fmt::format("two samplers are called '{}'; give each a name", sampler.name));
        }
        if (plan.in_sequence && element->attributes.contains("weight")) {
            element->origin.reject("weight has no meaning with order=\"sequence\"");
        }
        if (element->name == "client" && !plan.workers.empty()) {
            element->origin.reject("a <client> runs on the controller, so it cannot be given to a <worker>");
        }
        if (sampler.weight > 0) {
            plan.samplers.push_back(std::move(sampler));
        }
    }
    if (plan.samplers.empty()) {
        load.origin.reject("<load> needs an <http>, <tcp>, <redis> or <client>, with a weight above 0");
    }
}

Worker read_worker(const Config& config, const Element& element, std::size_t number) {
    const Settings given = config.attributes(element, worker_attributes());
    if (std::ranges::count_if(Strings{"node", "ssh", "salt", "command"},
                              [&](const std::string& key) { return given.given(key); }) != 1) {
        element.origin.reject("a <worker> needs exactly one of node, ssh, salt and command");
    }
    for (const char* const key : {"address", "port"}) {
        if (given.given(key) && !given.given("salt")) {
            given.reject(key, "is only for a <worker> that Salt starts");
        }
    }
    const std::string host = given.text("node") + given.text("ssh") + given.text("salt");
    return {.name = given.given("name") ? given.text("name") : (host.empty() ? std::to_string(number) : host),
            .node = given.text("node"),
            .ssh = given.text("ssh"),
            .salt = given.text("salt"),
            .command = given.text("command"),
            .address = given.given("address") ? given.text("address") : given.text("salt"),
            .port = static_cast<int>(given.integer("port")),
            .program = given.text("program"),
            .sample_log = given.text("jtl")};
}

}  // namespace

const Element& load_element(const Config& config) {
    const Element* found = nullptr;
    for (const Element& element : config.elements()) {
        if (element.name == "load" && std::exchange(found, &element) != nullptr) {
            element.origin.reject("a second <load>; put every sampler in the first");
        }
    }
    if (found == nullptr) {
        throw InputError(fmt::format("{} has no <load>", config.file().string()));
    }
    return *found;
}

Plan read_plan(const Config& config, const Element& load) {
    load.allow_children({"http", "tcp", "redis", "client", "stage", "counter", "random", "csv", "worker"});
    for (const Element* const child : children_among(load, {"stage", "counter", "random", "csv", "worker"})) {
        child->allow_children({});
    }
    const Settings given = config.attributes(load, load_attributes());
    Plan plan{.connections = static_cast<std::size_t>(given.integer("connections")),
              .think = given.duration("think"),
              .timeout = given.duration("timeout"),
              .in_sequence = given.text("order") == "sequence",
              .batch = given.flag("batch"),
              .seed = static_cast<std::uint64_t>(given.integer("seed"))};
    read_stages(config, load, given, plan);
    if (plan.paced && plan.think > 0ms) {
        given.reject("think", "has no meaning at a fixed rate, where the rate sets the pauses");
    }
    for (const Element* const element : children_among(load, {"worker"})) {
        plan.workers.push_back(read_worker(config, *element, plan.workers.size() + 1));
    }
    const std::size_t machines = std::max<std::size_t>(1, plan.workers.size());
    if (plan.connections < machines) {
        load.origin.reject("there are fewer connections than workers");
    }
    plan.threads = std::min<std::size_t>(given.integer("threads"), plan.connections / machines);
    read_samplers(config, load, given, plan);
    return plan;
}

}  // namespace failover::load
