#include <fmt/core.h>

#include <failover/base/time.hpp>
#include <failover/monitor/summary.hpp>

namespace failover::monitor {
namespace {

std::string cycles_line(const Json& figures) {
    if (figures.at("cycles").is_null()) {
        return "unknown: no hardware counter, and no clock rate";
    }
    const double billions = figures.at("cycles").get<double>() / 1e9;
    if (figures.at("cycles_source") == "estimate") {
        return fmt::format("about {:.2f} billion (an estimate from the clock rate: no hardware counter)",
                           billions);
    }
    return fmt::format("{:.3f} billion, for {:.3f} billion instructions{}", billions,
                       figures.at("instructions").get<double>() / 1e9,
                       figures.at("cycles_source") == "hardware" ? "" : " (outside the kernel only)");
}

}  // namespace

std::string format_bytes(std::int64_t bytes) {
    return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

std::string summarize_step(const Json& figures) {
    const auto count = [&](const char* key) { return figures.at(key).get<std::int64_t>(); };
    if (count("processes") == 0) {
        return "not running";
    }
    return fmt::format("CPU {:3.0f}%, resident {}, {} threads, {} descriptors",
                       figures.at("cpu_rate").get<double>() * 100, format_bytes(count("resident_bytes")),
                       count("threads"), count("descriptors"));
}

std::string summarize(const Json& figures) {
    const auto count = [&](const char* key) { return figures.at(key).get<std::int64_t>(); };
    const auto bytes = [&](const char* key) { return format_bytes(count(key)); };
    const auto seconds = [&](const char* key) { return format_seconds(Duration(count(key))); };
    const std::vector<std::pair<std::string, std::string>> rows{
        {"elapsed", seconds("duration_ms")},
        {"CPU", fmt::format("{} user, {} kernel, {:.0f}% of a core", seconds("cpu_user_ms"),
                            seconds("cpu_system_ms"), figures.at("cpu_rate").get<double>() * 100)},
        {"cycles", cycles_line(figures)},
        {"resident", fmt::format("{} at the end, peak {}, change {}", bytes("resident_bytes"),
                                 bytes("peak_resident_bytes"), bytes("resident_change_bytes"))},
        {"virtual",
         fmt::format("{} at the end, peak {}", bytes("virtual_bytes"), bytes("peak_virtual_bytes"))},
        {"page faults", fmt::format("{} minor, {} major", count("minor_faults"), count("major_faults"))},
        {"read", fmt::format("{}, {} from disk", bytes("read_bytes"), bytes("disk_read_bytes"))},
        {"written", fmt::format("{}, {} to disk", bytes("write_bytes"), bytes("disk_write_bytes"))},
        {"processes", fmt::format("{}, with {} threads; {} restarts", count("processes"), count("threads"),
                                  count("restarts"))},
        {"descriptors", fmt::format("{}, change {:+}", count("descriptors"), count("descriptor_change"))}};
    std::string text;
    for (const auto& [label, value] : rows) {
        text += fmt::format("{:<12} {}\n", label, value);
    }
    return text;
}

}  // namespace failover::monitor
