#include <array>

#include <failover/core/action.hpp>

namespace failover {

std::string_view to_string(ActionClass kind) {
    constexpr std::array names{"held", "down", "one-shot", "operation"};
    return names.at(static_cast<std::size_t>(kind));
}

}  // namespace failover
