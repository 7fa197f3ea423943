#include "commands.hpp"

namespace failover {

Subcommand list_command(CLI::App& app) {
    return {app.add_subcommand("list", "List the components"), [] {
                const Registry registry = built_in_registry();
                for (const auto& tool : registry.tools.all()) {
                    std::cout << tool.name << '\n';
                }
                return 0;
            }};
}

}  // namespace failover
