// The bugs that can be planted in the store. With `none` it is linearizable. The files in tests/zoo/bugs
// say what sets each one off.
#pragma once

#include <map>
#include <string>

namespace failover::zoo {

enum class Bug {
    none,
    torn_image,
    dead_peer_quorum,
    blind_vote,
    forgiven_pause,
    torn_recovery,
    hurried_election,
    missed_return,
    hollow_image
};

inline const std::map<std::string, Bug> bugs_by_name{
    {"none", Bug::none},
    {"torn-image", Bug::torn_image},
    {"dead-peer-quorum", Bug::dead_peer_quorum},
    {"blind-vote", Bug::blind_vote},
    {"forgiven-pause", Bug::forgiven_pause},
    {"torn-recovery", Bug::torn_recovery},
    {"hurried-election", Bug::hurried_election},
    {"missed-return", Bug::missed_return},
    {"hollow-image", Bug::hollow_image},
};

}  // namespace failover::zoo
