#include <failover/scripted/client.hpp>
#include <failover/scripted/scripted.hpp>
#include <failover/workload/external_validator.hpp>

namespace failover {
namespace {

// The shared external validator, made only once the program has said which model it follows.
class ScriptExternalDataValidator final : public ExternalTool {
public:
    explicit ScriptExternalDataValidator(const Context& context)
        : context_(context), script_(Script::of_key(context, "script.validator")) {
        ClientOptions::from(context.settings);
        workload::Options::from(context, {.service = script_service(context)});
    }

    bool judges() const override { return true; }

    void start() override {
        greeter_ = std::make_unique<ScriptClient>(context_, script_, "", trouble_);
        std::optional<System> system = greeter_->greeting();
        if (!system) {
            return;
        }
        system->service = script_service(context_);
        // Starting a program takes time, so the one that greeted serves as the first client.
        system->client = [this](const Context& context, const std::string& node) {
            return greeter_ && node.empty()
                       ? std::move(greeter_)
                       : std::make_unique<ScriptClient>(context, script_, node, trouble_);
        };
        shared_ = workload::make_external_validator(context_, *system);
        shared_->start();
    }

    void task_began(std::int64_t task) override {
        if (shared_) {
            shared_->task_began(task);
        }
    }

    Judgement task_ended(const Timeline& timeline, const std::stop_token& stop) override {
        return judge(stop,
                     [&](const std::stop_token& either) { return shared_->task_ended(timeline, either); });
    }

    // A broken program is reported with the task, in the words that its data validator uses.
    std::optional<Finding> alarm() override {
        std::optional<Finding> raised = shared_ ? shared_->alarm() : std::nullopt;
        return raised && raised->verdict == Verdict::error && !trouble_.message().empty() ? std::nullopt
                                                                                          : raised;
    }

    Judgement finish(const std::stop_token& stop) override {
        return judge(stop, [&](const std::stop_token& either) { return shared_->finish(either); });
    }

private:
    // A broken program gets no second try at an audit, and is reported once.
    Judgement judge(const std::stop_token& stop,
                    const std::function<Judgement(const std::stop_token&)>& audit) {
        std::stop_source either;
        const std::stop_callback on_stop(stop, [&] { either.request_stop(); });
        const std::stop_callback on_trouble(trouble_.token(), [&] { either.request_stop(); });
        Judgement judgement = shared_ ? audit(either.get_token()) : Judgement{};
        if (const std::string broken = trouble_.message(); !broken.empty()) {
            std::erase_if(judgement.findings,
                          [](const Finding& finding) { return finding.verdict != Verdict::fail; });
            if (!std::exchange(trouble_reported_, true)) {
                judgement.findings.push_back({Verdict::error, "script-error", broken});
            }
        }
        return judgement;
    }

    const Context& context_;
    Script script_;
    Trouble trouble_;
    bool trouble_reported_ = false;
    std::unique_ptr<ScriptClient> greeter_;
    std::unique_ptr<ExternalTool> shared_;  // null if the program did not greet
};

}  // namespace

Component<ExternalTool> script_external_data_validator() {
    return {"ScriptExternalDataValidator",
            "Reads and writes through your program for the whole campaign, and checks that old data lasts.",
            script_data_validator().settings,
            [](const Context& context) { return std::make_unique<ScriptExternalDataValidator>(context); }};
}

}  // namespace failover
