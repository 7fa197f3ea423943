// The fault types that an agent knows. The framework makes its Actions from this list, and the agent checks
// requests against it. It never changes, so threads may share it.
#pragma once

#include <failover/base/proof.hpp>
#include <failover/base/settings.hpp>

namespace failover {

enum class FaultClass {
    held,      // lasts until it is undone
    down,      // healed by starting the service again
    one_shot,  // over when the request returns
};

// "held", "down" or "one-shot".
std::string_view to_string(FaultClass fault_class);

// Whether a request names a service, in the parameter `service`.
enum class ServiceUse { none, optional, required };

struct FaultType {
    std::string name;
    FaultClass fault_class = FaultClass::held;
    std::string help;
    bool destructive = false;  // needs consent in safety.allow
    ServiceUse service = ServiceUse::none;
    Declarations parameters;  // without `service`
    std::string family;       // filled in by fault_types()
    ContactKind contact;
    // A sound service may exit because of this fault, and is then started again.
    bool may_end_service = false;
    // Optional: whether, with these checked parameters, a service cannot serve while the fault is in force.
    // `port` is that service's, or 0. A fault of class `down` always disables.
    std::function<bool(const Settings& params, int port)> disables;
    // Optional: how long the fault can keep a request to that service waiting. The service counts as disabled
    // if that is as long as its clients wait.
    std::function<Duration(const Settings& params, int port)> stall;
    std::string verb;  // for a summary, as in "killing etcd on n1"; if empty, the name stands there
    bool restarts_service = false;  // of class `down`, it starts the service by itself while it lasts
};

// For FaultType::disables.
inline bool always_disables(const Settings& /*params*/, int /*port*/) {
    return true;
}

using FaultTypes = std::vector<FaultType>;
using FaultParameters = std::map<std::string, std::string>;

const FaultTypes& fault_types();
// Throws InputError, with the nearest known name.
const FaultType& fault_type(std::string_view name);
// A request's parameters, `service` among them. Throws InputError.
Settings check_parameters(const FaultType& type, const FaultParameters& parameters);

// One file each.
FaultTypes process_fault_types();
FaultTypes network_fault_types();
FaultTypes disk_fault_types();
FaultTypes resource_fault_types();
FaultTypes machine_fault_types();

}  // namespace failover
