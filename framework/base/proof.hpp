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

// How a type of fault counts its contact: the work of the system under test that met it. The count is the
// number "contact" in the evidence, and the count after healing replaces the one after applying.
struct ContactKind {
    std::string unit;    // in the plural: "packets". Empty if nothing can be counted
    std::string advice;  // what to check if the count is 0: "check `ports` and `peers`"
};

}  // namespace failover
