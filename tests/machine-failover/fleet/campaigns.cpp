#include <tests/machine-failover/fleet/campaigns.hpp>

namespace failover {

fs::path write_campaign(const Fleet& fleet, const std::string& elements, const std::string& name) {
    fs::path file = fleet.dir() / (name + ".xml");
    write_file(file, "<configuration>\n" + property("system", "etcd") + property("cluster.name", "staging") +
                         property("action.provider", "FileActionProvider") +
                         property("policy", "OneByOneActionPolicy") + property("rounds", "1") +
                         property("output.dir", "runs") + elements + "</configuration>");
    return file;
}

void expect_campaign_to_pass(const fs::path& file) {
    const ProgramRun run = run_failover({"run", file}, 240s);
    ASSERT_EQ(run.status, 0) << run;
    const fs::path run_dir = file.parent_path() / "runs/latest";
    const Json result = parse_json(read_file(run_dir / "result.json"), "result.json");
    EXPECT_EQ(result.at("verdict"), "pass");
    EXPECT_GT(result.at("acknowledged_writes"), 20);

    const Json finished = parse_json(split(read_file(run_dir / "tasks.jsonl"), '\n').back(), "the journal");
    Strings proven_and_healed;
    for (const Json& action : finished.at("actions")) {
        if (action.at("proven") && action.at("healed")) {
            proven_and_healed.push_back(action.at("type"));
        }
    }
    EXPECT_THAT(proven_and_healed, ElementsAre("Partition", "KillProcess"));
}

}  // namespace failover
