#include <cstdlib>

#include <pwd.h>
#include <unistd.h>

#include <failover/script/user_state.hpp>

namespace failover {

fs::path user_state_directory() {
    const auto variable = [](const char* name) {
        const char* const value = std::getenv(name);
        return fs::path(value != nullptr ? value : "");
    };
    if (const fs::path state = variable("XDG_STATE_HOME"); state.is_absolute()) {
        return state / "failover";
    }
    // A system service has no HOME.
    static const fs::path own_home = [] {
        const passwd* const user = getpwuid(geteuid());
        return user != nullptr ? user->pw_dir : "/";
    }();
    return (variable("HOME").is_absolute() ? variable("HOME") : own_home) / ".local/state/failover";
}

}  // namespace failover
