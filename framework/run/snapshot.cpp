
#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/pinned_inputs.hpp>
#include <failover/config/alert_variables.hpp>
#include <failover/core/plugin.hpp>
#include <failover/lab/folder_links.hpp>
#include <failover/run/script_needs.hpp>
#include <failover/run/snapshot.hpp>
#include <failover/script/script.hpp>
#include <failover/script/script_files.hpp>

namespace failover {
namespace {

constexpr std::uintmax_t largest_copied_file = std::uintmax_t{64} << 20;

// These keys are not saved: a replay has its own output directory and sends no alerts, and a webhook's URL is
// a secret. Leave to remove volumes that was given by -D must be given again.
bool is_for_this_run_only(const std::string& key, const GivenValue& value) {
    return key == "deadline" || (key == "docker.recreate" && value.origin.file.empty()) ||
           contains(Strings{"alert.", "store.", "collect.", "http.", "output.", "label.", "hunt."},
                    key.substr(0, key.find('.') + 1));
}

// A file that cannot be reached keeps its name here; whoever reads it reports why.
fs::path identity_of(const fs::path& file) {
    std::error_code out_of_reach;
    const fs::path resolved = fs::weakly_canonical(file, out_of_reach);
    return out_of_reach ? file : resolved;
}

bool lies_in(const fs::path& file, const fs::path& folder) {
    return *file.lexically_relative(folder).begin() != "..";
}

// Where the path ends that goes on at `rest`. Within quotes, or as a whole value, a name may hold spaces.
std::size_t end_of_path(const std::string& text, std::size_t start, std::size_t rest,
                        const fs::path& folder) {
    const bool quoted = start > 0 && (text[start - 1] == '"' || text[start - 1] == '\'');
    const std::size_t whole = quoted ? std::min(text.find(text[start - 1], rest), text.size()) : text.size();
    std::error_code no_name;
    return fs::is_regular_file(folder.string() + text.substr(rest, whole - rest), no_name)
               ? whole
               : std::min(text.find_first_of(" \t\r\n\"'$;:,|&<>()`", rest), text.size());
}

// An action's `file` and `on.file`, and a service's `clock.file`, are about files on a node.
bool names_controller_file(const Element& element, const std::string& attribute) {
    return element.name != "action" && attribute != "clock.file" &&
           (attribute.ends_with(".file") ||
            contains(Strings{"file", "tls.ca", "tls.cert", "tls.key"}, attribute));
}

class ConfigSaver {
public:
    ConfigSaver(const Config& config, const Declarations& declarations, fs::path run_dir)
        : config_(config),
          declarations_(declarations),
          settings_(config.settings(declarations)),
          run_dir_(std::move(run_dir)),
          script_dir_(script_directory(config, settings_)) {
        for (const std::string& key : settings_.given_under("")) {
            if (find_setting(declarations, key)->type == SettingType::secret_path) {
                secrets_.push_back(identity_of(settings_.path(key)));
            }
        }
        for (const auto& [key, value] : config.properties()) {
            if (key.starts_with("var.") && key.ends_with(".file")) {
                secrets_.push_back(
                    identity_of(value.origin.directory() / config.expand(value.text, value.origin)));
            }
        }
    }

    Element document() {
        Element root{"configuration"};
        if (const auto files = script_needs(config_, declarations_)) {
            root.children = copy_scripts(*files);
        }
        const std::set<std::string> left_out = variables_of_alerts(config_);
        for (const auto& [name, value] : config_.properties()) {
            if (!is_for_this_run_only(name, value) && !left_out.contains(name) && name != "script.dir" &&
                name != "script.files") {
                root.children.push_back({"property", {{"name", name}, {"value", saved_value(name, value)}}});
            }
        }
        for (const Element& element : config_.elements()) {
            root.children.push_back(saved_element(element));
        }
        for (const std::string& folder : original_folders_) {
            const std::string name =
                fmt::format("{}{:x}", original_folder_prefix, hash_value(fs::path(folder)));
            root.children.push_back({"property", {{"name", name}, {"value", escape_expansion(folder)}}});
        }
        return root;
    }

private:
    bool may_copy(const fs::path& file) const {
        std::error_code out_of_reach;
        return fs::is_regular_file(file, out_of_reach) && fs::file_size(file) <= largest_copied_file &&
               !contains(secrets_, identity_of(file)) && !holds_keys(read_file(file, largest_copied_file));
    }

    // A private key, or a Kerberos keytab.
    static bool holds_keys(std::string_view content) {
        return content.find("PRIVATE KEY-----") != std::string::npos || content.starts_with("\x05\x02");
    }

    // The copies lie to script.dir and to each other as the originals do. Returns the properties that
    // name them all, so that whatever is made from this run takes them along.
    std::vector<Element> copy_scripts(const std::vector<fs::path>& files) {
        fs::path root = script_dir_;
        while (!std::ranges::all_of(files, [&](const fs::path& file) { return lies_in(file, root); })) {
            root = root.parent_path();
        }
        const auto place = [&](const fs::path& path) {
            return ("files/scripts" / path.lexically_relative(root)).lexically_normal();
        };
        Strings names;
        for (const fs::path& file : files) {
            const std::string name = escape_expansion(file.lexically_relative(script_dir_).string());
            if (may_copy(file) && !contains(names, name)) {
                script_copies_[fs::canonical(file)] = copy_to(file, place(file));
                names.push_back(contains(name, ',') ? "" : name);
            }
        }
        fs::create_directories(run_dir_ / place(script_dir_));
        // Git and archives of a CI job drop an empty folder.
        if (fs::is_empty(run_dir_ / place(script_dir_))) {
            write_file(run_dir_ / place(script_dir_) / "empty", "");
        }
        const std::string directory = "${conf.dir}/" + escape_expansion(place(script_dir_).string());
        return {{"property", {{"name", "script.dir"}, {"value", directory}}},
                {"property", {{"name", "script.files"}, {"value", join(names, ",")}}}};
    }

    std::string copy_to(const fs::path& file, const fs::path& copy) const {
        fs::create_directories((run_dir_ / copy).parent_path());
        save_input(file, run_dir_ / copy);
        return "${conf.dir}/" + escape_expansion(copy.string());
    }

    // How the saved configuration refers to `file`. Files from one folder stay together, so that a script
    // still finds a neighbour that is named too.
    std::string reference_to(const fs::path& file) {
        if (!may_copy(file)) {
            return escape_expansion(file.string());
        }
        if (const auto copy = script_copies_.find(fs::canonical(file)); copy != script_copies_.end()) {
            return copy->second;
        }
        const auto folder = folders_.emplace(file.parent_path(), folders_.size() + 1).first;
        return copy_to(file, fs::path("files") / std::to_string(folder->second) / file.filename());
    }

    // `text` with each `${conf.dir}/name` pointing at a copy, or else at the original.
    std::string relocated(std::string text, const Origin& origin) {
        constexpr std::string_view marker = "${conf.dir}";
        const std::string folder = origin.directory();
        for (std::size_t at = 0; (at = text.find(marker, at)) != std::string::npos;) {
            const std::size_t rest = at + marker.size();
            if (at > 0 && text[at - 1] == '$') {
                at = rest;
                continue;
            }
            const std::size_t end = end_of_path(text, at, rest, folder);
            const std::string reference = reference_to(folder + text.substr(rest, end - rest));
            if (!reference.starts_with(marker) && shell_quote(folder) != folder) {
                original_folders_.insert(folder);
            }
            text.replace(at, end - at, reference);
            at += reference.size();
        }
        return text;
    }

    std::string saved_value(const std::string& name, const GivenValue& value) {
        const Setting* const setting = find_setting(declarations_, name);
        if (name == "plugins") {
            Strings copies;
            for (const fs::path& file : plugin_files(config_)) {
                copies.push_back(reference_to(file));
            }
            return join(copies, ",");
        }
        if (setting != nullptr && setting->type == SettingType::command) {
            return portable_command(config_, value.text, value.origin, script_dir_);
        }
        const bool names_file =
            setting != nullptr && settings_.given(name) &&
            (setting->type == SettingType::path || setting->type == SettingType::secret_path);
        return names_file ? reference_to(settings_.path(name)) : relocated(value.text, value.origin);
    }

    std::string saved_attribute(const Element& element, const std::string& name, const std::string& text) {
        const Origin& origin = element.origin;
        if (!names_controller_file(element, name) || trim(text).empty()) {
            return relocated(text, origin);
        }
        const fs::path file = origin.directory() / trim(config_.expand(text, origin));
        if (name.ends_with("password.file")) {
            secrets_.push_back(identity_of(file));
        }
        return reference_to(file);
    }

    Element saved_element(const Element& element) {
        Element saved{element.name, {}, relocated(element.text, element.origin)};
        for (const auto& [name, text] : element.attributes) {
            saved.attributes[name] = is_command_attribute(element, name)
                                         ? portable_command(config_, text, element.origin, script_dir_)
                                         : saved_attribute(element, name, text);
        }
        for (const Element& child : element.children) {
            saved.children.push_back(saved_element(child));
        }
        return saved;
    }

    const Config& config_;
    const Declarations& declarations_;
    Settings settings_;
    fs::path run_dir_;
    fs::path script_dir_;
    std::vector<fs::path> secrets_;
    std::map<fs::path, std::string> script_copies_;
    std::map<fs::path, std::size_t> folders_;
    std::set<std::string> original_folders_;  // those that need a link in a lab
};

}  // namespace

void save_config(const Config& config, const Declarations& declarations, const fs::path& run_dir) {
    write_file(run_dir / saved_config_name, to_xml(ConfigSaver(config, declarations, run_dir).document()));
}

}  // namespace failover
