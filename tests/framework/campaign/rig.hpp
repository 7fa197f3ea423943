// The real campaign loop, providers and policies around a three-node cluster that exists only in memory.
#pragma once

#include <mutex>

#include <failover/core/cluster.hpp>
#include <failover/core/registry.hpp>
#include <failover/record/outcome.hpp>
#include <tests/support/testing.hpp>

namespace failover {

class Campaign;

// Its one action type, Toy, logs "+TAG@NODES" when injected and "-TAG" when healed; its parameter `breaks`
// makes inject, hold or heal go wrong, `contact` is what it reports to have met, and with `disables` false
// its nodes go on serving. Its checker calls `leader` the leader. ToyProvider offers a Toy for each of
// `offered`.
class Rig final : public Cluster, public EventSink {
public:
    Rig();

    // Runs a campaign whose file holds `content`, and returns its result.
    Json run(const std::string& content, const Strings& overrides = {});
    // The `actions` of each plan of a dry run.
    std::vector<Json> dry_run(const std::string& content, const Strings& overrides = {});
    fs::path journal() const { return run_dir_ / "tasks.jsonl"; }

    void record(const std::string& step);
    Strings steps() const;
    Strings notes() const;

    Topology nodes{
        "rig", true, {{"n1"}, {"n2"}, {"n3"}}, {{"db", {"n1", "n2", "n3"}}}, "lab", {.disposable = true}};
    std::vector<std::map<std::string, std::string>> offered;  // each Toy's parameters
    std::function<void(Members&)> edit_members = [](Members&) {};
    std::string leader = "n2";
    std::function<std::string()> problem = [] { return ""; };
    std::function<Judgement(const Timeline&)> judge = [](const Timeline&) { return Judgement(); };
    std::function<void(Campaign&)> on_fault = [](Campaign&) {};

    const Topology& topology() const override { return nodes; }
    void connect(const std::stop_token& /*stop*/) override {}
    void start(const std::stop_token& /*stop*/) override {}
    AgentClient* agent(const std::string& /*node*/) override { return nullptr; }
    std::string obstacle(const std::string& /*node*/, const std::string& type,
                         const std::string& /*service*/) override {
        return type == "NetworkLoss" ? "no permission" : "";
    }
    Healing heal_all() override { return {}; }
    Strings stopped_services() override { return {}; }
    void emit(std::string_view kind, Json fields) override;

private:
    void with_campaign(const std::string& content, const Strings& overrides, void (Campaign::*what)());

    TempDir dir_;
    fs::path run_dir_;
    int runs_ = 0;
    Registry registry_;
    Campaign* campaign_ = nullptr;
    mutable std::mutex mutex_;
    Strings steps_;
    Strings notes_;
    RunTally tally_;
    std::vector<Json> plans_;
};

}  // namespace failover
