#include <fcntl.h>
#include <fmt/core.h>

#include <tests/machine-failover/fleet/fleet.hpp>

namespace failover {
namespace {

void await_line(const fs::path& log, std::string_view words) {
    if (!wait_for([&] { return read_file(log).find(words) != std::string::npos; }, 60s)) {
        throw std::runtime_error(fmt::format("no '{}' in {}: {}", words, log.string(), tail_file(log, 10)));
    }
}

}  // namespace

std::string property(const std::string& name, const std::string& value) {
    return fmt::format("<property name=\"{}\" value=\"{}\"/>\n", name, value);
}

Fleet::Fleet(int nodes) : bed_(nodes), dir_(bed_[0].dir.parent_path()) {
    write_file(dir_ / "token", bed_[0].endpoint().token);
    for (std::size_t index = 0; index < size(); ++index) {
        fs::create_directory(bed_[index].dir / "lib");
        fs::create_directory(bed_[index].dir / "bin");
        fs::create_symlink(built_program("machine-failover"), bed_[index].dir / "bin/machine-failover");
    }
}

void Fleet::shell(const std::string& script) const {
    Command command = shell_command("set -e\n" + script);
    command.directory = dir_;
    if (const CommandResult result = run_command(command, 60s); !result.ok()) {
        throw std::runtime_error(script + ' ' + result.describe());
    }
}

Subprocess& Fleet::launch(const std::string& name, Command command) {
    const Descriptor log = open_file(dir_ / (name + ".log"), O_WRONLY | O_CREAT | O_TRUNC);
    command.output = command.errors = log.get();
    command.directory = command.directory.empty() ? dir_ : command.directory;
    return processes_.emplace_back(command);
}

Subprocess& Fleet::launch_on_host(std::size_t index, const std::string& name, const std::string& script) {
    const TestNode& node = bed_[index];
    const std::string mounts =
        "mount -t tmpfs tmpfs /run; mount --bind lib /var/lib; mount --bind bin /usr/local/bin\n";
    return launch(
        node.name + '/' + name,
        node.inside({.argv = {"unshare", "--mount", "sh", "-ec", mounts + script}, .directory = node.dir}));
}

void Fleet::start_etcd() {
    Strings members;
    for (std::size_t index = 0; index < size(); ++index) {
        members.push_back(fmt::format("{}=http://{}:2380", bed_[index].name, bed_[index].address));
    }
    for (std::size_t index = 0; index < size(); ++index) {
        const TestNode& node = bed_[index];
        fs::create_directory(node.dir / "etcd");
        write_file(
            node.dir / "etcd.sh",
            fmt::format("echo $$ > ../etcd.pid; exec etcd --name {0} --data-dir data --pre-vote "
                        "--listen-client-urls http://{1}:2379 --advertise-client-urls http://{1}:2379 "
                        "--listen-peer-urls http://{1}:2380 --initial-advertise-peer-urls http://{1}:2380 "
                        "--initial-cluster {2}",
                        node.name, node.address, join(members, ",")));
        launch(node.name + "/etcd",
               node.inside({.argv = {"sh", "../etcd.sh"}, .directory = node.dir / "etcd"}));
    }
    for (std::size_t index = 0; index < size(); ++index) {
        await_line(bed_[index].dir / "etcd.log", "ready to serve client requests");
    }
}

std::string Fleet::etcd_service(const std::string& node) const {
    return fmt::format(R"(<service name="etcd" port="2379" pidfile="{0}/etcd.pid" dir="{0}/etcd">
                            <start>exec sh ../etcd.sh</start>
                          </service>)",
                       (dir_ / node).string());
}

bool Fleet::etcd_is_paused(std::size_t index) {
    return is_stopped(identify_process(std::stoi(read_file(bed_[index].dir / "etcd.pid"))).value());
}

void Fleet::start_sshd(const std::string& options) {
    // The servers see these users in the place of the machine's.
    write_file(
        dir_ / "passwd",
        fmt::format(
            "root:*:0:0::{0}:/bin/sh\nadmin:*:0:0::{0}:/bin/sh\n"
            "deploy:*:4242:4242::{0}:/bin/sh\nsre:*:4244:4244::{0}:/bin/sh\nsshd:*:4243:4243::/:/bin/false\n",
            dir_.string()));
    write_file(
        dir_ / "sudoers",
        "deploy ALL=(root) NOPASSWD: /usr/local/bin/machine-failover relay *\nsre ALL=(root) NOPASSWD: ALL\n"
        "Defaults secure_path=/usr/local/bin:/usr/sbin:/usr/bin, !fqdn\n",
        0440);
    shell("ssh-keygen -q -N '' -t ed25519 -f key; cp key.pub authorized_keys; chmod 644 authorized_keys");
    for (std::size_t index = 0; index < size(); ++index) {
        const TestNode& node = bed_[index];
        shell(
            fmt::format("for type in ecdsa ed25519; do ssh-keygen -q -N '' -t $type -f {0}/$type; done\n"
                        "echo \"[{1}]:{2} $(cat {0}/ed25519.pub)\" >> known_hosts",
                        node.name, node.address, ssh_port));
        write_file(node.dir / "sshd_config",
                   fmt::format("{3}\nPort {2}\nHostKey {0}/ecdsa\nHostKey {0}/ed25519\nPidFile none\n"
                               "AuthorizedKeysFile {1}/authorized_keys\nStrictModes no\nUsePAM no\n",
                               node.dir.string(), dir_.string(), ssh_port, options));
        launch_on_host(
            index, "sshd",
            "mkdir /run/sshd; mount --bind ../passwd /etc/passwd; mount --bind ../sudoers /etc/sudoers\n"
            "exec /usr/sbin/sshd -D -e -f \"$PWD/sshd_config\"");
    }
    for (std::size_t index = 0; index < size(); ++index) {
        await_line(bed_[index].dir / "sshd.log", "Server listening");
    }
}

std::string Fleet::ssh_properties() const {
    return property("ssh.key", dir_ / "key") + property("ssh.known.hosts", dir_ / "known_hosts");
}

std::string Fleet::nodes(const std::function<std::string(const TestNode&)>& road) {
    std::string text;
    for (std::size_t index = 0; index < size(); ++index) {
        const TestNode& node = bed_[index];
        text += fmt::format("<node name=\"{}\" address=\"{}\" {}/>\n", node.name, node.address, road(node));
    }
    return text;
}

std::string Fleet::ssh_nodes(const std::string& user) {
    return nodes(
        [&](const TestNode& node) { return fmt::format("ssh=\"{}@{}:{}\"", user, node.address, ssh_port); });
}

Subprocess& Fleet::start_gateway(const std::string& elements) {
    write_file(dir_ / "gateway.xml", "<configuration>\n" + property("token.file", "token") +
                                         property("state.dir", "gateway") + elements + "</configuration>");
    Subprocess& gateway =
        launch("gateway", {.argv = {built_program("machine-failover"), "serve", "--config", "gateway.xml"},
                           .environment = {{"SSH_AUTH_SOCK", dir_ / "ssh-agent.socket"}}});
    await_line(dir_ / "gateway.log", "listens on");
    return gateway;
}

AgentEndpoint Fleet::through_gateway(const std::string& node) const {
    return {.url = fmt::format("http://127.0.0.1:{}/v1/nodes/{}", default_agent_port, node),
            .token = read_secret(dir_ / "token")};
}

bool Fleet::was_faulted() const {
    return std::ranges::any_of(fs::recursive_directory_iterator(dir_), [](const fs::directory_entry& file) {
        return file.path().filename() == "audit.jsonl" &&
               read_file(file.path()).find("\"applying\"") != std::string::npos;
    });
}

}  // namespace failover
