// Warns, once, that a system has more members than the campaign names. Belongs to one thread.
#pragma once

#include <failover/core/context.hpp>

namespace failover {

class UnlistedMembers {
public:
    // `context` outlives it.
    UnlistedMembers(const Context& context, std::string service)
        : context_(context), service_(std::move(service)) {}

    // Calls `count` the first time, for the number of members by the system's own word, or 0 if it gives
    // none.
    void check(const std::function<std::size_t()>& count);

private:
    const Context& context_;
    std::string service_;
    bool checked_ = false;
};

}  // namespace failover
