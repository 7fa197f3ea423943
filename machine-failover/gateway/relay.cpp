#include <iostream>

#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <machine-failover/agent/request_body.hpp>
#include <machine-failover/agent/watchdog.hpp>
#include <machine-failover/gateway/relay.hpp>
#include <machine-failover/gateway/relay_request.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

fs::path state_root(const RelayRequest& relayed) {
    const passwd* const user = getpwuid(geteuid());
    const fs::path home = user != nullptr ? user->pw_dir : "/";
    if (!relayed.state_dir.empty()) {
        return home / relayed.state_dir;
    }
    return geteuid() == 0 ? "/var/lib/machine-failover" : home / ".local/state/machine-failover";
}

// The watchdog heals from the file that is stored beside the ledger. So that file changes only while the node
// is idle, and never under a request that relies on it.
class Relay {
public:
    Relay(const Families& families, RelayRequest relayed)
        : families_(families),
          relayed_(std::move(relayed)),
          root_(state_root(relayed_)),
          stored_(relay_file(root_, relayed_.node)),
          dir_(stored_.parent_path()) {}

    AgentReply answer() {
        refuse_foreign_state();
        if (relayed_.request.method == "GET" && !is_stored()) {
            return look();
        }
        if (relayed_.request.method != "DELETE" || !fs::exists(stored_)) {
            hold_own_file();
        }
        const Host host(stored_, families_);
        if (relayed_.request.method == "PUT" && relayed_.request.path == "/v1/claim") {
            refuse_if_neighbour_is_claimed();
        }
        // No resident agent replaces a watchdog that was killed, or that a reboot ended.
        if (!host.ledger().in_force().empty()) {
            ensure_watchdog(host);
        }
        return handle_request(host, relayed_.request);
    }

private:
    std::string file_text(const fs::path& state_dir) const {
        Element file = relayed_.file;
        file.children.push_back(property_element("protect.ports", join(relayed_.protected_ports)));
        file.children.push_back(property_element("state.dir", state_dir.string()));
        return to_xml(file);
    }

    // The stored file holds commands, which whoever owns its directory could replace.
    void refuse_foreign_state() const {
        for (const fs::path& path : {root_, dir_.parent_path(), dir_}) {
            struct stat status{};
            if (stat(path.c_str(), &status) == 0 && status.st_uid != geteuid() && status.st_uid != 0) {
                throw InputError(
                    fmt::format("{} belongs to another user; set remote.state.dir", path.string()));
            }
        }
    }

    bool is_stored() const { return fs::exists(stored_) && read_file(stored_) == file_text(dir_); }

    // Leaves nothing on the host.
    AgentReply look() const {
        const TempDir scratch;
        write_file(scratch / "agent.xml", file_text(fs::exists(stored_) ? dir_ : scratch.path()), 0600);
        return handle_request(Host(scratch / "agent.xml", families_), relayed_.request);
    }

    void hold_own_file() {
        std::error_code error;
        if (fs::create_directories(dir_, error)) {
            fs::permissions(dir_, fs::perms::owner_all);
        }
        if (error) {
            throw InputError(fmt::format("cannot make {}: {}; set remote.state.dir or ssh.sudo",
                                         dir_.string(), error.message()));
        }
        lock_ = open_file(dir_, O_RDONLY | O_DIRECTORY);
        if (!wait_for([this] { return try_to_hold(); }, 20s)) {
            throw Conflict("a gateway with other services or settings is using this node");
        }
    }

    bool take_lock(int mode) const { return flock(lock_.get(), mode | LOCK_NB) == 0; }

    bool try_to_hold() const {
        if (!is_stored() && take_lock(LOCK_EX) && !is_stored()) {
            store();
        }
        if (take_lock(LOCK_SH) && is_stored()) {
            return true;
        }
        take_lock(LOCK_UN);
        return false;
    }

    void store() const {
        refuse_if_in_use();
        const fs::path draft = dir_ / "draft.xml";
        replace_file(draft, file_text(dir_), 0600);
        const Host host(draft, families_);
        for (const Family& family : families_) {
            if (family.prepare) {
                family.prepare(host);
            }
        }
        fs::rename(draft, stored_);
    }

    void refuse_if_in_use() const {
        if (!fs::exists(stored_)) {
            return;
        }
        Ledger ledger(dir_ / "ledger.db");
        if (const auto claim = ledger.claim()) {
            throw Conflict("this node is claimed by " + claim->owner);
        }
        if (const auto faults = ledger.in_force(); !faults.empty()) {
            throw Conflict(
                fmt::format("{} is still in force from a gateway with other services or settings; "
                            "`failover heal` undoes it",
                            faults[0].type));
        }
    }

    // Another campaign may know this host by another node name, or through its resident agent.
    void refuse_if_neighbour_is_claimed() const {
        const std::string owner =
            RequestBody(relayed_.request.body, {"claim", "owner", "lease_ms", "cluster"}).text("owner");
        std::vector<fs::path> dirs(fs::directory_iterator(dir_.parent_path()), {});
        dirs.push_back(root_);
        for (const fs::path& dir : dirs) {
            if (dir == dir_ || !fs::exists(dir / (dir == root_ ? "ledger.db" : stored_.filename()))) {
                continue;
            }
            if (const auto claim = Ledger(dir / "ledger.db").claim(); claim && claim->owner != owner) {
                throw Conflict("this host is claimed by " + claim->owner);
            }
        }
    }

    const Families& families_;
    RelayRequest relayed_;
    fs::path root_;
    fs::path stored_;
    fs::path dir_;
    Descriptor lock_;  // shared while a request relies on the stored file, exclusive while that is replaced
};

RelayRequest read_relayed(const Strings& arguments) {
    const bool by_salt = arguments.size() == 2 && arguments[0] == "salt";
    std::string line;
    if (!std::getline(std::cin, line)) {
        throw InputError("the relay got nothing on its standard input, which a node's command must pass on");
    }
    RelayRequest relayed = decode_relay_requests(line).at(by_salt ? arguments[1] : "");
    if (!is_plain_name(relayed.node)) {
        throw InputError(fmt::format("'{:.80}' cannot be a node's name", relayed.node));
    }
    // Behind a port forwarding, sshd listens on another port than the gateway dials.
    if (const Strings connection = split(join(arguments, " "), ' '); !by_salt && connection.size() == 5) {
        relayed.protected_ports.push_back(connection.back());
    }
    return relayed;
}

AgentReply reply_or_error(const std::function<AgentReply()>& answer) {
    try {
        return answer();
    } catch (const InputError& error) {
        return error_reply(400, error.what());
    } catch (const Conflict& error) {
        return error_reply(409, error.what());
    } catch (const std::exception& error) {
        return error_reply(500, error.what());
    }
}

}  // namespace

fs::path relay_file(const fs::path& state_root, const std::string& node) {
    return state_root / "nodes" / node / "agent.xml";
}

AgentReply answer_relayed(const Families& families, RelayRequest relayed) {
    return reply_or_error([&] { return Relay(families, std::move(relayed)).answer(); });
}

AgentReply refusal_to_remove(const std::function<AgentReply(const std::string& path)>& get) {
    const AgentReply status = get("/v1/status");
    const AgentReply faults = get("/v1/faults");
    if (status.status != 200 || faults.status != 200) {
        return status.status != 200 ? status : faults;
    }
    if (const std::string owner = status.body.value("claimed_by", ""); !owner.empty()) {
        return error_reply(409, "this node is claimed by " + owner);
    }
    return faults.body.value("faults", Json::array()).empty()
               ? AgentReply{200, Json::object()}
               : error_reply(409, "a fault is in force on this node");
}

int relay_main(const Families& families, const Strings& arguments) {
    write_all(
        STDOUT_FILENO,
        encode_reply(reply_or_error([&] { return answer_relayed(families, read_relayed(arguments)); })));
    return 0;
}

}  // namespace failover
