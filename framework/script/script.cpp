#include <failover/core/registry.hpp>
#include <failover/script/script.hpp>
#include <failover/script/script_files.hpp>

namespace failover {

Declarations script_settings() {
    return {
        {"script.dir", SettingType::path, "", "Where scripts run; by default this file's folder."},
        {"script.files", SettingType::list, "",
         "Files in script.dir that scripts need and no command names, to be saved with the run."},
        {"script.service", SettingType::name, "",
         "The service that scripts are told about; by default the system's, or the only one."},
        {"script.timeout",
         SettingType::duration,
         "10s",
         "How long a checker may run, a validator may take to start, and a tool to stop.",
         {},
         1},
    };
}

fs::path script_directory(const Config& config, const Settings& settings) {
    const fs::path directory =
        settings.given("script.dir") ? settings.path("script.dir") : Origin{config.file()}.directory();
    if (!fs::is_directory(directory)) {
        settings.reject("script.dir", directory.string() + " is not a folder");
    }
    return fs::canonical(directory);
}

std::string script_service(const Context& context) {
    const Settings& settings = context.settings;
    const std::vector<Service>& services = context.topology.services;
    if (settings.given("script.service")) {
        const std::string name = settings.text("script.service");
        if (find_named(services, name) == nullptr) {
            settings.reject("script.service", unknown_name("service", name, names_of(services)));
        }
        return name;
    }
    const System* const system = find_named(context.registry.systems.all(), settings.text("system"));
    if (system != nullptr && find_named(services, system->service) != nullptr) {
        return system->service;
    }
    return services.size() == 1 ? services.front().name : "";
}

std::string address_list(const Topology& topology, const Strings& nodes) {
    Strings addresses;
    for (const std::string& node : nodes) {
        addresses.push_back(topology.address_of(node));
    }
    return join(addresses, " ");
}

Script Script::of(const Context& context, std::string name, std::string command, const std::string& service) {
    const Topology& topology = context.topology;
    const std::string chosen = service.empty() ? script_service(context) : service;
    const Service about =
        chosen.empty() ? Service{.nodes = names_of(topology.nodes)} : topology.service(chosen);
    const fs::path log = context.run_dir.empty() ? fs::path() : context.run_dir / "logs" / (name + ".log");
    return {.name = std::move(name),
            .command = std::move(command),
            .directory = script_directory(context.config, context.settings),
            .environment = {{"FAILOVER_RUN", context.run_id},
                            {"FAILOVER_RUN_DIR", context.run_dir},
                            {"FAILOVER_SERVICE", about.name},
                            {"FAILOVER_PORT", about.port == 0 ? "" : std::to_string(about.port)},
                            {"FAILOVER_NODES", join(about.nodes, " ")},
                            {"FAILOVER_ADDRESSES", address_list(topology, about.nodes)},
                            {"FAILOVER_TIMEOUT_MS",
                             std::to_string(context.settings.duration("client.timeout").count())}},
            .log = log};
}

Script Script::of_key(const Context& context, const std::string& key) {
    if (!context.settings.given(key)) {
        Origin{context.config.file(), 1}.reject(key + " must hold a command, since its component is named");
    }
    const GivenValue& given = context.config.properties().at(key);
    Script script = of(context, key, "");
    script.command = portable_command(context.config, given.text, given.origin, script.directory);
    if (const std::string flaw = flaw_in_command(script.command, script.directory); !flaw.empty()) {
        context.settings.reject(key, flaw);
    }
    return script;
}

}  // namespace failover
