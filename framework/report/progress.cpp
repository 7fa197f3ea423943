#include <iostream>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <failover/report/narration.hpp>
#include <failover/report/progress.hpp>

namespace failover {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

// An SGR parameter.
std::string_view style_of(const Json& event) {
    static const std::map<std::string, std::string_view> styles{
        {"task_planned", "1"}, {"fault_began", "33"}, {"members", "36"},        {"waiting", "2"},
        {"pass", "1;32"},      {"fail", "1;31"},      {"inconclusive", "1;33"}, {"error", "1;31"}};
    const auto style = styles.find(event.value("verdict", event.at("event").get<std::string>()));
    return style == styles.end() ? "0" : style->second;
}

bool is_capable_terminal() {
    const char* const type = std::getenv("TERM");
    return isatty(STDERR_FILENO) == 1 && (type == nullptr || std::string_view(type) != "dumb");
}

}  // namespace

Progress::Progress()
    : terminal_(is_capable_terminal()),
      colour_(terminal_ && std::getenv("NO_COLOR") == nullptr),
      began_(epoch_ms(Clock::now())) {}

Progress::~Progress() {
    if (terminal_) {
        std::cerr << erase_line;
    }
}

void Progress::track(const Json& event) {
    const std::string kind = event.at("event");
    if (kind == "run_started") {
        phase_ = "starting";
    } else if (kind == "task_planned") {
        task_ = fmt::format("task {}", to_text(event.at("round"))) +
                (event.at("rounds") > 0 ? "/" + to_text(event["rounds"]) : "");
        phase_ = "warming up";
    } else if (kind == "paused") {
        phase_ = "outside schedule.hours";
    } else if (kind == "members") {
        const Strings services = describe_members(event);
        members_ = services.empty() ? "" : services.front();
    } else if (kind == "fault_began") {
        faults_[event.at("id")] = event.at("description");
        phase_ = "recovering";
    } else if (kind == "fault_ended") {
        faults_.erase(event.at("id"));
    } else if (kind == "recovered" || kind == "task_finished") {
        phase_ = kind == "recovered" ? "judging" : "resting";
    }
}

void Progress::add(const Json& event) {
    track(event);
    const std::string words = printable(narrate(event));
    if (words.empty()) {
        return;
    }
    const double seconds = static_cast<double>(event.at("time").get<std::int64_t>() - began_) / 1000;
    const std::string styled = colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style_of(event), words) : words;
    std::cerr << fmt::format("{}{:7.1f}s  {}\n", terminal_ ? erase_line : "", seconds, styled);
}

std::string Progress::status_line() const {
    Strings doing;
    for (const auto& [id, description] : faults_) {
        doing.push_back(description);
    }
    Strings parts{task_, doing.empty() ? phase_ : join(doing), members_};
    std::erase(parts, "");
    const double seconds = static_cast<double>(epoch_ms(Clock::now()) - began_) / 1000;
    return printable(fmt::format("{:7.1f}s  {}", seconds, join(parts, " | ")));
}

void Progress::tick() {
    if (terminal_) {
        winsize size{};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
        // A line that wrapped could not be erased.
        const std::string line = status_line().substr(0, (size.ws_col > 0 ? size.ws_col : 80) - 1);
        std::cerr << fmt::format("{}{}{}{}", erase_line, colour_ ? "\x1b[7m" : "", line,
                                 colour_ ? "\x1b[0m" : "");
    }
}

}  // namespace failover
