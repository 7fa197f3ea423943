#include <fmt/core.h>
#include <sys/mman.h>

#include <failover/base/error.hpp>
#include <failover/hosts/agent_cluster.hpp>
#include <failover/hosts/own_gateway.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {

Declarations OwnGateway::settings() {
    return gateway_keys() +
           Declarations{{"reboot.command", SettingType::text, "",
                         "The command that Reboot runs on ssh=, salt= and command= nodes."},
                        {"protect.ports", SettingType::list, "",
                         "TCP ports that no network fault touches on ssh=, salt= and command= nodes, besides "
                         "SSH's and Salt's."},
                        {"protect.peers", SettingType::list, "",
                         "Addresses that no network fault touches on ssh=, salt= and command= nodes."}};
}

std::vector<Element> OwnGateway::properties(const Settings& settings) {
    // The campaign's consent may also name operations, which an agent does not know.
    Strings allowed = settings.list("safety.allow");
    std::erase_if(allowed,
                  [](const std::string& type) { return find_named(fault_types(), type) == nullptr; });
    std::vector<Element> elements{property_element("cluster.name", settings.text("cluster.name")),
                                  property_element("safety.allow", join(allowed))};
    for (const Setting& key : OwnGateway::settings()) {
        if (settings.given(key.name)) {
            const bool is_path = key.type == SettingType::path || key.type == SettingType::secret_path;
            elements.push_back(property_element(
                key.name, is_path ? settings.path(key.name).string() : settings.text(key.name)));
        }
    }
    return elements;
}

OwnGateway::OwnGateway(const Element& file) {
    Pipe input = make_pipe();
    const Descriptor output(check_errno(memfd_create("gateway", MFD_CLOEXEC), "memfd_create"));
    process_.emplace(Command{.argv = {agent_program(), "gateway"},
                             .input = input.read.get(),
                             .output = output.get(),
                             .errors = output.get()});
    input.read.close();
    lifeline_ = std::move(input.write);
    write_all(lifeline_.get(), to_text(file) + '\n');

    const auto said = [&] { return read_file(fmt::format("/proc/self/fd/{}", output.get())); };
    wait_for([&] { return said().ends_with('\n') || process_->wait(0ms); }, 30s);
    const Json ready = Json::parse(said(), nullptr, false);
    if (!ready.contains("url")) {
        throw InputError(fmt::format("the campaign's own gateway did not start: {}", trim(said())));
    }
    url_ = ready.at("url");
    token_ = ready.at("token");
}

// It is given time to remove its files.
OwnGateway::~OwnGateway() {
    lifeline_.close();
    process_->wait(5s);
}

AgentEndpoint OwnGateway::endpoint(const std::string& node, const std::string& cluster) const {
    return {.url = fmt::format("{}/v1/nodes/{}", url_, node), .token = token_, .cluster = cluster};
}

}  // namespace failover
