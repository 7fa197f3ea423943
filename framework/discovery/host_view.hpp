// What one host runs, read by SSH from its /proc. Nothing there is changed. An object belongs to one thread.
// Every failure is a std::runtime_error that names the cause.
#pragma once

#include <set>

#include <machine-failover/ssh/openssh.hpp>

namespace failover {

struct Listener {
    int pid = 0;
    int parent = 0;
    Strings arguments;
    std::map<int, Strings> ports;        // with the addresses on which each is open; a wildcard is left out
    std::map<int, std::string> sockets;  // for each port, one local address as /proc/net/tcp writes it
};

struct ProcessDetails {
    std::string user;  // numbers, like `group`
    std::string group;
    Strings other_groups;
    std::string umask;
    std::string open_files_limit;
    std::string parent_name;  // empty if that is process 1
    std::string program;
    std::string directory;
    std::string output;  // the file that takes its standard output, if any
    Strings environment;
    Strings open_files;
    std::string unit;              // the systemd service whose cgroup holds it, if any
    bool is_main_process = false;  // of that unit
    std::string pidfile;
    std::string init_script;  // one that says that the service runs
};

class HostView {
public:
    HostView(const Settings& settings, const SshAddress& address);

    bool is_root() const { return is_root_; }
    bool has_sudo() const { return has_sudo_; }
    // The host's own end of the SSH connection.
    const std::string& login_address() const { return login_address_; }
    const std::vector<Listener>& listeners() const { return listeners_; }
    // The local and the remote address of its TCP connections.
    const std::set<std::pair<std::string, std::string>>& links() const { return links_; }

    // `init_scripts` are the names to try in /etc/init.d.
    ProcessDetails details(const Listener& process, const Strings& init_scripts);

private:
    // The lines that `script` gives to `say`, each split into its words.
    std::vector<Strings> ask(const std::string& script);
    void read_listeners();

    OpenSsh shell_;
    bool is_root_ = false;
    bool has_sudo_ = false;
    std::string login_address_;
    std::vector<Listener> listeners_;
    std::set<std::pair<std::string, std::string>> links_;
};

}  // namespace failover
