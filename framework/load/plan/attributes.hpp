// The attributes of <load> and of its children. docs/load.md explains them.
#pragma once

#include <failover/base/settings.hpp>

namespace failover::load {

Declarations load_attributes();
Declarations stage_attributes();
Declarations worker_attributes();
// `element` is "http", "tcp", "redis" or "client".
Declarations sampler_attributes(std::string_view element);

}  // namespace failover::load
