#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/containers/docker/engine.hpp>

namespace failover {

DockerContainer::DockerContainer(Json inspected)
    : object(std::move(inspected)), name(fs::path(text_of(object, "/Name")).filename()) {}

std::string DockerContainer::label(const std::string& key) const {
    return text_of(object, "/Config/Labels/" + key);
}

std::string DockerContainer::address(const std::string& network) const {
    const Json& networks = part_of(object, "/NetworkSettings/Networks");
    if (networks.empty()) {
        return {};
    }
    const Json& chosen = networks.contains(network) ? networks.at(network) : networks.front();
    return text_of(chosen, text_of(chosen, "/IPAddress").empty() ? "/GlobalIPv6Address" : "/IPAddress");
}

std::string DockerContainer::data_dir() const {
    Strings volumes;
    for (const Json& mount : part_of(object, "/Mounts")) {
        if (mount.value("RW", false) && text_of(mount, "/Type") == "volume") {
            volumes.push_back(text_of(mount, "/Destination"));
        }
    }
    return volumes.size() == 1 ? volumes.front() : "/";
}

DockerEngine::DockerEngine() {
    try {
        const Json context = cli_.json({"context", "inspect"});
        context_ = text_of(context, "/0/Name");
        endpoint_ = text_of(context, "/0/Endpoints/docker/Host");
        cli_.environment["DOCKER_CONTEXT"] = context_;
        // Docker Desktop's socket is only a way into its virtual machine.
        constexpr std::string_view local = "unix://";
        if (cli_.run({"info", "--format", "{{.OperatingSystem}}"}).find("Docker Desktop") ==
                std::string::npos &&
            endpoint_.starts_with(local)) {
            socket_ = endpoint_.substr(local.size());
        }
        cli_.run({"ps", "--quiet", "--last", "1"});
    } catch (const ToolFailed& error) {
        throw ClusterUnreachable(fmt::format("cannot use Docker: {}", error.what()));
    }
}

std::string DockerEngine::describe() const {
    return fmt::format("Docker context {} ({})", context_, endpoint_);
}

std::vector<DockerContainer> DockerEngine::inspect(const Strings& names) const {
    Strings arguments{"container", "inspect", "--"};
    std::ranges::copy_if(split(cli_.run({"ps", "--all", "--format", "{{.Names}}"}), '\n'),
                         std::back_inserter(arguments),
                         [&](const std::string& name) { return contains(names, name); });
    std::vector<DockerContainer> containers;
    for (Json& inspected : arguments.back() == "--" ? Json() : cli_.json(arguments)) {
        containers.emplace_back(std::move(inspected));
    }
    return containers;
}

std::map<std::string, std::vector<DockerContainer>> DockerEngine::project(const std::string& name) const {
    const std::string names = cli_.run(
        {"ps", "--all", "--format", "{{.Names}}", "--filter", "label=com.docker.compose.project=" + name});
    std::map<std::string, std::vector<DockerContainer>> services;
    for (DockerContainer& container : inspect(split(names, '\n'))) {
        if (container.label("com.docker.compose.oneoff") != "True") {
            services[container.label("com.docker.compose.service")].push_back(std::move(container));
        }
    }
    return services;
}

std::string DockerEngine::lacks_project(const std::string& name) const {
    return fmt::format(
        "{} has no container of project {}; start it with `docker compose up -d`, or see "
        "`docker compose ls` for its name",
        describe(), name);
}

void DockerEngine::recreate_project(const DockerContainer& member,
                                    const std::function<void()>& announce) const {
    const std::string name = member.label("com.docker.compose.project");
    const fs::path folder = member.label("com.docker.compose.project.working_dir");
    CliTool compose{{"docker", "compose"}, cli_.environment};
    try {
        compose.run({"version", "--short"});
    } catch (const ToolFailed&) {
        compose.prefix = {"docker-compose"};
    }
    compose.prefix.insert(compose.prefix.end(), {"--project-name", name, "--project-directory", folder});
    for (const auto& [flag, key] :
         {std::pair{"--file", "config_files"}, {"--env-file", "environment_file"}}) {
        for (const std::string& file :
             split(member.label(std::string("com.docker.compose.project.") + key))) {
            if (!fs::is_regular_file(folder / file)) {
                throw InputError(
                    fmt::format("project {} cannot be made afresh, since it was made from {}, "
                                "which is not on this machine",
                                name, (folder / file).string()));
            }
            compose.prefix.insert(compose.prefix.end(), {flag, folder / file});
        }
    }
    // Naming the services brings back those of a profile too.
    Strings down{"down", "--volumes", "--timeout", "1"};
    Strings up{"up", "--detach"};
    for (const auto& [service, containers] : project(name)) {
        down.push_back(service);
        up.insert(up.end(), {"--scale", fmt::format("{}={}", service, containers.size()), service});
    }
    // A variable that the shell had then, or an edit since, would make another system of it.
    Strings rehearsal{"--dry-run"};
    rehearsal.insert(rehearsal.end(), up.begin(), up.end());
    const CommandResult planned = run_command(compose.command(rehearsal), 2min);
    const Strings said = split(planned.output, '\n');
    const auto change =
        std::ranges::find_if(said, [](const std::string& line) { return line.ends_with(" Recreate"); });
    if (!planned.ok() || change != said.end()) {
        throw InputError(
            fmt::format("project {} was left as it is, since its files and this shell's variables would not "
                        "make the same again ({}); set the variables that it was started with, or apply the "
                        "change with `docker compose up -d`",
                        name,
                        change != said.end() ? *change
                        : said.empty()       ? planned.describe()
                                             : said.back()));
    }
    announce();
    compose.run(down, {}, 10min);
    compose.run(up, {}, 10min);
}

}  // namespace failover
