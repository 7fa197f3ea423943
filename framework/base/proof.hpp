// What was observed after a fault was applied or healed.
#pragma once

#include <failover/base/json.hpp>

namespace failover {

struct Proof {
    bool proven = false;             // the effect, or its absence after healing, was seen and not assumed
    Json evidence = Json::object();  // the observations; when not proven, "reason" says why
};

}  // namespace failover
