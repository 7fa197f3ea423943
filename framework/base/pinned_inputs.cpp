#include <map>
#include <mutex>

#include <fmt/core.h>
#include <sys/mman.h>

#include <failover/base/error.hpp>
#include <failover/base/json.hpp>
#include <failover/base/pinned_inputs.hpp>
#include <failover/base/text.hpp>

namespace failover {
namespace {

constexpr std::size_t largest_pinned_file = std::size_t{64} << 20;

struct SavedProgram {
    std::string copy;
    std::int64_t modified = 0;  // the original's time when it was copied
};

struct Pins {
    std::mutex mutex;
    bool remembering = false;
    std::map<std::string, std::string> contents;  // both by pin_key()
    std::map<std::string, SavedProgram> programs;
};

Pins& pins() {
    static Pins all;
    return all;
}

std::string pin_key(const fs::path& path) {
    std::error_code empty;
    return fs::absolute(path, empty).lexically_normal();
}

std::int64_t time_modified(const fs::path& file) {
    std::error_code gone;
    return fs::last_write_time(file, gone).time_since_epoch().count();
}

bool is_program_or_configuration(const fs::path& file) {
    static const Strings endings{".sh",  ".bash", ".py",  ".rb",   ".pl",        ".js",  ".lua",
                                 ".php", ".sql",  ".jar", ".java", ".so",        ".cfg", ".conf",
                                 ".ini", ".toml", ".yml", ".yaml", ".properties"};
    return contains(endings, file.extension().string()) ||
           (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

bool was_edited(const std::string& file, const SavedProgram& saved) {
    if (time_modified(file) == saved.modified) {
        return false;
    }
    try {
        return read_file(file, largest_pinned_file) != read_file(saved.copy, largest_pinned_file);
    } catch (const InputError&) {
        return fs::exists(saved.copy);
    }
}

// Whether a file that is named after `start` of a command is run. If not, the command may mean to change it.
bool leads_to_program(std::string_view start) {
    static const Strings runners{"exec", "env",  "nohup", "timeout", "if",   "then", "else", "do",
                                 "!",    "{",    ".",     "source",  "sh",   "bash", "dash", "perl",
                                 "ruby", "node", "lua",   "php",     "java", "\"",   "'"};
    const Strings words = split(start.substr(start.find_last_of(";|&(`\n") + 1), ' ');
    return std::ranges::all_of(words, [](const std::string& word) {
        const std::string name = fs::path(word).filename();
        return contains(runners, name) || name.starts_with("python") || word.find('=') < word.size() - 1 ||
               word.find_first_of("-0123456789") == 0;
    });
}

// Replaces `word` where the shell would see it as a word of its own, or as all that is within quotes.
void replace_shell_word(std::string& command, const std::string& word, const std::string& path,
                        bool only_if_run) {
    constexpr std::string_view gaps = " \t\r\n;|&<>()`=\"'";
    for (auto at = command.find(word); at != std::string::npos; at = command.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        const char before = at == 0 ? ' ' : command[at - 1];
        const char after = end == command.size() ? ' ' : command[end];
        if (contains(gaps, before) && contains(gaps, after) &&
            (!only_if_run || leads_to_program(std::string_view(command).substr(0, at)))) {
            const bool quoted = before == after && (before == '"' || before == '\'');
            const std::string replacement = quoted ? path : shell_quote(path);
            command.replace(at, word.size(), replacement);
            at += replacement.size() - 1;
        }
    }
}

Json::binary_t as_binary(const std::string& bytes) {
    return Json::binary_t::container_type(bytes.begin(), bytes.end());
}

std::string from_binary(const Json& binary) {
    return {binary.get_binary().begin(), binary.get_binary().end()};
}

}  // namespace

InputPinning::InputPinning() {
    const std::scoped_lock lock(pins().mutex);
    pins().remembering = true;
}

InputPinning::~InputPinning() {
    const std::scoped_lock lock(pins().mutex);
    pins().remembering = false;
    pins().contents.clear();
    pins().programs.clear();
}

fs::path InputPinning::share() {
    const std::scoped_lock lock(pins().mutex);
    // Binary, since neither paths nor contents need be UTF-8.
    Json all{{"contents", Json::array()}, {"programs", Json::array()}};
    for (const auto& [file, bytes] : pins().contents) {
        all["contents"].push_back({as_binary(file), as_binary(bytes)});
    }
    for (const auto& [file, saved] : pins().programs) {
        all["programs"].push_back({as_binary(file), as_binary(saved.copy), saved.modified});
    }
    std::string encoded;
    Json::to_cbor(all, encoded);
    shared_ = Descriptor(check_errno(memfd_create("failover-inputs", MFD_CLOEXEC), "memfd_create"));
    write_all(shared_.get(), encoded);
    return fmt::format("/proc/{}/fd/{}", fs::read_symlink("/proc/self").string(), shared_.get());
}

void adopt_pinned_inputs(const fs::path& shared) {
    const Json all = Json::from_cbor(read_file(shared, std::string::npos));
    const std::scoped_lock lock(pins().mutex);
    for (const Json& entry : all.at("contents")) {
        pins().contents[from_binary(entry.at(0))] = from_binary(entry.at(1));
    }
    for (const Json& entry : all.at("programs")) {
        pins().programs[from_binary(entry.at(0))] = {from_binary(entry.at(1)), entry.at(2)};
    }
}

std::string read_input(const fs::path& path, std::size_t limit) {
    const std::string key = pin_key(path);
    const std::scoped_lock lock(pins().mutex);
    if (const auto pinned = pins().contents.find(key); pinned != pins().contents.end()) {
        return pinned->second;
    }
    std::string bytes = read_file(path, limit);
    if (pins().remembering && bytes.size() <= largest_pinned_file) {
        pins().contents[key] = bytes;
    }
    return bytes;
}

bool is_pinned(const fs::path& path) {
    const std::scoped_lock lock(pins().mutex);
    return pins().contents.contains(pin_key(path));
}

void save_input(const fs::path& file, const fs::path& copy) {
    if (fs::exists(copy)) {
        return;
    }
    if (is_pinned(file)) {
        write_file(copy, read_input(file), static_cast<mode_t>(fs::status(file).permissions()));
        return;
    }
    const std::int64_t modified = time_modified(file);
    fs::copy_file(file, copy);
    const std::scoped_lock lock(pins().mutex);
    if (pins().remembering && is_program_or_configuration(file)) {
        pins().programs[pin_key(file)] = {copy, modified};
    }
}

fs::path as_saved(const fs::path& file) {
    const std::scoped_lock lock(pins().mutex);
    const auto saved = pins().programs.find(pin_key(file));
    const bool edited = saved != pins().programs.end() && was_edited(saved->first, saved->second);
    return edited ? fs::path(saved->second.copy) : file;
}

std::string with_saved_programs(std::string command, const fs::path& directory) {
    const std::scoped_lock lock(pins().mutex);
    const auto& programs = pins().programs;
    if (std::ranges::none_of(programs, [](const auto& one) { return was_edited(one.first, one.second); })) {
        return command;
    }
    for (const auto& [file, saved] : programs) {
        Strings spellings{file};
        if (!directory.empty()) {
            const std::string name = fs::path(file).lexically_relative(directory);
            spellings.insert(spellings.end(), {"\"$FAILOVER_SCRIPT_DIR\"/" + name,
                                               "$FAILOVER_SCRIPT_DIR/" + name, "./" + name, name});
        }
        for (const std::string& spelling : spellings) {
            replace_shell_word(command, spelling, saved.copy, !directory.empty());
        }
    }
    return command;
}

}  // namespace failover
