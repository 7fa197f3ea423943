#include <failover/alert/webhook_body.hpp>
#include <failover/base/error.hpp>
#include <failover/record/run_card.hpp>

namespace failover {
namespace {

// Teams takes 28 kB in all, and Google Chat 32 kB.
constexpr std::size_t longest_chat_text = 4000;
constexpr std::size_t longest_pagerduty_summary = 1000;

std::string with_replaced(std::string_view text, const std::map<char, std::string_view>& replacements) {
    std::string result;
    for (const char& letter : text) {
        result += replacements.contains(letter) ? replacements.at(letter) : std::string_view(&letter, 1);
    }
    return result;
}

// Slack would take "<!channel>" for a mention.
std::string slack_text(std::string_view text) {
    return with_replaced(text, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}});
}

Json plain_body(const Alert& alert) {
    Json body = alert.fields;
    body.update({{"format", 1},
                 {"subject", alert.subject},
                 {"summary", alert.text},
                 {"text", slack_text(alert.text)}});
    return body;
}

// A code block keeps the summary's columns, and shows markup as it is. A backtick would end it.
std::string code_block(const Alert& alert) {
    return "```\n" + with_replaced(alert.text.substr(0, longest_chat_text), {{'`', "'"}}) + "\n```";
}

Json slack_body(const Alert& alert) {
    return {{"text", slack_text(code_block(alert))}};
}

// Google Chat has no escapes, and would take "<users/all>" for a mention.
Json google_chat_body(const Alert& alert) {
    return {{"text", with_replaced(code_block(alert), {{'<', "\u2039"}, {'>', "\u203A"}})}};
}

// A TextRun, unlike a TextBlock, is never read as Markdown.
Json teams_body(const Alert& alert) {
    Json blocks = Json::array();
    for (const std::string& line : split(alert.text.substr(0, longest_chat_text), '\n')) {
        const Json run{
            {"type", "TextRun"}, {"text", line}, {"weight", blocks.empty() ? "Bolder" : "Default"}};
        blocks.push_back({{"type", "RichTextBlock"}, {"spacing", "None"}, {"inlines", Json::array({run})}});
    }
    const Json card{{"$schema", "http://adaptivecards.io/schemas/adaptive-card.json"},
                    {"type", "AdaptiveCard"},
                    {"version", "1.2"},
                    {"body", blocks}};
    const Json attachment{{"contentType", "application/vnd.microsoft.card.adaptive"},
                          {"contentUrl", nullptr},
                          {"content", card}};
    return {{"type", "message"}, {"attachments", Json::array({attachment})}};
}

Json pagerduty_body(const std::string& routing_key, const Alert& alert) {
    const std::string verdict = alert.fields.value("verdict", "");
    const Json payload{{"summary", alert.subject.substr(0, longest_pagerduty_summary)},
                       {"source", this_host()},
                       {"severity", verdict == "fail" || verdict == "error" ? "error" : "warning"},
                       {"custom_details", plain_body(alert)}};
    return {{"routing_key", routing_key}, {"event_action", "trigger"}, {"payload", payload}};
}

// Only the template's strings are filled in, so no text can change the body's structure. A field that the
// alert lacks is empty. Throws InputError for an unknown name.
Json filled(Json part, const Json& fields) {
    static const Strings names{"subject", "summary",     "text",   "event",  "verdict",
                               "reason",  "kind",        "replay", "run",    "host",
                               "url",     "failed_task", "rto_ms", "rpo_ms", "labels"};
    if (part.is_structured()) {
        for (Json& item : part) {
            item = filled(std::move(item), fields);
        }
    }
    if (!part.is_string()) {
        return part;
    }
    std::string text = part;
    for (std::size_t at = 0, end = 0; (at = text.find("{{", at)) != std::string::npos &&
                                      (end = text.find("}}", at)) != std::string::npos;) {
        const std::string name(trim(text.substr(at + 2, end - at - 2)));
        if (!contains(names, name)) {
            throw InputError(unknown_name("field", name, names));
        }
        const Json value = fields.value(name, Json());
        const std::string words = value.is_string() ? value.get<std::string>()
                                  : value.is_null() ? ""
                                                    : to_text(value);
        text.replace(at, end + 2 - at, words);
        at += words.size();
    }
    return text;
}

}  // namespace

Declarations webhook_body_settings() {
    return {{"alert.webhook.format",
             SettingType::choice,
             "json",
             "The receiver for which the webhook's body is written.",
             {"json", "slack", "teams", "google-chat", "pagerduty"}},
            {"alert.webhook.template", SettingType::path, "",
             "A JSON file to post instead, with fields such as {{subject}} in its strings."},
            {"alert.pagerduty.key.file", SettingType::secret_path, "",
             "A file that holds the routing key of PagerDuty's Events API v2."}};
}

std::function<Json(const Alert&)> webhook_body(const Settings& settings) {
    const std::string format = settings.text("alert.webhook.format");
    const bool has_template = settings.given("alert.webhook.template");
    if (has_template && settings.given("alert.webhook.format")) {
        settings.reject("alert.webhook.template", "give either a template or alert.webhook.format");
    }
    if ((format == "pagerduty") != settings.given("alert.pagerduty.key.file")) {
        settings.reject("alert.pagerduty.key.file", "goes together with alert.webhook.format=pagerduty");
    }
    const char* const key = has_template ? "alert.webhook.template" : "alert.pagerduty.key.file";
    try {
        if (has_template) {
            const Json body = parse_json(read_file(settings.path(key)), "the template");
            filled(body, Json::object());
            return [body](const Alert& alert) { return filled(body, plain_body(alert)); };
        }
        if (format == "pagerduty") {
            return std::bind_front(pagerduty_body, read_secret(settings.path(key)));
        }
    } catch (const InputError& error) {
        settings.reject(key, error.what());
    }
    return format == "slack"         ? slack_body
           : format == "teams"       ? teams_body
           : format == "google-chat" ? google_chat_body
                                     : plain_body;
}

}  // namespace failover
