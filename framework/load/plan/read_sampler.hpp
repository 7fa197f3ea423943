// Reads the elements of a <load> that send requests.
#pragma once

#include <failover/load/plan/variables.hpp>

namespace failover::load {

// `element` is <http>, <tcp>, <redis> or <client>; `load` holds the attributes of its parent. Throws
// InputError.
Sampler read_sampler(const Config& config, const Element& element, const Settings& load,
                     const VariableTable& variables);

}  // namespace failover::load
