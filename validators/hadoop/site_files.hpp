// core-site.xml and its like, read as Hadoop reads them. Never changes once loaded, so threads may share it.
// Every error is an InputError that names the file.
#pragma once

#include <failover/base/xml.hpp>

namespace failover {

class SiteFiles {
public:
    // A later file overrides an earlier one. One that does not exist is left out, as Hadoop leaves it out.
    explicit SiteFiles(const std::vector<fs::path>& files);

    // Expanded and trimmed. `fallback` stands for the value in Hadoop's own defaults.
    std::string text(const std::string& name, const std::string& fallback = {}) const;
    // Split at commas and line ends, without blanks or repeats.
    Strings list(const std::string& name) const;
    int port(const std::string& name, int fallback) const;
    // Points at the place where `name` was set, if it was.
    [[noreturn]] void reject(const std::string& name, std::string_view message) const;

private:
    struct Value {
        std::string text;
        Origin origin;
        bool final = false;
    };

    void read(const Element& element, int depth);
    void include(const Element& element, int depth);
    void add(const Element& property);
    std::optional<std::string> variable(const std::string& name) const;

    std::map<std::string, Value> values_;
    fs::path top_folder_;  // of the site file that is being read
    int includes_ = 0;
};

}  // namespace failover
