// A Docker engine, as the user's `docker` finds it, and its containers as plain values. Thread-safe.
#pragma once

#include <failover/containers/cli_tool.hpp>

namespace failover {

struct DockerContainer {
    // From `docker inspect`.
    explicit DockerContainer(Json inspected);

    std::string label(const std::string& key) const;
    // In `network`, or with no such name in its first. Empty while it does not run.
    std::string address(const std::string& network) const;
    // Where its volume is mounted, or "/" unless it has exactly one.
    std::string data_dir() const;

    Json object;
    std::string name;
};

class DockerEngine {
public:
    // Keeps to the context that is current now. Throws ClusterUnreachable.
    DockerEngine();

    const CliTool& cli() const { return cli_; }
    // "context default (unix:///run/docker.sock)"
    std::string describe() const;
    // The path of its socket on its own machine.
    const std::string& socket() const { return socket_; }

    // Both throw ToolFailed. The first leaves out a name that no container has.
    std::vector<DockerContainer> inspect(const Strings& names) const;
    // By Compose service, without the containers of `compose run`.
    std::map<std::string, std::vector<DockerContainer>> project(const std::string& name) const;
    // The message for a project that is down or misspelt.
    std::string lacks_project(const std::string& name) const;

    // Removes the project of `member` with its volumes, and makes it again from its files. Throws InputError,
    // before it calls `announce`, if they are not here or would make something else; and ToolFailed.
    void recreate_project(const DockerContainer& member, const std::function<void()>& announce) const;

private:
    CliTool cli_{{"docker"}};
    std::string context_;
    std::string endpoint_;
    std::string socket_ = "/var/run/docker.sock";
};

}  // namespace failover
