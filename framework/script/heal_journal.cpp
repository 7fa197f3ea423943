#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/script/heal_journal.hpp>
#include <failover/script/script_process.hpp>
#include <failover/script/user_state.hpp>

namespace failover {
namespace {

OwedHeal owed_heal_in(const Json& entry) {
    if (const int format = entry.at("format"); format > owed_heal_format) {
        throw InputError(fmt::format("format {} needs a later version of failover", format));
    }
    const bool may_run = entry.contains("injector") && entry.at("boot") == boot_id();
    return {.id = entry.at("id"),
            .description = entry.at("description"),
            .script = {.name = "heal",
                       .command = entry.at("command"),
                       .directory = entry.at("directory").get<std::string>(),
                       .environment = entry.at("environment")},
            .timeout = Duration(entry.at("timeout_ms").get<std::int64_t>()),
            .injector = may_run ? std::optional(entry["injector"].get<ProcessId>()) : std::nullopt};
}

}  // namespace

Setting heal_dir_setting() {
    return {
        "heal.dir", SettingType::path, "",
        "Where scripts' heal commands wait for `failover heal`; by default ~/.local/state/failover/heal."};
}

HealJournal::HealJournal(const Context& context)
    : context_(context),
      directory_(context.settings.given("heal.dir") ? context.settings.path("heal.dir")
                                                    : user_state_directory() / "heal") {}

void HealJournal::add(const OwedHeal& heal) const {
    const Topology& topology = context_.topology;
    Json entry{{"format", owed_heal_format},
               {"id", heal.id},
               {"time", epoch_ms()},
               {"description", heal.description},
               {"command", heal.script.command},
               {"directory", heal.script.directory},
               {"environment", heal.script.environment},
               {"timeout_ms", heal.timeout.count()},
               {"file", fs::weakly_canonical(context_.config.file())},
               {"run_dir", context_.run_dir},
               {"lab", topology.traits.sandboxed},
               {"cluster", topology.name},
               {"addresses", split(address_list(topology, names_of(topology.nodes)), ' ')}};
    // A sandbox's process ids mean nothing outside it, and its processes end with it.
    if (heal.injector && !topology.traits.sandboxed) {
        entry.update({{"injector", *heal.injector}, {"boot", boot_id()}});
    }
    try {
        fs::create_directories(directory_);
        replace_file(file_of(heal.id), to_text(entry, 2) + '\n', 0600);
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), fmt::format("cannot record the heal command in {} (heal.dir)",
                                                          directory_.string()));
    }
}

bool HealJournal::has(const std::string& id) const {
    return fs::exists(file_of(id));
}

void HealJournal::remove(const std::string& id) const {
    fs::remove(file_of(id));
}

// Real hosts are known by their addresses, since a replay reaches them through another file.
bool HealJournal::concerns_this_cluster(const Json& entry) const {
    const Topology& topology = context_.topology;
    const fs::path file = fs::weakly_canonical(context_.config.file());
    if (entry.at("lab") != topology.traits.sandboxed) {
        return false;
    }
    if (topology.traits.sandboxed) {
        return entry.at("file") == file.string() || entry.at("run_dir") == file.parent_path().string();
    }
    const Strings addresses = entry.at("addresses");
    return entry.at("cluster") == topology.name && std::ranges::any_of(topology.nodes, [&](const Node& node) {
               return contains(addresses, node.address);
           });
}

std::vector<OwedHeal> HealJournal::owed() const {
    // A home that this user cannot enter holds nothing of theirs.
    std::error_code closed;
    if (context_.settings.given("heal.dir") ? !fs::exists(directory_) : !fs::exists(directory_, closed)) {
        return {};
    }
    std::multimap<std::int64_t, OwedHeal, std::greater<>> by_time;
    for (const fs::path& file : fs::directory_iterator(directory_)) {
        try {
            const Json entry = file.extension() == ".json" ? parse_json(read_file(file), "it") : Json();
            if (!entry.is_null() && concerns_this_cluster(entry)) {
                by_time.emplace(entry.at("time"), owed_heal_in(entry));
            }
        } catch (const std::exception& error) {
            // Another campaign may just have healed and removed it.
            if (fs::exists(file)) {
                throw std::runtime_error(
                    fmt::format("cannot read the heal command in {}: {}", file.string(), error.what()));
            }
        }
    }
    std::vector<OwedHeal> heals;
    heals.reserve(by_time.size());
    for (auto& [time, heal] : by_time) {
        heals.push_back(std::move(heal));
    }
    return heals;
}

Proof HealJournal::run(const OwedHeal& heal) const {
    try {
        for (const ProcessId& process : heal.injector ? process_tree(*heal.injector) : Processes()) {
            send_signal(process, SIGKILL);
        }
        // Healing matters more than manners, so a flood does not end it.
        ScriptProcess process(context_, heal.script, {.may_flood = true});
        const std::optional<int> status = process.wait(Clock::now() + heal.timeout);
        Proof proof{status == 0};
        if (!proof.proven) {
            proof.evidence["reason"] = process.describe("end", heal.timeout);
        }
        if (status) {
            process.release();
            proof.evidence["status"] = *status;
        }
        proof.evidence["output"] = process.said();
        return proof;
    } catch (const std::exception& error) {
        return {false, {{"reason", error.what()}}};
    }
}

}  // namespace failover
