// A user's shell command as a plain value: where it runs, what it is told, and which files it needs.
#pragma once

#include <failover/core/context.hpp>

namespace failover {

struct Script {
    std::string name;     // for messages: "script.checker"
    std::string command;  // `${env.X}` is not expanded yet, so it may be stored
    fs::path directory;
    std::map<std::string, std::string> environment;
    fs::path log;  // empty: its output is not kept

    // With the FAILOVER_ variables that every script gets. `service` is by default script_service().
    static Script of(const Context& context, std::string name, std::string command,
                     const std::string& service = {});
    // The command that `key` holds. Throws InputError if there is none, or it plainly cannot run.
    static Script of_key(const Context& context, const std::string& key);
};

// The keys that all scripts share.
Declarations script_settings();

// Absolute.
fs::path script_directory(const Config& config, const Settings& settings);

// What script.service names, or else the system's service, or else the only one; or empty.
std::string script_service(const Context& context);

// The addresses of `nodes`, separated by spaces.
std::string address_list(const Topology& topology, const Strings& nodes);

}  // namespace failover
