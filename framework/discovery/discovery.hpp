// From a list of hosts to the <cluster> that describes them. A plain function, which changes nothing there.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

struct Discovery {
    struct Part {
        Element element;  // a <node> or a <service>
        Strings guesses;  // a sentence for each
    };

    std::vector<Part> parts;
    bool needs_sudo = false;
    std::map<std::string, std::string> attributes;  // of the <cluster>
    std::string place = "on real hosts";
};

// `signatures` is conf/hosts/SYSTEM.xml, and `settings` has the gateway's keys. Throws InputError if a name
// is malformed or a service is not found, and std::runtime_error if a host cannot be reached.
Discovery discover(const Strings& hosts, const Config& signatures, const Settings& settings);

}  // namespace failover
