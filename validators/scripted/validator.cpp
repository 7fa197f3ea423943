#include <failover/scripted/client.hpp>
#include <failover/scripted/scripted.hpp>
#include <failover/workload/live_validator.hpp>

namespace failover {
namespace {

// The shared validator, made only once the program has said which model it follows.
class ScriptDataValidator final : public DataValidator {
public:
    explicit ScriptDataValidator(const Context& context)
        : context_(context), script_(Script::of_key(context, "script.validator")) {
        ClientOptions::from(context.settings);
        workload::Options::from(context, {.service = script_service(context)});
    }

    void start(std::int64_t task) override {
        System system = ScriptClient(context_, script_, "", trouble_).greeting().value_or(System());
        system.service = script_service(context_);
        system.client = [this](const Context& context, const std::string& node) {
            return std::make_unique<ScriptClient>(context, script_, node, trouble_);
        };
        live_ = workload::make_live_validator(context_, system);
        live_->start(task);
    }

    bool await_successes(Duration timeout, const std::stop_token& stop) override {
        return live_->await_successes(timeout, stop);
    }

    void stop() override { live_->stop(); }

    Judgement verdict(const Timeline& timeline, const std::stop_token& stop) override {
        // A broken program gets no second try at the final read.
        std::stop_source either;
        const std::stop_callback on_stop(stop, [&] { either.request_stop(); });
        const std::stop_callback on_trouble(trouble_.token(), [&] { either.request_stop(); });
        Judgement judgement = live_->verdict(timeline, either.get_token());
        if (const std::string broken = trouble_.message(); !broken.empty()) {
            // Clients that stopped working are no outage of the cluster.
            std::erase_if(judgement.findings, [](const Finding& finding) {
                return finding.kind == "validator-error" || finding.kind == "outage";
            });
            judgement.findings.push_back({Verdict::error, "script-error", broken});
        } else if (const std::string silence = trouble_.silence();
                   !silence.empty() && timeline.recovered && judgement.verdict() != Verdict::pass) {
            // Clients that still hang when the cluster has converged are no outage of the cluster either.
            std::erase_if(judgement.findings,
                          [](const Finding& finding) { return finding.kind == "outage"; });
            judgement.findings.insert(
                judgement.findings.begin(),
                {Verdict::inconclusive, "script-silent", silence + ", even once the cluster was healthy"});
        }
        return judgement;
    }

private:
    const Context& context_;
    Script script_;
    Trouble trouble_;
    std::unique_ptr<DataValidator> live_;
};

}  // namespace

Component<DataValidator> script_data_validator() {
    Component<DataValidator> validator{
        "ScriptDataValidator",
        "Reads and writes through your program during each task, and judges its data and its outages.",
        workload::Options::declarations() + Declarations{{"script.validator", SettingType::command, "",
                                                          "The command of your client. It reads operations "
                                                          "as JSON lines, and answers ok, fail or info."}},
        [](const Context& context) { return std::make_unique<ScriptDataValidator>(context); }};
    validator.chosen_by = {"script.validator"};
    validator.companion = "ScriptExternalDataValidator";
    return validator;
}

}  // namespace failover
