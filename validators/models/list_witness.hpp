// Turns the anomalies of list-append into findings. Thread-safe.
//
// A witness has `lines` and `operations`, like any other. A cycle's also has `cycle`, with an object for each
// edge, in order: `from` and `to` (the lines on which those transactions were invoked), `type` (ww, wr, rw or
// realtime), `key` and `element` (except for realtime), and `reason` in words.
#pragma once

#include <failover/models/cycles.hpp>
#include <failover/models/list_order.hpp>

namespace failover::models {

Finding explain_bad_read(const ListHistory& history, ListAnomaly anomaly, const BadRead& bad,
                         const Faults& faults);
Finding explain_cycle(const ListHistory& history, ListAnomaly anomaly, const Cycle& cycle,
                      const Faults& faults);
// `reads` is ListOrder::lost_update.
Finding explain_lost_update(const ListHistory& history, std::pair<Index, Index> reads, const Faults& faults);

}  // namespace failover::models
