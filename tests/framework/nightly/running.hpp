// A `failover` command that is left running while a test looks at it.
#pragma once

#include <fcntl.h>

#include <failover/alert/transfer.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {

class Running {
public:
    explicit Running(Strings arguments) : process_(command(std::move(arguments))) {}

    Subprocess* operator->() { return &process_; }
    // Both of its streams.
    std::string said() const { return read_file(dir_ / "said"); }

    testing::AssertionResult says(const std::string& text) const {
        const bool found = wait_for([&] { return said().find(text) != std::string::npos; }, 120s);
        return testing::AssertionResult(found) << said();
    }

    // Of its page.
    std::string url() const {
        EXPECT_TRUE(says("http://127.0.0.1:"));
        const std::string rest = said().substr(said().find("http://127.0.0.1:"));
        return rest.substr(0, rest.find('/', 7) + 1);
    }

private:
    Command command(Strings arguments) const {
        arguments.insert(arguments.begin(), built_program("failover"));
        return {.argv = std::move(arguments), .output = output_.get(), .errors = output_.get()};
    }

    TempDir dir_;
    Descriptor output_ = open_file(dir_ / "said", O_WRONLY | O_CREAT | O_APPEND);
    Subprocess process_;
};

inline std::string http_get(const std::string& url) {
    return fetch({url, {}, 60s}, {}, "", {});
}

}  // namespace failover
