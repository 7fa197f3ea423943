// Whether a history that breaks no rule has shown anything: writes that nobody read could all be lost.
// Thread-safe.
#pragma once

#include <failover/history/history.hpp>

namespace failover::history {

struct Unobserved {
    std::string description;  // a clause that names what no operation observed, or empty
    // Whether that rules out a pass. It does not for a few registers that nobody tried to read, since other
    // tools draw their keys at random and make no final read.
    bool decisive = false;
};

Unobserved find_unobserved(const History& history);

}  // namespace failover::history
