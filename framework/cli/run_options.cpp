#include "run_options.hpp"

namespace failover {

void RunOptions::add_overrides_to(CLI::App& command) {
    command.add_option("-D", overrides, "Set a key, whatever the file says")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
}

void RunOptions::add_to(CLI::App& command) {
    add_overrides_to(command);
    command.add_option("--out", out, "This run's directory; by default a new one in output.dir")
        ->type_name("DIR");
}

void RunOptions::add_keys_to(CLI::App& command) {
    command.add_option("--config", file, "Take the keys from this file")->type_name("FILE");
    add_overrides_to(command);
}

Config RunOptions::config() const {
    return file.empty() ? Config::from_overrides(overrides) : Config::load(file, overrides);
}

}  // namespace failover
