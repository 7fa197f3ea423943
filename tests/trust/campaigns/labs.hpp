// The labs that these tests share.
#pragma once

#include <tests/framework/support/workspace.hpp>

namespace failover {

inline std::string set_key(const std::string& name, const std::string& value) {
    return "<property name='" + name + "' value='" + value + "'/>";
}

// One round of the file's own actions, taken in turn.
inline std::string written_tasks() {
    return set_key("action.provider", "FileActionProvider") + set_key("policy", "OneByOneActionPolicy") +
           set_key("rounds", "1") + set_key("http.port", "-1");
}

inline std::string etcd_lab() {
    return "<include file='" + source_path("conf/examples/etcd/cluster.xml").string() + "'/>" +
           written_tasks();
}

// Only the agents and <ready> can find fault with these services.
inline std::string lab_of(const std::string& services) {
    return written_tasks() + set_key("script.checker", "true") + "<cluster lab='true'>" + services +
           "</cluster>";
}

}  // namespace failover
