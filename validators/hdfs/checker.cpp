#include <fmt/core.h>

#include <failover/hadoop/daemons.hpp>
#include <failover/hdfs/hdfs.hpp>
#include <failover/hdfs/layout.hpp>
#include <failover/hdfs/webhdfs.hpp>

namespace failover {
namespace {

std::string namenode_bean(std::string_view name) {
    return fmt::format("Hadoop:service=NameNode,name={}", name);
}

bool is_active_namenode(const Bean& status) {
    return status.text("State") == "active";
}

// A DataNode answers before it has registered with each NameNode.
bool has_registered(const Bean& datanode) {
    const Json links = Json::parse(datanode.text("BPServiceActorInfo"), nullptr, false);
    return links.is_array() && !links.empty() && std::ranges::all_of(links, [](const Json& link) {
               return link.contains("ActorState") && link["ActorState"] == "RUNNING";
           });
}

class HdfsClusterChecker final : public ClusterChecker {
public:
    explicit HdfsClusterChecker(const HdfsLayout& layout)
        : namenodes_("namenode", layout.namenodes, layout.options, layout.kerberos),
          datanodes_("datanode", layout.datanodes, layout.options, layout.kerberos),
          journalnodes_("journalnode", layout.journalnodes, layout.options, layout.kerberos),
          kerberos_(layout.kerberos),
          timeout_(layout.options.timeout) {
        for (const Endpoint& endpoint : layout.namenodes) {
            files_.emplace_back(endpoint, layout.options, layout.kerberos);
        }
    }

    Strings role_names() const override { return {"leader", "follower", "active", "standby"}; }

    Members members() override {
        pacer_.await_turn();
        const std::vector<Bean> states = namenodes_.ask(namenode_bean("NameNodeStatus"));
        const std::size_t active = latest_active(states, is_active_namenode, "LastHATransitionTime");
        Members members;
        for (const Bean& state : states) {
            members.push_back({"namenode", state.node, state.up(),
                               members.size() == active           ? Strings{"leader", "active"}
                               : state.text("State") == "standby" ? Strings{"follower", "standby"}
                                                                  : Strings()});
        }
        datanodes_.add_members(members);
        journalnodes_.add_members(members);
        return members;
    }

    Health check() override {
        Health health = examine();
        kerberos_->require_login();
        if (health.healthy()) {
            kerberos_->note_healthy();
        }
        return health;
    }

private:
    Health examine() {
        pacer_.await_turn();
        const std::vector<Bean> states = namenodes_.ask(namenode_bean("NameNodeStatus"));
        // /jmx may be open where WebHDFS is not.
        for (std::size_t index = 0; index < states.size(); ++index) {
            if (states[index].attributes.value("SecurityEnabled", Json()) == Json(true)) {
                files_[index].try_login(Clock::now() + timeout_);
            }
        }
        const std::vector<Bean> systems = namenodes_.ask(namenode_bean("FSNamesystemState"));
        std::string problem = namenode_problem(states, systems);
        const std::size_t active = latest_active(states, is_active_namenode, "LastHATransitionTime");
        problem = problem.empty() ? datanode_problem(systems[active]) : problem;
        problem = problem.empty() ? journal_problem(namenodes_[active]) : problem;
        return problem.empty() ? block_health(namenodes_[active], systems[active]) : Health{problem};
    }

    std::string namenode_problem(const std::vector<Bean>& states, const std::vector<Bean>& systems) const {
        for (const std::vector<Bean>* const beans : {&states, &systems}) {
            if (std::string silence = namenodes_.first_silence(*beans); !silence.empty()) {
                return silence;
            }
        }
        if (const auto count = std::ranges::count_if(states, is_active_namenode); count != 1) {
            return count == 0 ? "no NameNode is active" : fmt::format("{} NameNodes are active", count);
        }
        for (std::size_t index = 0; index < states.size(); ++index) {
            const std::string state = states[index].text("State");
            if (!contains(Strings{"active", "standby", "observer"}, state)) {
                return fmt::format("namenode on {} is {}", states[index].node, state);
            }
            if (systems[index].text("FSState") != "Operational") {
                return fmt::format("namenode on {} is in safe mode", states[index].node);
            }
        }
        return {};
    }

    // The NameNode takes minutes to call a DataNode dead, so each is asked too.
    std::string datanode_problem(const Bean& system) {
        const std::vector<Bean> beans =
            datanodes_.ask("Hadoop:service=DataNode,name=DataNodeInfo::BPServiceActorInfo");
        if (std::string silence = datanodes_.first_silence(beans); !silence.empty()) {
            return silence;
        }
        if (const auto late = std::ranges::find_if_not(beans, has_registered); late != beans.end()) {
            return fmt::format("datanode on {} has not registered with every NameNode", late->node);
        }
        const std::int64_t heard = system.number("NumLiveDataNodes") - system.number("NumStaleDataNodes");
        const std::int64_t known = std::max<std::int64_t>(
            {1, std::ssize(beans),
             system.number("NumLiveDataNodes") + system.number("NumDeadDataNodes") -
                 system.number("NumDecomDeadDataNodes") - system.number("NumInMaintenanceDeadDataNodes")});
        return heard >= known ? "" : fmt::format("{} of {} are live", heard, counted(known, "DataNode"));
    }

    // A JournalNode that missed an edit gets none until the log is rolled. Until then the loss of a second
    // one stops the NameNode.
    std::string journal_problem(Daemon& active) {
        const std::vector<Bean> beans = journalnodes_.ask("java.lang:type=Runtime::Uptime");
        if (std::string silence = journalnodes_.first_silence(beans); !silence.empty()) {
            return silence;
        }
        const Bean journals = active.ask(namenode_bean("NameNodeInfo::NameJournalStatus"));
        if (journals.text("NameJournalStatus").find("re-sync") != std::string::npos) {
            return "a JournalNode is out of step until the edit log is rolled";
        }
        return namenodes_.first_silence({journals});
    }

    Health block_health(Daemon& active, const Bean& system) {
        const Bean missing = active.ask(namenode_bean("NameNodeInfo::NumberOfMissingBlocks"));
        const Bean corrupt = active.ask(namenode_bean("FSNamesystem::CorruptBlocks"));
        if (std::string silence = namenodes_.first_silence({missing, corrupt}); !silence.empty()) {
            return {silence};
        }
        if (const std::int64_t count = missing.number("NumberOfMissingBlocks"); count > 0) {
            return {"HDFS has " + counted(count, "missing block"), true};
        }
        if (const std::int64_t count = corrupt.number("CorruptBlocks"); count > 0) {
            return {fmt::format("HDFS has {} with a corrupt replica", counted(count, "block"))};
        }
        return {replication_problem(system)};
    }

    // A file may ask for more replicas than there are DataNodes. So blocks that are short of replicas are
    // waited for only while the NameNode is copying some, or has had no time to begin.
    std::string replication_problem(const Bean& system) {
        constexpr Duration time_to_begin = 10s;
        const std::int64_t copying = system.number("PendingReplicationBlocks");
        const std::int64_t short_of_replicas = system.number("UnderReplicatedBlocks") + copying;
        if (short_of_replicas == 0) {
            last_copying_.reset();
            return {};
        }
        if (copying > 0 || !last_copying_) {
            last_copying_ = Clock::now();
        }
        return since(*last_copying_) > time_to_begin
                   ? ""
                   : fmt::format("HDFS has {} short of replicas", counted(short_of_replicas, "block"));
    }

    LookPacer pacer_;
    Daemons namenodes_;
    Daemons datanodes_;
    Daemons journalnodes_;
    std::shared_ptr<Kerberos> kerberos_;
    Duration timeout_;
    std::vector<WebHdfs> files_;
    std::optional<Instant> last_copying_;
};

}  // namespace

std::unique_ptr<ClusterChecker> make_hdfs_checker(const Context& context) {
    return std::make_unique<HdfsClusterChecker>(HdfsLayout::from(context));
}

}  // namespace failover
