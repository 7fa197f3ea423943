#include <fmt/core.h>
#include <sys/stat.h>

#include <failover/base/error.hpp>
#include <machine-failover/host/configuration.hpp>
#include <machine-failover/host/namespaces.hpp>
#include <machine-failover/host/site.hpp>

namespace failover {
namespace {

// The kernel gives the machine's first pid namespace this inode. That namespace never ends.
constexpr std::uint64_t initial_pid_namespace = 0xEFFFFFFC;

std::string file_identity(const std::string& path) {
    struct stat found{};
    return stat(path.c_str(), &found) == 0 ? fmt::format("{}:{}", found.st_dev, found.st_ino) : "";
}

Json own_namespaces() {
    Json inodes;
    for (const char* const kind : {"net", "pid", "mnt", "user"}) {
        inodes[kind] = own_namespace(kind);
    }
    return inodes;
}

// With every variable but the secrets expanded, since the properties may change too.
Json element_to_json(const Element& element, const Config& config, const Variables& variables) {
    const auto expanded = [&](std::string_view text) {
        return expand_text(text, element.origin, config.properties(), variables, Secrets::kept);
    };
    Json json{{"name", element.name},
              {"text", expanded(trim(element.text))},
              {"file", element.origin.file.string()},
              {"attributes", Json::object()},
              {"children", Json::array()}};
    for (const auto& [name, value] : element.attributes) {
        json["attributes"][name] = expanded(value);
    }
    for (const Element& child : element.children) {
        json["children"].push_back(element_to_json(child, config, variables));
    }
    return json;
}

Element element_from_json(const Json& json) {
    Element element{.name = json.at("name"),
                    .attributes = json.at("attributes"),
                    .text = json.at("text"),
                    .origin = {json.at("file").get<std::string>()}};
    for (const Json& child : json.at("children")) {
        element.children.push_back(element_from_json(child));
    }
    return element;
}

Json declaration_of(const Host& host, const HostService& service) {
    const Variables variables{{"service.name", service.name()},
                              {"service.dir", service.dir().string()},
                              {"service.port", std::to_string(service.port())}};
    for (const Element& element : host.config().elements()) {
        if (element.name == "service" &&
            trim(host.config().expand(element.attributes.at("name"), element.origin)) == service.name()) {
            return element_to_json(element, host.config(), variables);
        }
    }
    return nullptr;
}

// The managed service of today's file that runs the same commands in the same directory, or null.
const HostService* renamed_to(const Host& host, const HostService& old, const Json& declaration) {
    for (const HostService* service : host.services()) {
        if (service->kind() == ServiceKind::managed && service->dir() == old.dir() &&
            declaration_of(host, *service).at("children") == declaration.at("children")) {
            return service;
        }
    }
    return nullptr;
}

bool is_network_fault(const LedgerEntry& entry) {
    const FaultType* const type = find_named(fault_types(), entry.type);
    return type != nullptr && type->family == "network";
}

bool may_still_exist(std::uint64_t pid_namespace) {
    return pid_namespace == initial_pid_namespace ||
           std::ranges::any_of(all_processes(), [&](const ProcessId& process) {
               return namespace_of(process.pid, "pid") == pid_namespace;
           });
}

}  // namespace

Json describe_site(const Host& host, const HostService* service) {
    Json site{{"boot", boot_id()}, {"namespaces", own_namespaces()}};
    site["directories"]["/"] = file_identity("/");
    for (const HostService* concerned : service != nullptr ? std::vector{service} : host.services()) {
        if (const std::string dir = concerned->dir(); !dir.empty()) {
            site["directories"][dir] = file_identity(dir);
        }
    }
    if (service != nullptr) {
        site["service"] = declaration_of(host, *service);
    }
    return site;
}

std::uint64_t site_namespace(const LedgerEntry& entry, std::string_view kind) {
    return entry.site.value("boot", "") == boot_id()
               ? entry.site.at("namespaces").at(std::string(kind)).get<std::uint64_t>()
               : 0;
}

std::string site_obstacle(const LedgerEntry& entry) {
    if (site_namespace(entry, "pid") == 0 || is_network_fault(entry)) {
        return {};
    }
    if (site_namespace(entry, "pid") != own_namespace("pid")) {
        return "it was applied in another pid namespace; run `heal` where the agent ran";
    }
    // A mount namespace of its own, which systemd gives many units, matters only if it shows other files.
    if (site_namespace(entry, "mnt") != own_namespace("mnt")) {
        for (const auto& [path, identity] : entry.site.at("directories").items()) {
            if (identity != file_identity(path)) {
                return fmt::format(
                    "it was applied in another mount namespace, where {} is another directory; "
                    "run `heal` where the agent ran",
                    path);
            }
        }
    }
    return {};
}

void adopt_sites(const Host& host) {
    for (LedgerEntry& entry : host.ledger().in_force()) {
        const std::uint64_t pids = site_namespace(entry, "pid");
        if (!site_obstacle(entry).empty() && (pids == own_namespace("pid") || !may_still_exist(pids))) {
            entry.site["namespaces"] = own_namespaces();
            host.ledger().save_site(entry.id, entry.site);
        }
    }
}

std::shared_ptr<const HostService> recorded_service(const Host& host, const LedgerEntry& entry) {
    const Json declaration = entry.site.value("service", Json());
    if (declaration.is_null()) {
        // A pause is lifted from its hold, which needs only the service's name.
        const std::string& name = entry.params.at("service");
        const std::vector<Hold> holds = host.ledger().holds(name, HoldKind::paused);
        if (std::ranges::find(holds, entry.id, &Hold::fault) == holds.end()) {
            return nullptr;
        }
        return read_service(host, {"service", {{"name", name}, {"pidfile", "/dev/null"}}});
    }
    std::shared_ptr<const HostService> old = read_service(host, element_from_json(declaration));
    // A managed service is known by its name. Started under the old one, it could end up running twice.
    if (old->kind() == ServiceKind::managed && old->processes().empty()) {
        const HostService* const renamed = renamed_to(host, *old, declaration);
        if (renamed != nullptr && (!old->supervised() || !renamed->processes().empty())) {
            return {std::shared_ptr<const HostService>(), renamed};  // owned by the host
        }
    }
    return old;
}

}  // namespace failover
