#include <fmt/core.h>

#include <tests/machine-failover/support/ticker.hpp>

namespace failover {
namespace {

constexpr Duration tick_period = 20ms;

std::pair<std::uintmax_t, std::uintmax_t> ticks_so_far(const TestNode& node, const std::string& name) {
    const auto size = [](const fs::path& file) { return fs::exists(file) ? fs::file_size(file) : 0; };
    return {size(node.dir / (name + ".parent")), size(node.dir / (name + ".child"))};
}

}  // namespace

std::string ticker_script(const std::string& name) {
    return fmt::format(
        "tick() {{ while :; do echo >> $1; sleep {1}; done; }}; "
        "trap 'echo > {0}.clean; exit 0' TERM; echo $$ > {0}.pid; tick {0}.child & tick {0}.parent",
        name, std::chrono::duration<double>(tick_period).count());
}

std::string ticker_service(const std::string& name, const std::string& attributes) {
    return fmt::format(R"(<service name="{}" dir="." {}><run><![CDATA[{}]]></run></service>)", name,
                       attributes, ticker_script(name));
}

bool ticks(const TestNode& node, const std::string& name, Duration timeout) {
    const auto before = ticks_so_far(node, name);
    return wait_for(
        [&] {
            const auto now = ticks_so_far(node, name);
            return now.first > before.first && now.second > before.second;
        },
        timeout);
}

bool stands_still(const TestNode& node, const std::string& name) {
    const auto before = ticks_so_far(node, name);
    sleep_for(10 * tick_period);
    return ticks_so_far(node, name) == before;
}

}  // namespace failover
