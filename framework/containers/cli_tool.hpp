// The user's own kubectl or docker, which knows how to find their cluster and log in to it. Thread-safe.
#pragma once

#include <failover/base/json.hpp>
#include <failover/base/subprocess.hpp>

namespace failover {

// The tool failed or timed out. The message is what it said.
class ToolFailed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    bool says(std::string_view words) const {
        return std::string_view(what()).find(words) != std::string_view::npos;
    }
};

// The cluster's containers could not be listed, for want of the tool or of an answer.
class ClusterUnreachable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct CliTool {
    Strings prefix;  // the program, and the arguments that every call has
    std::map<std::string, std::string> environment;

    Command command(const Strings& arguments) const;
    // Its standard output. Both throw ToolFailed.
    std::string run(const Strings& arguments, std::string_view input = {}, Duration timeout = 30s) const;
    Json json(const Strings& arguments) const;
};

// A file in memory, to take a child's output.
class Capture {
public:
    Capture();

    int fd() const { return file_.get(); }
    std::string text() const;

private:
    Descriptor file_;
};

// The part of `json` at a pointer such as "/spec/containers". Null, which iterates as empty, if there is
// none.
const Json& part_of(const Json& json, const std::string& pointer);
// The same, as text. Empty if it is no string.
std::string text_of(const Json& json, const std::string& pointer);

}  // namespace failover
