#include <failover/base/log.hpp>
#include <failover/base/parallel.hpp>
#include <failover/containers/container_cluster.hpp>
#include <failover/containers/docker/docker_cluster.hpp>
#include <failover/containers/docker/layout.hpp>
#include <machine-failover/protocol/container.hpp>

namespace failover {
namespace {

class DockerCluster final : public ContainerCluster {
public:
    DockerCluster(DockerLayout layout, const Settings& settings, const fs::path& run_dir)
        : ContainerCluster(layout.topology, settings, run_dir), layout_(std::move(layout)) {
        for (const Node& node : topology().nodes) {
            addresses_[node.name] = node.address;
            links_.try_emplace(node.name,
                               [this, &node](const CallLimit&) { return prepare_agent(node.name); });
        }
        locate_by([this](const std::string& node) {
            const std::scoped_lock lock(mutex_);
            return addresses_.at(node);
        });
    }

    ~DockerCluster() override {
        release_claims();
        map_in_parallel(topology().nodes, [this](const Node& node) { remove_agent(node.name); });
    }

    void connect(const std::stop_token& /*stop*/) override {
        require_real();
        note(fmt::format("the cluster is {}{}: {}", engine().describe(),
                         layout_.project.empty() ? "" : ", project " + layout_.project,
                         join(names_of(topology().nodes))));
        if (starts_afresh()) {
            note("docker.recreate is set, so a run begins by removing this project with its volumes");
        }
        follower_ = std::jthread([this](const std::stop_token& done) { follow_addresses(done); });
    }

    // The claims come first, or this could remove the project under another campaign.
    void start(const std::stop_token& stop) override {
        ContainerCluster::start(stop);
        if (!starts_afresh()) {
            return;
        }
        const auto project = engine().project(layout_.project);
        engine().recreate_project(
            project.empty() ? throw ToolFailed("the project has gone") : project.begin()->second.front(),
            [this] {
                note(fmt::format("removing project {} with its volumes, and making it afresh",
                                 layout_.project));
            });
        refresh_addresses();
    }

    bool starts_afresh() const override { return keys().flag("docker.recreate"); }

private:
    const DockerEngine& engine() const { return layout_.engine.value(); }
    // Also the name of the volume with its ledger, which outlasts even `docker rm`.
    std::string agent_name(const std::string& node) const {
        return "failover-agent-" + layout_.members.at(node).container;
    }

    void refresh_addresses() {
        Strings names;
        for (const auto& [node, member] : layout_.members) {
            names.push_back(member.container);
        }
        const std::scoped_lock in_order(refreshing_);
        const std::vector<DockerContainer> containers = engine().inspect(names);
        const std::scoped_lock lock(mutex_);
        for (const auto& [node, member] : layout_.members) {
            const DockerContainer* const container = find_named(containers, member.container);
            if (container != nullptr && !container->address(layout_.network).empty()) {
                addresses_[node] = container->address(layout_.network);
            }
        }
    }

    // A container may get another address each time that it starts.
    void follow_addresses(const std::stop_token& done) {
        do {
            try {
                LineStream starts(
                    tied_to_thread(engine().cli().command({"events", "--filter", "type=container", "--filter",
                                                           "event=start", "--format", "{{.Type}}"})));
                while (!starts.has_ended() && !done.stop_requested()) {
                    refresh_addresses();
                    starts.read(10s, done);
                }
            } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the agents fall silent too
            }
        } while (sleep_for(1s, done));
    }

    // The agent sees the engine's processes, and enters a server's network for each fault. The engine starts
    // it again if it dies, and it ends by itself once no campaign and no fault needs it.
    void run_agent(const std::string& name) const {
        const std::string image = keys().text("agent.image");
        Strings arguments = split(
            "run --detach --restart=on-failure --pid=host --userns=host --network=none "
            "--cap-add=SYS_ADMIN --cap-add=SYS_PTRACE --cap-add=SYS_RESOURCE --cap-add=NET_ADMIN "
            "--cap-add=NET_RAW --security-opt=apparmor=unconfined --security-opt=label=disable "
            "--user=0 --entrypoint=machine-failover",
            ' ');
        arguments.insert(arguments.end(),
                         {"--name=" + name, fmt::format("--volume={}:/tmp", name),
                          fmt::format("--volume={}:{}", engine().socket(), engine_socket_in_agent), "--",
                          image, "resident", "30s"});
        try {
            engine().cli().run({"image", "inspect", "--", image});
        } catch (const ToolFailed&) {
            try {
                engine().cli().run({"pull", "--", image}, {}, keys().duration("agent.image.timeout"));
            } catch (const ToolFailed& error) {
                throw InputError(
                    fmt::format("the agent's image {} is absent and cannot be pulled ({}); make it with "
                                "`./dev image` and "
                                "`docker load -i build/image/failover.tar`, or set agent.image",
                                image, error.what()));
            }
        }
        try {
            engine().cli().run(arguments, {}, keys().duration("agent.image.timeout"));
        } catch (const ToolFailed& error) {
            // Another campaign has just made it, and its claim decides.
            if (!error.says("is already in use")) {
                throw InputError(
                    fmt::format("the agent's container does not start from {}: {}", image, error.what()));
            }
        }
    }

    AgentEntrance prepare_agent(const std::string& node) const {
        const std::string name = agent_name(node);
        const std::vector<DockerContainer> found = engine().inspect({name});
        const std::string state = found.empty() ? "" : text_of(found.front().object, "/State/Status");
        if (state != "running" && state != "restarting") {
            if (!found.empty()) {
                engine().cli().run({"rm", "--force", name});
            }
            run_agent(name);
        }
        const DockerLayout::Member& member = layout_.members.at(node);
        Element service{"service",
                        {{"name", member.service},
                         {"docker.container", member.container},
                         {"dir", escape_expansion((fs::path("/") / member.dir).string())}}};
        if (const int port = topology().service(member.service).port; port != 0) {
            service.attributes["port"] = std::to_string(port);
        }
        AgentEntrance entrance{engine().cli().command({"exec", "--interactive", name}), agent_file()};
        entrance.file.children.push_back(std::move(service));
        return entrance;
    }

    // An agent that a fault or another campaign needs refuses.
    bool remove_agent(const std::string& node) {
        try {
            const std::shared_ptr<AgentStream> stream = links_.at(node).present();
            if (!stream || stream->ask("DELETE", "/copies", {}, {10s}).status != 200) {
                return false;
            }
            engine().cli().run({"rm", "--force", agent_name(node)});
            engine().cli().run({"volume", "rm", agent_name(node)});
            return true;
        } catch (const std::runtime_error& error) {
            log::warning("could not remove container {}: {}", agent_name(node), error.what());
            return false;
        }
    }

    // One first, so that the image is pulled once and a refusal is told once.
    void bring_agents(const std::stop_token& stop) override {
        const CallLimit limit{keys().duration("agent.image.timeout"), stop};
        links_.begin()->second.open(limit);
        map_in_parallel(links_, [&](auto& link) { link.second.open(limit); });
    }

    AgentAnswer answer(const std::string& node, const AgentCall& call) override {
        if (call.is("DELETE", "/copies")) {
            return {200, {{"removed", remove_agent(node)}}};
        }
        AgentCall passed = call;
        // The service tells the agent whose network is meant.
        if (call.applies_fault() && fault_type(text_of(call.body, "/type")).family == "network") {
            passed.body["params"]["service"] = layout_.members.at(node).service;
        }
        return links_.at(node).ask(passed);
    }

    void save_logs_of(const std::string& node) const override {
        const DockerLayout::Member& member = layout_.members.at(node);
        const CommandResult logs = run_command(
            engine().cli().command({"logs", "--timestamps", "--tail=1000", member.container}), 10s);
        write_log(node, member.service, logs.output);
    }

    std::string advice_on_reach() const override {
        return "run the campaign on the engine's own machine, or in a container on that network; a published "
               "port is not used";
    }

    bool is_unsupervised(const std::string& service) const override {
        return std::ranges::none_of(layout_.members, [&](const auto& member) {
            return member.second.service == service && member.second.restarts;
        });
    }

    DockerLayout layout_;
    std::map<std::string, AgentLink> links_;  // by node
    std::mutex refreshing_;
    mutable std::mutex mutex_;
    std::map<std::string, std::string> addresses_;  // by node, as last known
    std::jthread follower_;
};

}  // namespace

ClusterKind docker_kind() {
    return {
        "docker", "The containers of a Compose project, or others by name, through the user's own docker.",
        ContainerCluster::settings() +
            Declarations{
                {"docker.recreate", SettingType::boolean, "false",
                 "Removes the Compose project with its volumes before each run, and makes it afresh."}},
        [](const Config& config, const Settings& settings, const fs::path& run_dir) {
            return std::make_unique<DockerCluster>(DockerLayout::read(config, settings), settings, run_dir);
        }};
}

}  // namespace failover
