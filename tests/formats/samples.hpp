// The stored samples, in a copy that a test may change.
#pragma once

#include <failover/base/database.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {

inline Json json_in(const fs::path& file) {
    return Json::parse(read_file(file));
}

// Replaces every `old_text`, of which there must be one.
inline void rewrite(const fs::path& file, const std::string& old_text, const std::string& new_text) {
    std::string text = read_file(file);
    ASSERT_THAT(text, HasSubstr(old_text)) << file;
    for (std::size_t at = 0; (at = text.find(old_text, at)) != std::string::npos; at += new_text.size()) {
        text.replace(at, old_text.size(), new_text);
    }
    write_file(file, text);
}

// Makes the database `file` from a dump.
inline void restore(const fs::path& dump, const fs::path& file) {
    fs::create_directories(file.parent_path());
    Database(file).run_script(read_file(dump));
}

class Samples : public testing::Test {
protected:
    Samples() {
        fs::copy(source_path("tests/formats"), dir.path(), fs::copy_options::recursive);
        setenv("no_proxy", "127.0.0.1", 1);
        setenv("XDG_STATE_HOME", (dir / "state").c_str(), 1);
    }

    Workspace dir;
};

}  // namespace failover
