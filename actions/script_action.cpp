#include <fmt/core.h>

#include <failover/actions/actions.hpp>
#include <failover/core/offers.hpp>
#include <failover/script/heal_journal.hpp>
#include <failover/script/script_files.hpp>
#include <failover/script/script_process.hpp>

namespace failover {
namespace {

class ScriptAction final : public Action {
public:
    explicit ScriptAction(ActionCall call) : call_(std::move(call)), journal_(call_.context) {}

    std::string doing(const std::string& whom) const override {
        return fmt::format("running {} on {}", fault_name(), whom);
    }

    Strings out_of_action() const override { return call_.params.flag("disables") ? call_.nodes : Strings(); }

    bool leaves_damage() const override {
        return call_.params.given("inject") && !call_.params.given("heal");
    }

    Proof inject(const std::stop_token& stop) override {
        if (std::optional<Script> heal = script_for("heal")) {
            OwedHeal owed{call_.id, fmt::format("{} on {}", fault_name(), join(call_.nodes)),
                          std::move(*heal), call_.timeout};
            record(owed);
            owed_ = std::move(owed);
        }
        Proof proof;
        try {
            proof.proven = run_inject(proof.evidence, stop) && await_proof(proof.evidence, stop);
        } catch (const ScriptError& error) {
            proof.evidence["reason"] = error.what();
        }
        return proof;
    }

    void hold() override {
        if (recorded_ && !journal_.has(call_.id)) {
            throw std::runtime_error("`failover heal` ended it early");
        }
    }

    Proof heal() override {
        if (!owed_) {
            return {.proven = true};
        }
        Proof proof = journal_.run(*owed_);
        if (!proof.proven && !call_.context.topology.traits.disposable) {
            proof.evidence["reason"] = proof.reason() + "; `failover heal` runs it again";
        } else if (recorded_) {
            journal_.remove(call_.id);
        }
        return proof;
    }

private:
    std::string fault_name() const {
        return call_.params.given("name") ? call_.params.text("name") : "a script";
    }

    std::optional<Script> script_for(const std::string& step) const {
        const Context& context = call_.context;
        std::string command = call_.params.written(step);
        if (command.empty() && !call_.params.given("inject")) {
            command = escape_expansion(shell_quote(context.settings.path("script.file.name").string())) +
                      fmt::format(" {} {}", step, call_.params.text("name"));
        }
        if (command.empty()) {
            return std::nullopt;
        }
        Script script = Script::of(context, step, command, call_.service);
        script.log.replace_filename("script.action.log");
        script.environment.insert(
            {{"FAILOVER_ACTION", call_.id},
             {"FAILOVER_FAULT", call_.params.text("name")},
             {"FAILOVER_TARGETS", join(call_.nodes, " ")},
             {"FAILOVER_TARGET_ADDRESSES", address_list(context.topology, call_.nodes)}});
        return script;
    }

    // Most of a script's effects end with a disposable cluster, so there the fault goes ahead even if its
    // heal command cannot be recorded.
    void record(const OwedHeal& owed) {
        try {
            journal_.add(owed);
            recorded_ = true;
        } catch (const std::system_error& error) {
            if (!call_.context.topology.traits.disposable) {
                throw;
            }
            call_.context.events.note(error.what());
        }
    }

    // Returns whether the step exited with 0.
    bool finish(ScriptProcess& process, const std::string& step, Instant deadline, Json& evidence,
                const std::stop_token& stop) const {
        const std::optional<int> status = process.wait(deadline, stop);
        evidence.erase("reason");
        if (status != 0) {
            evidence["reason"] =
                stop.stop_requested() ? "interrupted" : process.describe("end", call_.timeout);
        }
        evidence[step] = {{"status", status ? Json(*status) : Json()}, {"output", process.said()}};
        return status == 0;
    }

    bool run_inject(Json& evidence, const std::stop_token& stop) {
        ScriptProcess process(call_.context, *script_for("inject"), {});
        if (recorded_) {
            OwedHeal running = *owed_;
            running.injector = identify_process(process.pid());
            record(running);
        }
        const bool done = finish(process, "inject", Clock::now() + call_.timeout, evidence, stop);
        if (done) {
            process.release();
        }
        return done;
    }

    bool await_proof(Json& evidence, const std::stop_token& stop) const {
        constexpr int not_executable = 126;
        const std::optional<Script> prove = script_for("prove");
        bool proven = !prove;
        // Only a plain "not yet" is worth asking again.
        const auto settled = [&] {
            ScriptProcess process(call_.context, *prove, {});
            proven = finish(process, "prove", Clock::now() + call_.timeout, evidence, stop);
            return proven || process.wait(Clock::now()).value_or(not_executable) >= not_executable;
        };
        return proven || (wait_for(settled, call_.timeout, stop, 100ms) && proven);
    }

    ActionCall call_;
    HealJournal journal_;
    std::optional<OwedHeal> owed_;
    bool recorded_ = false;
};

std::string script_obstacle(const Context& context, const PlannedAction& /*action*/, const Settings& params,
                            const std::string& /*node*/) {
    const fs::path directory = script_directory(context.config, context.settings);
    script_service(context);
    for (const char* const step : {"inject", "prove", "heal"}) {
        if (std::string flaw = flaw_in_command(params.written(step), directory); !flaw.empty()) {
            return flaw;
        }
    }
    if (params.given("inject")) {
        return {};
    }
    return context.settings.given("script.file.name")
               ? flaw_in_program(context.settings.path("script.file.name"))
               : "it needs either inject=\"COMMAND\" or script.file.name";
}

Offers script_offers(const Context& context) {
    const Settings& settings = context.settings;
    const Origin file{context.config.file(), 1};
    if (!settings.given("script.file.name")) {
        file.reject("ScriptActionProvider needs script.file.name");
    }
    if (const std::string flaw = flaw_in_program(settings.path("script.file.name")); !flaw.empty()) {
        settings.reject("script.file.name", flaw);
    }
    Offers offers;
    for (const std::string& fault :
         settings.given("script.faults") ? settings.list("script.faults") : Strings{""}) {
        for (const std::string& target : settings.list("script.targets")) {
            Offer& offer = offers.emplace_back(offer_of("Script", script_service(context), target,
                                                        settings.number("action.weight.ScriptAction")));
            offer.origin = file;
            if (!fault.empty()) {
                offer.task.name = offer.task.actions[0].params["name"] = fault;
            }
        }
    }
    return offers;
}

}  // namespace

ActionType script_action(std::string name) {
    const bool alias = name != "Script";
    return {
        .name = std::move(name),
        .help = alias ? "Another name for Script."
                      : "Runs your commands on the controller, and always the heal command.",
        .kind = ActionClass::operation,
        .needs_service = false,
        .params = {{"inject", SettingType::command, "",
                    "Applies the fault. Without it, each step is `script.file.name STEP NAME`."},
                   {"prove", SettingType::command, "",
                    "Run until it exits 0, to show that the fault took effect."},
                   {"heal", SettingType::command, "", "Undoes the fault. It may be run more than once."},
                   {"name", SettingType::name, "", "What the fault is called."},
                   {"disables", SettingType::boolean, "false",
                    "Whether the targets cannot serve while it lasts."}},
        .obstacle = script_obstacle,
        .make = [](const ActionCall& call) { return std::make_unique<ScriptAction>(call); },
        .cancellable = true,
    };
}

Component<ActionProvider> script_action_provider() {
    Component<ActionProvider> provider = provider_of(
        "ScriptActionProvider", "Offers each fault of a script on each kind of target.", script_offers);
    provider.chosen_by = {"script.file.name"};
    provider.settings =
        script_settings() +
        Declarations{heal_dir_setting(),
                     {"script.file.name", SettingType::path, "",
                      "The fault script, run as `FILE inject|prove|heal NAME`."},
                     {"script.faults", SettingType::list, "",
                      "The names of the faults in script.file.name, if it has several."},
                     {"script.targets", SettingType::list, "random",
                      "The targets on which the script's faults are offered, one at a time."}};
    return provider;
}

}  // namespace failover
