// The bugs that can be planted in the store. With `none` it is linearizable. docs/exploring.md says what sets
// each one off.
#pragma once

#include <map>
#include <string>

namespace failover::zoo {

enum class Bug { none, torn_image, dead_peer_quorum, blind_vote, forgiven_pause };

inline const std::map<std::string, Bug> bugs_by_name{
    {"none", Bug::none},
    {"torn-image", Bug::torn_image},
    {"dead-peer-quorum", Bug::dead_peer_quorum},
    {"blind-vote", Bug::blind_vote},
    {"forgiven-pause", Bug::forgiven_pause},
};

}  // namespace failover::zoo
