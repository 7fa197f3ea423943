#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/subprocess.hpp>
#include <failover/script/script_files.hpp>

namespace failover {
namespace {

constexpr std::string_view word_ends = " \t\r\n;|&<>()`=";
constexpr std::string_view script_dir_marker = "$FAILOVER_SCRIPT_DIR";

struct Words {
    Strings words{""};
    char quote = 0;  // the one that is open at the end
};

// As the shell would split them, near enough to tell file names.
Words words_of(std::string_view command) {
    auto [words, quote] = Words();
    for (std::size_t at = 0; at < command.size(); ++at) {
        const char letter = command[at];
        if (letter == '\\' && quote != '\'' && at + 1 < command.size()) {
            words.back() += command[++at];
        } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else if (quote == 0 && contains(word_ends, letter)) {
            words.emplace_back();
        } else {
            words.back() += letter;
        }
    }
    std::erase(words, "");
    return {words, quote};
}

fs::path path_of_word(const std::string& word, const fs::path& directory) {
    const bool marked = word.starts_with(script_dir_marker);
    return (directory / (marked ? "." + word.substr(script_dir_marker.size()) : word)).lexically_normal();
}

// A word may be too long to be a name at all.
bool names_file(const fs::path& path) {
    std::error_code unusable;
    return fs::is_regular_file(path, unusable);
}

std::string flaw_in_text(const fs::path& file) {
    std::string line(256, '\0');
    std::ifstream(file).read(line.data(), std::ssize(line));
    line.resize(std::min(line.find_first_of(std::string_view("\n\0", 2)), line.size()));
    if (line.starts_with("\xEF\xBB\xBF") || line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
        return file.string() + " begins with a byte-order mark; save it as UTF-8 without one";
    }
    return line.ends_with('\r') ? file.string() + " has CRLF line ends; save it with LF" : "";
}

}  // namespace

std::string portable_command(const Config& config, std::string_view text, const Origin& origin,
                             const fs::path& directory) {
    constexpr std::string_view marker = "${conf.dir}";
    const fs::path step = fs::weakly_canonical(origin.directory()).lexically_relative(directory);
    const std::string_view whole = text;
    std::string result;
    for (std::size_t at = 0; (at = text.find(marker, at)) != std::string_view::npos;) {
        const std::string_view rest = text.substr(at + marker.size());
        const char open = words_of(whole.substr(0, whole.size() - text.size() + at)).quote;
        const std::string quote(open == 0 ? 0 : 1, open);
        const bool escaped = at > 0 && text[at - 1] == '$';
        if (escaped ||
            !names_file(origin.directory() / words_of(quote + '.' + std::string(rest)).words.front())) {
            at += marker.size();
            continue;
        }
        // Outside the user's own quotes, so that the folder's name may hold anything.
        result += fmt::format("{0}{1}\"{2}\"{3}{1}", config.expand_but_secrets(text.substr(0, at), origin),
                              quote, script_dir_marker,
                              step == "." ? "" : escape_expansion(shell_quote("/" + step.string())));
        text = rest;
        at = 0;
    }
    return result + config.expand_but_secrets(text, origin);
}

std::vector<fs::path> files_in_command(std::string_view command, const fs::path& directory) {
    std::vector<fs::path> files;
    for (const std::string& word : words_of(command).words) {
        if (fs::path file = path_of_word(word, directory); !word.starts_with('/') && names_file(file)) {
            files.push_back(std::move(file));
        }
    }
    return files;
}

std::string flaw_in_program(const fs::path& file) {
    if (!names_file(file)) {
        return file.string() + " is not a file";
    }
    return access(file.c_str(), X_OK) == 0 ? flaw_in_text(file)
                                           : file.string() + " is not executable; run chmod +x on it";
}

std::string flaw_in_command(std::string_view command, const fs::path& directory) {
    const Strings words = words_of(command).words;
    for (const std::string& word : words) {
        const fs::path file = path_of_word(word, directory);
        const bool is_program = &word == words.data() && (contains(word, '/') || !find_program(word));
        if (names_file(file) && (is_program || word.ends_with(".sh"))) {
            if (std::string flaw = is_program ? flaw_in_program(file) : flaw_in_text(file); !flaw.empty()) {
                return flaw;
            }
        }
    }
    return {};
}

}  // namespace failover
