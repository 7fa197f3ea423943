#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <machine-failover/host/configuration.hpp>

namespace failover {
namespace {

// Whoever can write the ledger decides what the agent signals and deletes.
void make_state_dir(const Settings& settings) {
    const fs::path dir = settings.path("state.dir");
    std::error_code error;
    if (fs::create_directories(dir, error)) {
        fs::permissions(dir, fs::perms::owner_all);
    }
    struct stat found{};
    if (error || stat(dir.c_str(), &found) != 0) {
        settings.reject("state.dir", fmt::format("cannot make {}: {}", dir.string(), error.message()));
    }
    if (found.st_uid != geteuid() || (found.st_mode & S_IWOTH) != 0) {
        settings.reject("state.dir",
                        fmt::format("{} must belong to the agent's user ({}) and not be writable by all",
                                    dir.string(), geteuid()));
    }
    fs::create_directory(dir / "services");
}

}  // namespace

Host::Host(const fs::path& config_file, const Families& families)
    : families_(families),
      config_(Config::load(fs::absolute(config_file))),
      settings_(config_.settings(agent_keys(families))),
      listen_(read_listen_address(settings_)),
      lifelines_(read_lifelines(settings_)),
      state_dir_(settings_.path("state.dir")) {
    config_.allow_elements({"service", "node"});
    Strings names;
    for (const Element& element : config_.elements()) {
        if (element.name == "service" && !is_gateway()) {
            services_.push_back(read_service(*this, element));
            if (contains(names, services_.back()->name())) {
                element.origin.reject(
                    fmt::format("there are two services named {}", services_.back()->name()));
            }
            names.push_back(services_.back()->name());
        }
    }
    make_state_dir(settings_);
    const NamedLock creating = lock("the ledger");
    ledger_ = std::make_unique<Ledger>(state_dir_ / "ledger.db");
}

Host::~Host() = default;

std::vector<const HostService*> Host::services() const {
    std::vector<const HostService*> all;
    all.reserve(services_.size());
    for (const auto& service : services_) {
        all.push_back(service.get());
    }
    return all;
}

const HostService& Host::service(std::string_view name) const {
    Strings names;
    for (const auto& service : services_) {
        if (service->name() == name) {
            return *service;
        }
        names.push_back(service->name());
    }
    throw InputError(unknown_name("service", name, names));
}

const Family& Host::family_of(const std::string& type) const {
    for (const Family& family : families_) {
        if (family.faults.contains(type)) {
            return family;
        }
    }
    throw InputError(fmt::format("this agent was built without {}", fault_type(type).name));
}

const Fault& Host::fault(const std::string& type) const {
    return *family_of(type).faults.at(type);
}

NamedLock Host::lock(std::string_view name, Duration timeout) const {
    return {state_dir_ / "locks", name, timeout};
}

}  // namespace failover
