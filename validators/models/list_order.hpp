// What each list's reads prove: the order of its appends, the dependencies between transactions, and the
// anomalies that need no cycle. Thread-safe.
#pragma once

#include <failover/models/graph.hpp>
#include <failover/models/isolation.hpp>
#include <failover/models/list_history.hpp>

namespace failover::models {

// A read that is wrong by itself, or beside one other step.
struct BadRead {
    Index read;
    Index other = no_index;  // an append or another read
    Atom element = 0;        // unless `other` is a read, the element concerned
};

struct ListOrder {
    Index nodes = 0;
    std::vector<Edge> edges;
    std::map<ListAnomaly, BadRead> bad_reads;  // one of each kind
    // Two reads of a whole list by transactions that both appended to it afterwards, where no read shows
    // either append. Whichever came second missed the first.
    std::optional<std::pair<Index, Index>> lost_update;
};

// A transaction whose outcome is unknown counts as committed if a read shows any of its elements. Otherwise
// it is left out. Throws InputError if an element is appended twice to one list.
ListOrder find_list_order(const ListHistory& history);

}  // namespace failover::models
