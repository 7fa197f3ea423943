#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

// With neither kubectl nor docker on the PATH.
ProgramRun without_tools(const std::string& command, const std::string& content) {
    const Workspace dir;
    return run_program({.argv = {built_program("failover"), command,
                                 dir.configure("<property name='system' value='etcd'/>" + content)},
                        .directory = dir.path(),
                        .environment = {{"PATH", dir.path()}}});
}

const std::map<std::string, std::string> clusters_by_tool{
    {"kubectl",
     "<cluster kind='kubernetes' namespace='default'><service name='etcd' selector='app=etcd' "
     "port='2379'/></cluster>"},
    {"docker",
     "<cluster kind='docker' project='demo'><service name='etcd' nodes='n1,n2,n3' port='2379'/></cluster>"}};

TEST(ContainerClusters, AreValidatedOutOfReachButNeverRunThere) {
    for (const auto& [tool, cluster] : clusters_by_tool) {
        const ProgramRun validated = without_tools("validate", cluster);
        EXPECT_EQ(validated.status, 0) << validated;
        EXPECT_THAT(validated.err, HasSubstr("nodes are assumed"));
        const ProgramRun run = without_tools("run", cluster);
        EXPECT_GT(run.status, 1) << run;
        EXPECT_THAT(run.err, HasSubstr(tool + " is not installed"));
    }
}

TEST(ContainerClusters, HaveTheirMistakesFoundOutOfReachToo) {
    const std::string written = "<property name='action.provider' value='FileActionProvider'/>";
    const std::map<std::string, std::string> causes{
        {"<cluster kind='kubernetes'><service name='etcd' port='1'/></cluster>", "selector"},
        {"<cluster kind='docker'><service name='etcd' port='1'/></cluster>", "needs `nodes`"},
        {"<cluster kind='docker'/>", "needs a <service>"},
        {clusters_by_tool.at("docker") + written + "<action type='DeletePod'/>", "kind=\"kubernetes\""},
        {clusters_by_tool.at("kubectl") + written + "<action type='WipeData'/>", "safety.allow"}};
    for (const auto& [content, cause] : causes) {
        const ProgramRun run = without_tools("validate", content);
        EXPECT_EQ(run.status, 3) << content << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace failover
