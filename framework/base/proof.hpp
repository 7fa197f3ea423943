// What was observed after a fault was applied or healed.
#pragma once

#include <failover/base/json.hpp>

namespace failover {

struct Proof {
    bool proven = false;             // the effect, or its absence after healing, was seen and not assumed
    Json evidence = Json::object();  // the observations; when not proven, "reason" says why

    std::string reason() const {
        const Json given = evidence.is_object() ? evidence.value("reason", evidence) : evidence;
        return given.is_string() ? given.get<std::string>() : to_text(given);
    }
};

}  // namespace failover
