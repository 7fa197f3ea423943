#include <future>

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/host/detached.hpp>
#include <failover/host/fault.hpp>

namespace failover {
namespace {

Descriptor open_network_of(pid_t pid) {
    return Descriptor(open(fmt::format("/proc/{}/ns/net", pid).c_str(), O_RDONLY | O_CLOEXEC));
}

std::uint64_t inode_of(const Descriptor& file) {
    struct stat found{};
    return fstat(file.get(), &found) == 0 ? found.st_ino : 0;
}

Descriptor find_network(std::uint64_t inode, const Processes& candidates) {
    for (const ProcessId& process : candidates) {
        if (Descriptor network = open_network_of(process.pid); inode_of(network) == inode) {
            return network;
        }
    }
    return {};
}

}  // namespace

Injection::Injection(const Host& host, LedgerEntry entry)
    : host_(host),
      entry_(std::move(entry)),
      params_(check_parameters(fault_type(entry_.type), entry_.params)) {
    if (params_.given("service")) {
        service_ = &host.service(params_.text("service"));
    }
}

const HostService& Injection::service() const {
    if (service_ == nullptr) {
        throw std::logic_error(entry_.type + " was given no service");
    }
    return *service_;
}

void Injection::prepare() {
    if (has_service() && service_->kind() == ServiceKind::container &&
        fault_type(entry_.type).family == "network") {
        const std::uint64_t network = inode_of(open_network_of(service_->require_running().front().pid));
        if (network == 0) {
            throw Conflict(
                fmt::format("the agent may not enter the network namespace of {}", service_->name()));
        }
        entry_.network = network == inode_of(open_network_of(getpid())) ? 0 : network;
    }
    entry_.record = host_.fault(entry_.type).plan(*this);
}

void Injection::save(Json record) {
    host_.ledger().save_record(entry_.id, record, host_.family_of(entry_.type).outlasts_reboot);
    entry_.record = std::move(record);
}

const Json& Injection::reload() {
    entry_.record = host_.ledger().find(entry_.id).value().record;
    return entry_.record;
}

Json Injection::start_helper(Duration timeout) const {
    return start_detached("helper", {{"config", host_.config().file()}, {"id", entry_.id}}, timeout);
}

bool Injection::in_network(const std::function<void()>& work) const {
    if (entry_.network == 0) {
        work();
        return true;
    }
    Descriptor network = find_network(entry_.network, service().processes());
    if (!network) {
        // A pod's namespace outlives any one of its containers.
        network = find_network(entry_.network, all_processes());
    }
    if (network) {
        // A thread of its own, which never has to find its way back.
        std::async(std::launch::async, [&] {
            check_errno(setns(network.get(), CLONE_NEWNET), "cannot enter the service's network namespace");
            work();
        }).get();
    }
    return static_cast<bool>(network);
}

}  // namespace failover
