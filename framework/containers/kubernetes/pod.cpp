#include <failover/containers/kubernetes/pod.hpp>

namespace failover {
namespace {

// The item with that name in the first of the lists that has one.
const Json& named_item(const Json& object, const Strings& lists, const std::string& name) {
    static const Json none;
    for (const std::string& list : lists) {
        for (const Json& item : part_of(object, list)) {
            if (text_of(item, "/name") == name) {
                return item;
            }
        }
    }
    return none;
}

}  // namespace

Pod::Pod(Json described)
    : object(std::move(described)),
      name(text_of(object, "/metadata/name")),
      uid(text_of(object, "/metadata/uid")),
      address(text_of(object, "/status/podIP")) {}

bool Pod::is_leaving() const {
    return !text_of(object, "/metadata/deletionTimestamp").empty() ||
           contains(Strings{"Succeeded", "Failed"}, text_of(object, "/status/phase"));
}

std::string Pod::owner_kind() const {
    for (const Json& owner : part_of(object, "/metadata/ownerReferences")) {
        if (owner.value("controller", false)) {
            return text_of(owner, "/kind");
        }
    }
    return {};
}

const Json& Pod::container(const std::string& container_name) const {
    return named_item(object, {"/spec/containers"}, container_name);
}

ContainerRun Pod::run_of(const std::string& container_name) const {
    const Json& status = named_item(
        object, {"/status/containerStatuses", "/status/ephemeralContainerStatuses"}, container_name);
    const bool terminated = !part_of(status, "/state/terminated").is_null();
    const Json& ending = part_of(status, terminated ? "/state/terminated" : "/lastState/terminated");
    ContainerRun run{
        .id = text_of(status, "/containerID"),
        .running = !part_of(status, "/state/running").is_null(),
        .ready = part_of(status, "/ready") == true,
        .waiting = text_of(status, "/state/waiting/reason"),
        .detail = text_of(status, terminated ? "/state/terminated/message" : "/state/waiting/message"),
        .last_ended = text_of(ending, "/containerID")};
    if (!ending.is_null()) {
        run.ended = !run.running;
        run.last_exit = ending.value("exitCode", 0);
    }
    return run;
}

Strings Pod::container_names() const {
    Strings names;
    for (const Json& each : part_of(object, "/spec/containers")) {
        names.push_back(text_of(each, "/name"));
    }
    return names;
}

std::string Pod::container_declaring(int port) const {
    for (const Json& each : part_of(object, "/spec/containers")) {
        for (const Json& declared : part_of(each, "/ports")) {
            if (part_of(declared, "/containerPort") == port) {
                return text_of(each, "/name");
            }
        }
    }
    return {};
}

std::string Pod::container_for(const std::string& service, int port) const {
    if (std::string declaring = container_declaring(port); !declaring.empty()) {
        return declaring;
    }
    const Strings names = container_names();
    return contains(names, service) ? service : names.size() == 1 ? names.front() : "";
}

Strings Pod::lasting_mounts(const std::string& container_name) const {
    Strings paths;
    for (const Json& mount : part_of(container(container_name), "/volumeMounts")) {
        const Json& volume = named_item(object, {"/spec/volumes"}, text_of(mount, "/name"));
        if (!mount.value("readOnly", false) &&
            (volume.contains("persistentVolumeClaim") || volume.contains("hostPath"))) {
            paths.push_back(text_of(mount, "/mountPath"));
        }
    }
    return paths;
}

bool Pod::is_selected_by(const Json& selector) const {
    const Json& labels = part_of(object, "/metadata/labels");
    for (const auto& [key, value] : selector.items()) {
        if (!labels.contains(key) || labels.at(key) != value) {
            return false;
        }
    }
    return !selector.empty();
}

Strings Pod::addresses(const std::string& field) const {
    Strings all = split(text_of(object, "/status/" + field));
    for (const Json& entry : part_of(object, "/status/" + field + 's')) {
        if (!contains(all, text_of(entry, "/ip"))) {
            all.push_back(text_of(entry, "/ip"));
        }
    }
    return all;
}

}  // namespace failover
