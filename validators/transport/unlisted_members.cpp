#include <fmt/core.h>

#include <failover/transport/unlisted_members.hpp>

namespace failover {

void UnlistedMembers::check(const std::function<std::size_t()>& count) {
    if (std::exchange(checked_, true)) {
        return;
    }
    const std::size_t listed = context_.topology.service(service_).nodes.size();
    if (const std::size_t found = count(); found > listed) {
        context_.events.note(
            fmt::format("{} says that it has {} members, and <cluster> names {}: the others are neither "
                        "faulted nor checked",
                        service_, found, listed));
    }
}

}  // namespace failover
