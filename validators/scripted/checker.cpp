#include <array>

#include <fmt/core.h>

#include <failover/core/unobservable.hpp>
#include <failover/script/script_process.hpp>
#include <failover/scripted/scripted.hpp>
#include <failover/scripted/trouble.hpp>

namespace failover {
namespace {

// How script.checker says that waiting is of no use.
constexpr std::string_view diverged_prefix = "diverged:";

// A command that does not end, or that the shell cannot run, says nothing about the cluster.
void require_answer(ScriptProcess& process, std::optional<int> status, Duration timeout) {
    constexpr std::array cannot_run{126, 127};
    if (!status) {
        throw Unobservable(process.describe("end", timeout));
    }
    if (contains(cannot_run, status)) {
        throw ScriptError(process.describe("end", {}));
    }
}

class ScriptClusterChecker final : public ClusterChecker {
public:
    ScriptClusterChecker(const Context& context, std::shared_ptr<Trouble> trouble)
        : context_(context),
          health_(Script::of_key(context, "script.checker")),
          service_(script_service(context)),
          timeout_(context.settings.duration("script.timeout")),
          trouble_(std::move(trouble)) {
        if (context.settings.given("script.roles")) {
            roles_ = Script::of_key(context, "script.roles");
        }
    }

    Members members() override { return look_at_roles().members; }

    Health check() override {
        if (const std::string broken = trouble_->message(); !broken.empty()) {
            throw ScriptError(broken);
        }
        ScriptProcess process(context_, health_, {});
        const std::optional<int> status = process.wait(Clock::now() + timeout_);
        require_answer(process, status, timeout_);
        if (status == 0) {
            return {look_at_roles().problem};
        }
        const Strings said = split(process.said(), '\n');
        if (!said.empty() && said.back().starts_with(diverged_prefix)) {
            return {.problem = std::string(trim(said.back().substr(diverged_prefix.size()))) +
                               " (says script.checker)",
                    .diverged = true};
        }
        const std::string headline = process.describe("end", timeout_);
        return {contains(process.said(), '\n') ? headline + '\n' + process.said() : headline};
    }

private:
    struct Look {
        Members members;
        std::string problem;
    };

    // Roles are polled by an observer that only notes an error, so bad output is kept for the next check().
    Look look_at_roles() {
        try {
            return roles_ ? ask_for_roles() : Look();
        } catch (const ScriptError& error) {
            trouble_->note(error.what());
            throw;
        }
    }

    // A command that fails has not said that there is no leader, so this throws.
    Look ask_for_roles() const {
        ScriptProcess process(context_, *roles_, {.answers = true});
        const Instant deadline = Clock::now() + timeout_;
        const std::optional<int> status = process.wait(deadline);
        require_answer(process, status, timeout_);
        if (status != 0) {
            throw Unobservable(process.describe("end", timeout_));
        }
        std::map<std::pair<std::string, std::string>, Member> listed;
        while (const std::optional<std::string> line = process.read_line(deadline)) {
            const Member member = member_in(*line, process);
            if (!listed.emplace(std::pair(member.service, member.node), member).second) {
                process.reject(*line, "each node only once");
            }
        }
        Look look;
        for (const Service& service : context_.topology.services) {
            const bool watched =
                service.name == service_ || std::ranges::any_of(listed, [&](const auto& entry) {
                    return entry.second.service == service.name;
                });
            Members members;
            for (const std::string& node : watched ? service.nodes : Strings()) {
                members.push_back(
                    listed.try_emplace({service.name, node}, Member{service.name, node}).first->second);
            }
            if (std::string rivalry = depose_rivals(members); !rivalry.empty()) {
                look.problem = std::move(rivalry);
            }
            look.members.insert(look.members.end(), members.begin(), members.end());
        }
        return look;
    }

    Member member_in(std::string line, const ScriptProcess& process) const {
        std::ranges::replace(line, '\t', ' ');
        Strings words = split(line, ' ');
        const Strings place = split(words.front(), '/');
        const Service* const service =
            find_named(context_.topology.services, place.size() == 2 ? place.front() : service_);
        words.erase(words.begin());
        if (place.empty() || place.size() > 2 || service == nullptr ||
            !contains(service->nodes, place.back()) || !std::ranges::all_of(words, is_plain_name)) {
            process.reject(line, service_.empty() ? "'SERVICE/NODE ROLE...', since script.service is not set"
                                                  : fmt::format("'NODE ROLE...' for a node of {}", service_));
        }
        if (contains(words, "down")) {
            return {service->name, place.back()};
        }
        std::ranges::stable_partition(
            words, [](const std::string& role) { return role == "leader" || role == "follower"; });
        return {service->name, place.back(), true, words};
    }

    // Of two that call themselves leader, only the script could know which one the cluster follows.
    static std::string depose_rivals(Members& members) {
        Strings leaders;
        for (const Member& member : members) {
            if (contains(member.roles, "leader")) {
                leaders.push_back(member.node);
            }
        }
        if (leaders.size() < 2) {
            return {};
        }
        for (Member& member : members) {
            std::erase(member.roles, "leader");
        }
        return "script.roles names more than one leader: " + join(leaders);
    }

    const Context& context_;
    Script health_;
    std::optional<Script> roles_;
    std::string service_;
    Duration timeout_;
    std::shared_ptr<Trouble> trouble_;
};

}  // namespace

Component<ClusterChecker> script_cluster_checker() {
    Component<ClusterChecker> checker{
        "ScriptClusterChecker",
        "Asks your commands for health and roles.",
        {{"script.checker", SettingType::command, "",
          "A command that exits 0 if the cluster has converged, and otherwise says why not."},
         {"script.roles", SettingType::command, "",
          "A command that prints `NODE ROLE...` for each node that is up."}},
        [trouble = std::make_shared<Trouble>()](const Context& context) {
            return std::make_unique<ScriptClusterChecker>(context, trouble);
        }};
    checker.chosen_by = names_of(checker.settings);
    checker.roles_key = "script.roles";
    return checker;
}

}  // namespace failover
