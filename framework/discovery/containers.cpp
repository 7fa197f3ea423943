#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/containers/docker/engine.hpp>
#include <failover/containers/kubernetes/kubectl.hpp>
#include <failover/discovery/containers.hpp>
#include <failover/discovery/recognition.hpp>

namespace failover {
namespace {

// What can be known of a container without entering it.
struct SeenContainer {
    std::string group;  // the pods of one owner have the same
    std::string node;
    std::string name;  // in its pod
    std::string image;
    std::string command;
    std::string variables;
    Json labels;
    Strings ports;  // those that a pod's container declares

    std::string words() const { return command + ' ' + variables; }
    std::string program() const { return fs::path(command.substr(0, command.find(' '))).filename(); }
};

std::string words_in(const Json& object, const Strings& lists) {
    Strings words;
    for (const std::string& list : lists) {
        for (const Json& word : part_of(object, list)) {
            words.push_back(word.is_string() ? word.get<std::string>()
                                             : text_of(word, "/name") + '=' + text_of(word, "/value"));
        }
    }
    return join(words, " ");
}

// A start script often asks another service through a client, as in `redis-cli -p 26379 sentinel masters`.
std::string without_client_calls(std::string command) {
    for (std::size_t call = 0; (call = command.find("-cli ", call)) != std::string::npos;) {
        command.erase(call, command.find_first_of(";|&)\n", call) - call);
    }
    std::ranges::replace(command, '\n', ' ');
    return command;
}

std::string port_of(const SeenContainer& container, const Settings& signature) {
    return match(signature.text("port.pattern"), container.words()).value_or(signature.text("port"));
}

// An image or a command is named after the system. One that several services share, as Redis's, is told by
// the one usual port that its container declares, or else by the later service's name in its command.
const Settings* signature_of(const SeenContainer& container, const std::vector<Settings>& signatures) {
    const std::string image = fs::path(container.image).filename();
    const auto is_named = [&](const std::string& name) {
        return (image.starts_with(name) || container.program().starts_with(name)) &&
               !match("exporter|operator", image + container.program());
    };
    const bool is_system = is_named(signatures.front().text("name")) ||
                           match(signatures.front().text("process"), container.words());
    const auto is_declared = [&](const Settings& signature) {
        return contains(container.ports, signature.text("port"));
    };
    if (is_system && std::ranges::count_if(signatures, is_declared) == 1) {
        return &*std::ranges::find_if(signatures, is_declared);
    }
    const std::string starts = without_client_calls(container.command);
    for (std::size_t index = 1; index < signatures.size(); ++index) {
        const std::string name = signatures[index].text("name");
        if (is_named(name) ||
            (is_system && (match(name, image) || match("(^|[ /-])" + name + "( |$)", starts) ||
                           match('=' + name + "( |$)", container.variables)))) {
            return &signatures[index];
        }
    }
    return is_system ? &signatures.front() : nullptr;
}

// Sidecars and tools often run from the server's image. Of two groups, the greater is the server.
auto likeness(const std::vector<SeenContainer>& group, const Settings& signature) {
    const SeenContainer& first = group.front();
    const std::string name = signature.text("name");
    return std::tuple(contains(first.ports, port_of(first, signature)), group.size(),
                      first.program().starts_with(name) || match(signature.text("process"), first.words()),
                      first.name == name);
}

using ServiceCompleter = std::function<void(Element&, const std::vector<SeenContainer>&)>;

std::vector<Discovery::Part> describe_containers(const std::vector<SeenContainer>& containers,
                                                 const Config& file, const std::string& where,
                                                 const ServiceCompleter& complete) {
    std::vector<Settings> signatures;
    for (const Element& element : file.elements()) {
        signatures.push_back(file.attributes(element, signature_attributes()));
    }
    std::vector<Discovery::Part> parts;
    for (const Settings& signature : signatures) {
        const std::string name = signature.text("name");
        std::map<std::string, std::vector<SeenContainer>> groups;
        for (const SeenContainer& container : containers) {
            if (signature_of(container, signatures) == &signature) {
                groups[fmt::format("container {} of the pods {}*", container.name, container.group)]
                    .push_back(container);
            }
        }
        if (groups.empty()) {
            if (signature.flag("optional")) {
                continue;
            }
            throw InputError(
                fmt::format("no container in {} has {} in the name of its image or its command; "
                            "the manual's containers.md shows how to write the <cluster>",
                            where, name));
        }
        const auto& [title, chosen] = *std::ranges::max_element(
            groups, {}, [&](const auto& group) { return likeness(group.second, signature); });
        const std::optional<std::string> port = match(signature.text("port.pattern"), chosen.front().words());
        Discovery::Part& part = parts.emplace_back(
            Discovery::Part{{"service", {{"name", name}, {"port", port.value_or(signature.text("port"))}}}});
        complete(part.element, chosen);
        if (!port) {
            part.guesses.push_back(fmt::format("{} is taken to have its usual port", name));
        }
        if (groups.size() > 1) {
            part.guesses.push_back(
                fmt::format("{} is taken to be {}, of {} groups of containers that look like it", name, title,
                            groups.size()));
        }
    }
    return parts;
}

// The labels that every pod has, without those that change when the pods are made again.
void select_pods(Element& service, const std::vector<SeenContainer>& containers) {
    Strings terms;
    for (const auto& label : containers.front().labels.items()) {
        const auto has_it = [&](const SeenContainer& other) {
            return other.labels.value(label.key(), Json()) == label.value();
        };
        if (std::ranges::all_of(containers, has_it) &&
            !match("hash|version|chart|generation|role", label.key())) {
            terms.push_back(label.key() + '=' + label.value().get<std::string>());
        }
    }
    service.attributes["selector"] = join(terms, ",");
    service.attributes["container"] = containers.front().name;
}

}  // namespace

Discovery discover_pods(const std::string& space, const Config& signatures) {
    if (!is_plain_name(space)) {
        throw InputError(fmt::format("--namespace: '{}' is not a name", printable(space)));
    }
    const Kubectl kubectl("", space);
    std::vector<SeenContainer> containers;
    for (const PodPointer& pod : kubectl.living_pods("")) {
        for (const Json& container : part_of(pod->object, "/spec/containers")) {
            SeenContainer& seen = containers.emplace_back(SeenContainer{
                text_of(pod->object, "/metadata/generateName"), pod->name, text_of(container, "/name"),
                text_of(container, "/image"), words_in(container, {"/command", "/args"}),
                words_in(container, {"/env"}), pod->object.at("metadata").value("labels", Json::object())});
            for (const Json& declared : part_of(container, "/ports")) {
                seen.ports.push_back(to_text(part_of(declared, "/containerPort")));
            }
        }
    }
    return {.parts = describe_containers(containers, signatures, kubectl.describe(), select_pods),
            .attributes = {{"kind", "kubernetes"}, {"namespace", space}},
            .place = "in Kubernetes"};
}

Discovery discover_project(const std::string& project, const Config& signatures) {
    const DockerEngine engine;
    std::vector<SeenContainer> containers;
    for (const auto& [service, replicas] : engine.project(project)) {
        const Json& object = replicas.front().object;
        // One that has ended well was a job, such as one that sets the cluster up.
        if (part_of(object, "/State/Running") == true || part_of(object, "/State/ExitCode") != 0) {
            containers.push_back({.node = service,
                                  .image = text_of(object, "/Config/Image"),
                                  .command = words_in(object, {"/Config/Entrypoint", "/Config/Cmd"}),
                                  .variables = words_in(object, {"/Config/Env"})});
        }
    }
    if (containers.empty()) {
        throw InputError(engine.lacks_project(project));
    }
    const auto name_nodes = [](Element& service, const std::vector<SeenContainer>& chosen) {
        for (const SeenContainer& container : chosen) {
            service.attributes["nodes"] += (&container == chosen.data() ? "" : ",") + container.node;
        }
    };
    return {.parts = describe_containers(containers, signatures, "project " + project, name_nodes),
            .attributes = {{"kind", "docker"}, {"project", escape_expansion(project)}},
            .place = "under Docker Compose"};
}

}  // namespace failover
