#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <failover/base/log.hpp>
#include <failover/base/text.hpp>

namespace failover::log {

void write(Level level, std::string_view message) {
    static const auto logger = [] {
        auto made = spdlog::stderr_color_mt("failover");
        made->set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$: %v");
        return made;
    }();
    const auto severity = level == Level::info      ? spdlog::level::info
                          : level == Level::warning ? spdlog::level::warn
                                                    : spdlog::level::err;
    logger->log(severity, spdlog::string_view_t(printable(message)));
}

}  // namespace failover::log
