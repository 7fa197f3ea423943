#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/containers/cli_tool.hpp>

namespace failover {

Capture::Capture() : file_(check_errno(memfd_create("output", MFD_CLOEXEC), "memfd_create")) {}

std::string Capture::text() const {
    return read_file(fmt::format("/proc/self/fd/{}", fd()), std::size_t{256} << 20);
}

Command CliTool::command(const Strings& arguments) const {
    Command whole{.argv = prefix, .environment = environment};
    whole.argv.insert(whole.argv.end(), arguments.begin(), arguments.end());
    return whole;
}

std::string CliTool::run(const Strings& arguments, std::string_view input, Duration timeout) const {
    if (!find_program(prefix.front())) {
        throw ToolFailed(prefix.front() + " is not installed, or not on the PATH");
    }
    const Capture given;
    write_all(given.fd(), input);
    lseek(given.fd(), 0, SEEK_SET);
    const Capture output;
    Command call = command(arguments);
    call.input = given.fd();
    call.output = output.fd();
    const CommandResult result = run_command(std::move(call), timeout);
    if (!result.ok()) {
        // kubectl logs each of its attempts first, and docker ends with a hint to its help.
        Strings lines = split(result.output, '\n');
        std::erase_if(lines,
                      [](const std::string& line) { return line.find(" --help'") != std::string::npos; });
        throw ToolFailed(result.status && !lines.empty() ? lines.back()
                                                         : prefix.front() + ' ' + result.describe());
    }
    return output.text();
}

Json CliTool::json(const Strings& arguments) const {
    Json answer = Json::parse(run(arguments), nullptr, false);
    return answer.is_discarded() ? throw ToolFailed(prefix.front() + " printed no JSON") : answer;
}

const Json& part_of(const Json& json, const std::string& pointer) {
    static const Json none;
    const Json::json_pointer place(pointer);
    return json.contains(place) ? json.at(place) : none;
}

std::string text_of(const Json& json, const std::string& pointer) {
    const Json& part = part_of(json, pointer);
    return part.is_string() ? part.get<std::string>() : "";
}

}  // namespace failover
