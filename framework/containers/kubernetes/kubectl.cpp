#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/containers/kubernetes/kubectl.hpp>

namespace failover {
namespace {

constexpr const char* own_namespace_file = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

std::string percent_encoded(const std::string& text) {
    std::string encoded;
    for (const unsigned char letter : text) {
        encoded += std::isalnum(letter) != 0 ? std::string(1, static_cast<char>(letter))
                                             : fmt::format("%{:02X}", letter);
    }
    return encoded;
}

}  // namespace

Kubectl::Kubectl(const std::string& context, const std::string& space) : namespace_(space) {
    std::string usual = "default";
    try {
        const Json config =
            cli_.json({"config", "view", "--minify", "--output=json", "--context=" + context});
        context_ = text_of(config, "/current-context");
        server_ = text_of(config, "/clusters/0/cluster/server");
        usual = part_of(config, "/contexts/0/context").value("namespace", usual);
        cli_.prefix.push_back("--context=" + context_);
    } catch (const ToolFailed& error) {
        // Inside a pod kubectl needs no configuration.
        if (!context.empty() || !error.says("current-context must exist") ||
            !fs::exists(own_namespace_file)) {
            throw ClusterUnreachable(fmt::format("kubectl finds no cluster: {}", error.what()));
        }
        usual = trim(read_file(own_namespace_file));
    }
    namespace_ = space.empty() ? usual : space;
    cli_.prefix.push_back("--namespace=" + namespace_);
}

std::string Kubectl::describe() const {
    return fmt::format("{}, namespace {}",
                       context_.empty() ? "this pod's own Kubernetes"
                                        : fmt::format("Kubernetes context {} ({})", context_, server_),
                       namespace_);
}

std::string Kubectl::path(const std::string& rest) const {
    return fmt::format("/api/v1/namespaces/{}/{}", namespace_, rest);
}

std::string Kubectl::pods_path(const std::string& selector) const {
    return path("pods?labelSelector=" + percent_encoded(selector));
}

bool Kubectl::may(const std::string& permission) const {
    const Strings words = split(permission, ' ');
    Strings parts = split(words.at(1), '/');
    parts.resize(2);
    const Json review{{"apiVersion", "authorization.k8s.io/v1"},
                      {"kind", "SelfSubjectAccessReview"},
                      {"spec",
                       {{"resourceAttributes",
                         {{"namespace", namespace_},
                          {"verb", words[0]},
                          {"resource", parts[0]},
                          {"subresource", parts[1]}}}}}};
    const std::string answer = cli_.run(
        {"create", "--raw", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "--filename=-"},
        to_text(review));
    return part_of(Json::parse(answer, nullptr, false), "/status/allowed") == true;
}

std::vector<PodPointer> Kubectl::living_pods(const std::string& selector) const {
    try {
        std::vector<PodPointer> pods;
        const Json list = get(pods_path(selector));
        for (const Json& item : part_of(list, "/items")) {
            if (auto pod = std::make_shared<const Pod>(item); !pod->is_leaving()) {
                pods.push_back(std::move(pod));
            }
        }
        return pods;
    } catch (const ToolFailed& error) {
        if (error.says("(Forbidden)")) {
            throw InputError(lacks({"list pods"}));
        }
        if (error.says("(BadRequest)")) {
            throw InputError(
                fmt::format("'{}' is not a selector such as app=etcd: {}", selector, error.what()));
        }
        throw ClusterUnreachable(fmt::format("cannot list the pods in {}: {}", describe(), error.what()));
    }
}

std::string Kubectl::lacks(const Strings& permissions) const {
    return fmt::format(
        "the account may not {} in {}; bind it to the Role of {} there", join(permissions, ", nor "),
        describe(),
        (own_executable().parent_path().parent_path() / "share/failover/kubernetes/role.yaml").string());
}

}  // namespace failover
