#include <fmt/core.h>

#include <failover/base/random.hpp>
#include <failover/hadoop/daemons.hpp>
#include <failover/hbase/admin.hpp>
#include <failover/hbase/hbase.hpp>
#include <failover/hbase/rest_table.hpp>
#include <failover/hdfs/hdfs.hpp>

namespace failover {
namespace {

const std::string master_bean = "Hadoop:service=HBase,name=Master,sub=Server";
// "host,16020,1700000000000": the last part tells one life of a server from the next.
const std::string server_name_attribute = "Hadoop:service=HBase,name=RegionServer,sub=Server::tag.serverName";

bool is_active_master(const Bean& master) {
    return master.text("tag.isActiveMaster") == "true";
}

// "host:16020" of a server's name, or empty.
std::string address_in(const std::string& server_name) {
    const Strings parts = split(server_name);
    return parts.size() == 3 ? parts[0] + ":" + parts[1] : "";
}

class HBaseClusterChecker final : public ClusterChecker {
public:
    HBaseClusterChecker(const Context& context, const HBaseLayout& layout, std::shared_ptr<TableAdmin> admin)
        : context_(context),
          timeout_(layout.options.timeout),
          kerberos_(layout.kerberos),
          admin_(std::move(admin)),
          masters_("master", layout.masters, layout.options, layout.kerberos),
          regionservers_("regionserver", layout.regionservers, layout.options, layout.kerberos),
          hdfs_(find_named(context.topology.services, "namenode") == nullptr ? nullptr
                                                                             : make_hdfs_checker(context)) {
        for (const HBaseLayout::Gateway& gateway : layout.gateways) {
            gateways_.emplace_back(layout, gateway);
        }
    }

    Strings role_names() const override {
        return {"leader", "follower", "active", "backup", "standby", "meta", "regionserver"};
    }

    Members members() override {
        pacer_.await_turn();
        const std::vector<Bean> masters = masters_.ask(master_bean);
        const std::size_t active = latest_active(masters, is_active_master, "masterActiveTime");
        Members members;
        for (const Bean& master : masters) {
            members.push_back({"master", master.node, master.up(),
                               members.size() == active                   ? Strings{"leader", "active"}
                               : master.up() && !is_active_master(master) ? Strings{"follower", "backup"}
                                                                          : Strings()});
        }
        add_regionservers(members);
        // Here `leader` and `follower` are the masters' alone, or a partition could not tell which is meant.
        for (Member& member : hdfs_ ? hdfs_->members() : Members()) {
            std::erase_if(member.roles,
                          [](const auto& role) { return role == "leader" || role == "follower"; });
            members.push_back(std::move(member));
        }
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
        Health below = hdfs_ ? hdfs_->check() : Health();
        if (!below.healthy() && !below.damaged) {
            return below;
        }
        std::string problem = server_problem();
        problem = problem.empty() && !table_ready_ ? prepare_table() : problem;
        problem = problem.empty() ? region_problem() : problem;
        return problem.empty() ? below : Health{problem};
    }

    Instant deadline() const { return Clock::now() + timeout_; }

    // The gateway opens a new connection to HBase for each such question. So an answer is kept for a while,
    // unless a RegionServer has come or gone.
    std::string meta_location(const std::vector<Bean>& servers) {
        Strings lives;
        for (const Bean& server : servers) {
            lives.push_back(server.text("tag.serverName"));
        }
        const bool is_held =
            std::ranges::any_of(lives, [&](const std::string& name) { return address_in(name) == meta_; });
        if (lives != lives_at_meta_ || since(meta_asked_at_) > (is_held && !meta_.empty() ? 10s : 2s)) {
            meta_ = gateways_[looks_++ % gateways_.size()].meta_location(deadline());
            meta_asked_at_ = Clock::now();
            lives_at_meta_ = lives;
        }
        return meta_;
    }

    void add_regionservers(Members& members) {
        const std::vector<Bean> servers = regionservers_.ask(server_name_attribute);
        const std::string meta = meta_location(servers);
        for (const Bean& server : servers) {
            Member& member = members.emplace_back(Member{"regionserver", server.node, server.up()});
            if (!meta.empty() && meta == address_in(server.text("tag.serverName"))) {
                member.roles.emplace_back("meta");
            }
            if (server.up()) {
                member.roles.emplace_back("regionserver");
            }
        }
    }

    std::string server_problem() {
        const std::vector<Bean> masters = masters_.ask(master_bean);
        const std::vector<Bean> servers = regionservers_.ask(server_name_attribute);
        for (std::string silence : {masters_.first_silence(masters), regionservers_.first_silence(servers)}) {
            if (!silence.empty()) {
                return silence;
            }
        }
        if (const auto count = std::ranges::count_if(masters, is_active_master); count != 1) {
            return count == 0 ? "no master is active" : fmt::format("{} masters are active", count);
        }
        const std::size_t active = latest_active(masters, is_active_master, "masterActiveTime");
        if (masters[active].number("masterFinishedInitializationTime") == 0) {
            return fmt::format("the master on {} is still starting", masters[active].node);
        }
        const Strings live = split(masters[active].text("tag.liveRegionServers"), ';');
        for (const Bean& server : servers) {
            if (!contains(live, server.text("tag.serverName"))) {
                return fmt::format("the master does not count regionserver on {} as live", server.node);
            }
        }
        const Bean moving = masters_[active].ask("Hadoop:service=HBase,name=Master,sub=AssignmentManager");
        if (const std::int64_t count = moving.number("ritCount"); count > 0) {
            return fmt::format("HBase has {} in transition", counted(count, "region"));
        }
        return masters_.first_silence({moving});
    }

    // Only before the cluster is first healthy: a table that vanishes later is a failure.
    std::string prepare_table() {
        const Settings& settings = context_.settings;
        const Duration patience = settings.duration("start.timeout");
        const std::string durability = settings.text("hbase.durability");
        for (RestTable& gateway : gateways_) {
            gateway.try_login(deadline());
        }
        RestAnswer schema = gateways_.front().schema(deadline());
        if (schema.not_found) {
            const RestAnswer made = gateways_.front().create(durability, Clock::now() + patience);
            schema = made.outcome == Outcome::ok ? gateways_.front().schema(deadline()) : made;
        }
        if (schema.outcome != Outcome::ok) {
            return "the REST gateway cannot find or make the test's table: " + schema.error;
        }
        if (schema.body.value("MADE_BY", "") != "failover") {
            settings.reject("hbase.table", "names a table that failover did not make, and will not touch");
        }
        if (const std::string has = schema.body.value("DURABILITY", "USE_DEFAULT"); has != durability) {
            settings.reject("hbase.durability", fmt::format("is {}, and the table has {}: drop it, or name "
                                                            "another in hbase.table",
                                                            durability, has));
        }
        if (const std::string obstacle = admin_->obstacle(context_); !obstacle.empty()) {
            context_.events.note("the test's table is not spread over the RegionServers: " + obstacle);
        } else if (const Proof spread = admin_->run(context_, {{"operation", "spread"}}, patience, {});
                   !spread.proven) {
            return "cannot spread the test's table over the RegionServers: " + spread.reason();
        }
        table_ready_ = true;
        return {};
    }

    // What is read was just written, since the gateway may give "not found" for a region that fails.
    std::string region_problem() {
        const std::string value = random_token(4);
        for (RestTable& gateway : gateways_) {
            for (int slice = 0; slice < table_slices; ++slice) {
                const std::string key = fmt::format("failover/health/{}", slice);
                const Reply put = gateway.put(key, value, deadline());
                const Reply got = put.outcome == Outcome::ok ? gateway.get(key, deadline()) : put;
                if (got.value != value) {
                    return fmt::format("{} does not serve: {}", describe_slice(slice),
                                       got.error.empty() ? "it does not return what was written" : got.error);
                }
            }
        }
        return {};
    }

    const Context& context_;
    Duration timeout_;
    std::shared_ptr<Kerberos> kerberos_;
    std::shared_ptr<TableAdmin> admin_;
    LookPacer pacer_;
    Daemons masters_;
    Daemons regionservers_;
    std::vector<RestTable> gateways_;
    std::unique_ptr<ClusterChecker> hdfs_;
    std::size_t looks_ = 0;
    std::string meta_;
    Instant meta_asked_at_;
    Strings lives_at_meta_;
    bool table_ready_ = false;
};

}  // namespace

std::unique_ptr<ClusterChecker> make_hbase_checker(const Context& context,
                                                   std::shared_ptr<TableAdmin> admin) {
    return std::make_unique<HBaseClusterChecker>(context, HBaseLayout::from(context), std::move(admin));
}

}  // namespace failover
