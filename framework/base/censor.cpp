#include <failover/base/action_file.hpp>
#include <failover/base/censor.hpp>
#include <failover/base/error.hpp>

namespace failover {
namespace {

// Anything shorter, such as a count taken from the environment, would match all over the page.
constexpr std::size_t shortest_secret = 4;

// Pages match these by their values, which are names and never hold what a server said.
bool is_identifier(std::string_view key) {
    return key == "verdict" || key == "type" || key == "node" || key == "nodes" || key == "service" ||
           key == "roles";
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
    learn(config);
    if (const std::optional<Config> actions = readable_action_file(config)) {
        learn(*actions);
    }
    std::ranges::sort(secrets_, std::greater(), [](const auto& entry) { return entry.first.size(); });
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
    if (secret.size() >= shortest_secret) {
        secrets_.emplace_back(std::move(secret), std::move(reference));
    }
}

std::string Censor::censored(std::string_view text) const {
    if (secrets_.empty()) {
        return std::string(text);
    }
    std::string result;
    while (!text.empty()) {
        const auto found =
            std::ranges::find_if(secrets_, [&](const auto& entry) { return text.starts_with(entry.first); });
        result += found == secrets_.end() ? text.substr(0, 1) : found->second;
        text.remove_prefix(found == secrets_.end() ? 1 : found->first.size());
    }
    return result;
}

void Censor::apply(Json& data) const {
    if (secrets_.empty()) {
        return;
    }
    if (data.is_string()) {
        data = censored(data.get_ref<const std::string&>());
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
                apply(value);
            }
        }
    }
}

}  // namespace failover
