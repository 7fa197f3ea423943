#include <cctype>

#include <failover/base/error.hpp>
#include <failover/config/action_file.hpp>
#include <failover/config/censor.hpp>
#include <failover/config/public_words.hpp>

namespace failover {
namespace {

// Anything shorter, such as a count taken from the environment, would match all over the page.
constexpr std::size_t shortest_secret = 4;

// Pages match these by their values, which are names and never hold what a server said.
bool is_identifier(std::string_view key) {
    return key == "verdict" || key == "type" || key == "node" || key == "nodes" || key == "service" ||
           key == "roles" || key == "role" || key == "kind" || key == "id" || key == "event";
}

// The `size` characters at `at`, with the letters and digits that touch them.
std::string_view word_around(std::string_view text, std::size_t at, std::size_t size) {
    const auto in_word = [&](std::size_t index) {
        return index < text.size() && std::isalnum(static_cast<unsigned char>(text[index])) != 0;
    };
    std::size_t end = at + size;
    while (at > 0 && in_word(at - 1)) {
        --at;
    }
    while (in_word(end)) {
        ++end;
    }
    return text.substr(at, end - at);
}

// A bad one is reported by whoever needs its actions.
std::optional<Config> readable_action_file(const Config& config) {
    try {
        return load_action_file(config);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

}  // namespace

Censor::Censor(const Config& config) {
    const std::optional<Config> actions = readable_action_file(config);
    learn(config);
    if (actions) {
        learn(*actions);
        learn_names(*actions);
    }
    learn_names(config);
    std::ranges::sort(secrets_, std::greater(), [](const Secret& secret) { return secret.value.size(); });
}

void Censor::learn(const Config& config) {
    for (const auto& [name, value] : config.properties()) {
        learn(config, name, value.text, value.origin);
    }
    for (const Element& element : config.elements()) {
        learn(config, element);
    }
}

void Censor::learn(const Config& config, const Element& element) {
    learn(config, "", element.text, element.origin);
    for (const auto& [name, text] : element.attributes) {
        learn(config, name, text, element.origin);
    }
    for (const Element& child : element.children) {
        learn(config, child);
    }
}

void Censor::learn(const Config& config, const std::string& name, const std::string& text,
                   const Origin& origin) {
    for (const std::string_view used : names_used_by(text)) {
        const char* const value =
            used.starts_with("env.") ? std::getenv(std::string(used.substr(4)).c_str()) : nullptr;
        if (value != nullptr) {
            remember(value, "${" + std::string(used) + "}");
        }
    }
    const bool is_address = name == "alert.webhook.url";
    if (is_address || name.ends_with("password.file") || name.ends_with("token.file")) {
        try {
            const std::string value(trim(config.expand(text, origin)));
            remember(is_address ? value : read_secret(origin.directory() / value), "[" + name + "]");
        } catch (const InputError&) {
            // A run directory that has moved to another machine has left its secrets behind.
            return;
        }
    }
}

void Censor::remember(std::string secret, std::string reference) {
    if (secret.size() >= shortest_secret && std::ranges::count(secrets_, secret, &Secret::value) == 0) {
        secrets_.push_back({std::move(secret), std::move(reference)});
    }
}

void Censor::learn_names(const Config& config) {
    if (secrets_.empty()) {
        return;
    }
    std::set<std::string> names = public_names(config);
    // Text may be censored more than once.
    for (const Secret& secret : secrets_) {
        names.insert(secret.reference);
    }
    for (Secret& secret : secrets_) {
        std::ranges::copy_if(names, std::back_inserter(secret.names), [&](const std::string& name) {
            return name.find(secret.value) != std::string::npos;
        });
    }
}

bool Censor::Secret::is_public(std::string_view text, std::size_t at, Author author) const {
    for (const std::string& name : names) {
        for (auto offset = name.find(value); offset <= at; offset = name.find(value, offset + 1)) {
            if (text.substr(at - offset).starts_with(name)) {
                return true;
            }
        }
    }
    // A server that echoes a secret does not make it part of a longer word, such as "fail" of "failed".
    const std::string_view word = word_around(text, at, value.size());
    const bool longer = word.size() > value.size();
    if (author == Author::other) {
        return longer && is_own_word(word);
    }
    return is_own_word(word) || (longer && word.find_first_not_of("0123456789") == std::string_view::npos);
}

std::string Censor::censored(std::string_view text, Author author) const {
    if (secrets_.empty()) {
        return std::string(text);
    }
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const auto found = std::ranges::find_if(secrets_, [&](const Secret& secret) {
            return text.substr(at).starts_with(secret.value) && !secret.is_public(text, at, author);
        });
        result += found == secrets_.end() ? text.substr(at, 1) : found->reference;
        at += found == secrets_.end() ? 1 : found->value.size();
    }
    return result;
}

std::string Censor::censored(std::string_view text) const {
    return censored(text, Author::program);
}

std::string Censor::censored_output(std::string_view text) const {
    return censored(text, Author::other);
}

void Censor::apply(Json& data) const {
    if (!secrets_.empty()) {
        apply(data, Author::program);
    }
}

void Censor::apply(Json& data, Author author) const {
    if (data.is_string()) {
        data = censored(data.get_ref<const std::string&>(), author);
    } else if (data.is_structured()) {
        for (const auto& [key, value] : data.items()) {
            if (key == "errors" && value.is_object()) {
                // Counts, by what the server said.
                Json counts = Json::object();
                for (const auto& [said, count] : value.items()) {
                    counts[censored(said)] = count;
                }
                value = std::move(counts);
            }
            if (!is_identifier(key)) {
                apply(value, key == "logs" ? Author::other : author);
            }
        }
    }
}

}  // namespace failover
