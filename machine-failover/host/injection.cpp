#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <machine-failover/host/detached.hpp>
#include <machine-failover/host/fault.hpp>
#include <machine-failover/host/namespaces.hpp>
#include <machine-failover/host/site.hpp>

namespace failover {
namespace {

// This long after its lease, the kernel has ended a network fault even if applying it was slow.
constexpr Duration surely_expired_after = 30s;

}  // namespace

Injection::Injection(const Host& host, LedgerEntry entry)
    : host_(host),
      entry_(std::move(entry)),
      params_(check_parameters(fault_type(entry_.type), entry_.params)) {
    if (!has_service()) {
        return;
    }
    for (const HostService* declared : host.services()) {
        service_ = declared->name() == params_.text("service") ? declared : service_;
    }
    // A network fault is undone without its service, so a declaration that no longer loads cannot hinder
    // that.
    if (service_ == nullptr && fault_type(entry_.type).family != "network") {
        recorded_service_ = recorded_service(host, entry_);
        service_ = recorded_service_.get();
    }
}

const HostService& Injection::service() const {
    if (!has_service()) {
        throw std::logic_error(entry_.type + " was given no service");
    }
    return service_ != nullptr ? *service_ : host_.service(params_.text("service"));
}

void Injection::prepare() {
    entry_.site = describe_site(host_, has_service() ? &service() : nullptr);
    if (has_service() && service().kind() == ServiceKind::container &&
        fault_type(entry_.type).family == "network") {
        const ProcessId process = service().require_running().front();
        const std::uint64_t inode = namespace_of(process.pid, "net");
        if (inode == 0) {
            throw Conflict(
                fmt::format("the agent may not enter the network namespace of {}", service().name()));
        }
        entry_.network = inode == own_namespace("net") ? 0 : inode;
        entry_.site["container"] = process;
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

std::uint64_t Injection::network() const {
    return entry_.network != 0 ? entry_.network : site_namespace(entry_, "net");
}

std::optional<ProcessId> Injection::container_process() const {
    if (!entry_.site.contains("container") || site_namespace(entry_, "pid") != own_namespace("pid")) {
        return std::nullopt;
    }
    const ProcessId process = entry_.site.at("container");
    return is_alive(process) ? std::optional(process) : std::nullopt;
}

Descriptor Injection::find_network() const {
    const std::optional<ProcessId> container = container_process();
    if (Descriptor own = container ? open_network_of(container->pid) : Descriptor();
        inode_of(own) == network()) {
        return own;
    }
    // A pod's namespace outlives any one of its containers.
    const VisibleNetworks visible = visible_networks();
    if (Descriptor found = visible.open(network())) {
        return found;
    }
    // A namespace that is not found has gone only if this process sees all that the agent saw.
    const bool same_view = site_namespace(entry_, "pid") == own_namespace("pid") &&
                           site_namespace(entry_, "user") == own_namespace("user");
    const bool seen_gone = same_view && (entry_.network != 0 ? !container_process() : visible.complete);
    if (!seen_gone && site_namespace(entry_, "net") != 0 && entry_.overdue < surely_expired_after) {
        throw Conflict(
            "it was applied in a network namespace that cannot be reached from here; run `heal` where the "
            "agent ran");
    }
    return {};
}

bool Injection::in_network(const std::function<void()>& work) const {
    if (network() == 0 || network() == own_namespace("net")) {
        work();
        return true;
    }
    const Descriptor found = find_network();
    if (found) {
        run_in_network(found, work);
    }
    return static_cast<bool>(found);
}

bool Injection::has_left_network() const {
    if (!entry_.site.contains("container") || site_namespace(entry_, "pid") != own_namespace("pid")) {
        return false;
    }
    // The pid command may be slow, so it is asked only once the first process has gone.
    const std::optional<ProcessId> first = container_process();
    const Processes now = first                 ? Processes{*first}
                          : service_ != nullptr ? service_->processes()
                                                : Processes();
    const std::uint64_t inode = now.empty() ? 0 : namespace_of(now.front().pid, "net");
    return inode != 0 && inode != network();
}

bool Injection::is_container_held_down() const {
    return entry_.network != 0 && !host_.ledger().holds(params_.text("service"), HoldKind::down).empty();
}

}  // namespace failover
