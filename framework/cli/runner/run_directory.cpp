#include <fmt/chrono.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>
#include <failover/runner/run_directory.hpp>

namespace failover {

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
