#include "run_options.hpp"

#include <fmt/chrono.h>

#include <failover/base/random.hpp>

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

Setting output_dir_setting() {
    return {"output.dir", SettingType::path, "runs", "Holds one directory for each run, and `latest`."};
}

fs::path make_run_directory(const fs::path& out, const fs::path& output_dir) {
    try {
        if (!out.empty()) {
            fs::create_directories(out);
            if (!fs::is_empty(out)) {
                throw InputError(
                    fmt::format("--out: {} is not empty, and may hold another run", out.string()));
            }
            return fs::canonical(out);
        }
        const std::string name =
            fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::localtime(std::time(nullptr)), random_token(2));
        fs::create_directories(output_dir / name);
        // Renamed into place, so that runs which start together do not trip over each other.
        const fs::path link = output_dir / ("." + name);
        fs::create_directory_symlink(name, link);
        fs::rename(link, output_dir / "latest");
        return fs::canonical(output_dir / name);
    } catch (const fs::filesystem_error& error) {
        throw InputError(fmt::format("cannot make the run directory {}: {}", error.path1().string(),
                                     error.code().message()));
    }
}

}  // namespace failover
