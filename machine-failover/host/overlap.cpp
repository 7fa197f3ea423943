#include <machine-failover/host/overlap.hpp>

namespace failover {
namespace {

bool reaches_service(const LedgerEntry& entry, const FaultType& type, const HostService& service) {
    const auto named = entry.params.find("service");
    // A full filesystem is full for every service on it.
    return type.service != ServiceUse::required || type.name == "DiskFull" ||
           (named != entry.params.end() && named->second == service.name());
}

std::vector<LedgerEntry> other_faults_on(const Host& host, const HostService& service,
                                         const std::string& fault,
                                         const std::function<bool(const FaultType&)>& wanted) {
    std::vector<LedgerEntry> entries = host.ledger().in_force();
    std::erase_if(entries, [&](const LedgerEntry& entry) {
        const FaultType* const type = find_named(fault_types(), entry.type);
        return entry.id == fault || type == nullptr || !wanted(*type) ||
               !reaches_service(entry, *type, service);
    });
    return entries;
}

}  // namespace

Strings faults_that_may_end(const Host& host, const HostService& service, const std::string& fault) {
    const auto ends_services = [](const FaultType& type) {
        return type.may_end_service || type.fault_class == FaultClass::down ||
               type.name == "RestartProcess" || type.name == "Reboot";
    };
    Strings ids;
    for (const LedgerEntry& entry : other_faults_on(host, service, fault, ends_services)) {
        // A fault that found the service dead did not end it.
        if (entry.record.value("should_run", true)) {
            ids.push_back(entry.id);
        }
    }
    if (std::string healed = service.late_exit_cause(); !healed.empty() && !contains(ids, healed)) {
        ids.push_back(std::move(healed));
    }
    return ids;
}

std::vector<LedgerEntry> faults_that_hinder_start(const Host& host, const HostService& service,
                                                  const std::string& fault) {
    return other_faults_on(host, service, fault, [](const FaultType& type) {
        return type.may_end_service && type.fault_class == FaultClass::held;
    });
}

}  // namespace failover
