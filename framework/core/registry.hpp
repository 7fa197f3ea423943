// Every component by name. It is filled by one thread at start-up and only read afterwards.
#pragma once

#include <failover/base/error.hpp>
#include <failover/core/action.hpp>
#include <failover/core/client.hpp>
#include <failover/core/cluster_checker.hpp>
#include <failover/core/data_validator.hpp>
#include <failover/core/external_tool.hpp>
#include <failover/core/policy.hpp>

namespace failover {

template <typename Interface, typename... Extra>
struct Component {
    std::string name;
    std::string help;
    Declarations settings;  // several components may declare the same key
    std::function<std::unique_ptr<Interface>(const Context&, Extra...)> make;
    // A top-level element that it reads. A tool with one runs whenever the configuration has that element.
    std::string element;
    bool always = false;  // a tool that runs without being named, or a provider that joins a system's own
    // Giving one of these keys chooses the component, in the place of the system's own.
    Strings chosen_by;
    // Of a data validator: the tool that checks the data of earlier tasks for it.
    std::string companion;
    // Optional, and called if the component is not chosen: says what of the configuration goes unused then,
    // or nothing. May throw InputError.
    std::function<std::string(const Context&)> if_unused;
    bool inert = false;     // it does nothing, and is the default of its kind
    std::string roles_key;  // of a cluster checker: a key without which it tells no roles
};

// Which nodes of a system's service answer reads from a copy of their own.
enum class Copies {
    some,  // as many as answer a read before the first fault
    all,
    none,
};

// A kind of distributed system: what `system` names.
struct System {
    std::string name;   // "redis"
    std::string title;  // "Redis", with which the names of its components begin
    std::string help;
    std::string service;  // the one that clients talk to
    Declarations settings;
    std::string model = "register";        // its default workload, whose operations its client offers
    std::string promise = "linearizable";  // or "durable": only that acknowledged writes last
    // A client pinned to `node`, or with an empty name one that finds the leader by itself.
    std::function<std::unique_ptr<Client>(const Context&, const std::string& node)> client;
    std::string example;  // the one in conf/examples that `failover init` starts from
    // What its client offers besides, such as "cas". The system runs each workload whose operations it
    // offers.
    Strings operations{"delete"};
    Copies copies = Copies::some;
    // Optional: whether the system is meant to serve all of its data while the nodes `down` of one service
    // are out of action. `members` are as the task found them, and may be empty. By default it takes a
    // majority.
    std::function<bool(const Context&, const Service&, const Strings& down, const Members& members)>
        can_serve;
};

namespace workload {
class Workload;
struct Options;
}  // namespace workload

// What clients do during a task, and how that is judged: what `workload` names.
struct WorkloadType {
    // Every key that the workload uses begins with `prefix`, which no other workload is given.
    using Maker = std::function<std::unique_ptr<workload::Workload>(const Context&, const workload::Options&,
                                                                    const std::string& prefix)>;

    std::string name;
    std::string help;
    Strings operations;  // those that a system must offer
    Maker make;          // for one task
    Declarations settings;
    Strings optional_operations;  // those that it uses where they are offered
    // Optional, for the external data validator of a system whose default workload this is. That judges it
    // again and again during the whole campaign.
    Maker make_lasting;
};

// What <cluster kind> names.
struct ClusterKind {
    std::string name;
    std::string help;
    Declarations settings;
    // Reads and checks <cluster>, and touches no machine. Throws InputError. Its arguments outlive the
    // cluster, and `run_dir` is empty while a configuration is only being checked.
    std::function<std::unique_ptr<Cluster>(const Config&, const Settings&, const fs::path& run_dir)> make;
};

template <typename Entry>
class Catalog {
public:
    explicit Catalog(std::string kind) : kind_(std::move(kind)) {}

    void add(Entry entry) {
        if (find_named(entries_, entry.name) != nullptr) {
            throw InputError(kind_ + " '" + entry.name + "' is registered twice");
        }
        entries_.push_back(std::move(entry));
    }

    // Throws InputError, with the nearest known name.
    const Entry& at(std::string_view name) const {
        const Entry* const entry = find_named(entries_, name);
        if (entry == nullptr) {
            throw InputError(unknown_name(kind_, name, names_of(entries_)));
        }
        return *entry;
    }

    const std::vector<Entry>& all() const { return entries_; }

private:
    std::string kind_;
    std::vector<Entry> entries_;
};

struct Registry {
    Catalog<ActionType> actions{"action type"};
    Catalog<Component<ActionProvider>> providers{"action provider"};
    Catalog<Component<Policy, const std::vector<Offer>&, std::uint64_t>> policies{"policy"};  // and a seed
    Catalog<Component<DataValidator>> validators{"data validator"};
    Catalog<Component<ClusterChecker>> checkers{"cluster checker"};
    Catalog<Component<ExternalTool>> tools{"external tool"};
    Catalog<System> systems{"system"};
    Catalog<WorkloadType> workloads{"workload"};
    Catalog<ClusterKind> clusters{"kind of cluster"};

    // The keys of clients, budgets and every component, each once.
    Declarations settings() const;
};

// The defaults, which do nothing: NullActionProvider, NullDataValidator, NullClusterChecker,
// NullExternalTool.
void register_null_components(Registry& registry);

}  // namespace failover
