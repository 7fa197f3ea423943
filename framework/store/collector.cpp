#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/record/run_card.hpp>
#include <failover/store/collector.hpp>

namespace failover {
namespace {

// The other side did not give a usable answer.
class NoAnswer : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

std::string as_folder_url(const std::string& url) {
    try {
        check_url(url, {"http", "https"});
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot collect: {}", error.what()));
    }
    return url.ends_with('/') ? url : url + '/';
}

std::string store_of(const std::string& cursor) {
    return cursor.substr(0, cursor.find('-'));
}

std::string describe_run(const Json& run) {
    return fmt::format("{} on {} ({})", run.at("subject").get<std::string>(),
                       run.at("host").get<std::string>(), run.at("dir").get<std::string>());
}

}  // namespace

Declarations Collector::settings() {
    return {{"collect.interval",
             SettingType::duration,
             "5s",
             "How often `failover collect` asks each URL for news.",
             {},
             10,
             86'400'000},
            {"collect.silence",
             SettingType::duration,
             "5m",
             "`failover collect` alerts when a running campaign has not answered for this long.",
             {},
             1},
            {"collect.idle", SettingType::duration, "0",
             "`failover collect` alerts when a URL has had no new task for this long; 0 is never."},
            {"collect.token.file", SettingType::secret_path, "",
             "A file that holds the token for the URLs that `failover collect` reads."},
            {"collect.tls.ca", SettingType::path, "",
             "The authority that signed the certificates of the URLs that `failover collect` reads."}};
}

Collector::Collector(const std::string& url, const fs::path& store_file, const Settings& settings,
                     Alerter& alerter)
    : url_(as_folder_url(url)), settings_(settings), alerter_(alerter), store_(store_file) {
    if (settings.given("collect.token.file")) {
        headers_.push_back("Authorization: Bearer " + read_secret(settings.path("collect.token.file")));
    }
}

void Collector::alert(const char* event, const std::string& subject, const std::string& text) {
    log::warning("{}: {}", subject, text);
    alerter_.send({subject,
                   fmt::format("{}\n{}\n\nFrom the collector on {}.\n", subject, text, this_host()),
                   {{"event", event}, {"url", url_}}});
}

void Collector::remember(const char* name, const Json& value) {
    store_.write([&] {
        Json state = store_.source_state(url_);
        state[name] = value;
        store_.put_source_state(url_, state);
    });
}

// If nobody got it, or this collector is killed meanwhile, it is told again.
void Collector::remember_once_told(const char* name, const std::stop_token& stop) {
    remember(name, alerter_.flush(stop));
}

void Collector::tell_interruptions(const std::stop_token& stop) {
    const Strings runs = store_.source_state(url_).value("interrupted", Strings());
    if (!runs.empty()) {
        alert("interrupted", "INTERRUPTED: the campaign at " + url_,
              join(runs, " and ") + " did not finish.");
        if (alerter_.flush(stop)) {
            remember("interrupted", Json::array());
        }
    }
}

// Returns whether there is more.
bool Collector::take(const Json& feed) {
    if (feed.at("format") != store_format || !is_plain_name(feed.at("cursor").get<std::string>())) {
        throw InputError("it needs another version of failover");
    }
    const Json before = store_.source_state(url_);
    Json state = before;
    state.update({{"cursor", feed["cursor"]}, {"silent", false}});
    Json& running = *state.emplace("running", Json::object()).first;
    if (store_of(feed["cursor"]) != store_of(before.value("cursor", ""))) {
        running.clear();
    }
    for (const Json& run : feed.at("runs")) {
        const std::string id = run.at("id");
        if (run.at("state") == "running") {
            running[id] = describe_run(run);
        } else if (running.erase(id) > 0 && run["state"] == "interrupted") {
            state["interrupted"].push_back(describe_run(run));
        }
    }
    if (!feed.at("tasks").empty()) {
        state.update({{"last_task", epoch_ms()}, {"idle", false}});
    }
    if (state != before) {
        store_.write([&] {
            std::ranges::for_each(feed["runs"], [&](const Json& run) { store_.put_run(run, url_); });
            for (Json task : feed["tasks"]) {
                const std::string run = task.at("run");
                task.erase("run");
                store_.put_task(run, task);
            }
            store_.put_source_state(url_, state);
        });
    }
    if (before.value("silent", false)) {
        alert("answers_again", url_ + " answers again", "Its tasks are being collected.");
    }
    return feed.at("more") && feed["cursor"] != before.value("cursor", "");
}

// A campaign that was seen to end is not missed.
void Collector::notice_silence(const std::string& problem, const std::stop_token& stop) {
    const Json state = store_.source_state(url_);
    const Duration limit = settings_.duration("collect.silence");
    const bool expected = !state.contains("running") || !state["running"].empty();
    if (!expected || since(answered_) < limit || state.value("silent", false)) {
        return;
    }
    std::string text = fmt::format("No answer for {}: {}.", format_duration(limit), problem);
    for (const Json& run : state.value("running", Json::object())) {
        text += "\nIt was running " + run.get<std::string>();
    }
    alert("silent", "SILENT: the campaign at " + url_, text);
    remember_once_told("silent", stop);
}

void Collector::notice_idleness(const std::stop_token& stop) {
    const Json state = store_.source_state(url_);
    const Duration limit = settings_.duration("collect.idle");
    if (!state.contains("last_task")) {
        remember("last_task", epoch_ms());
    } else if (limit > 0ms && !state.value("idle", false) &&
               Duration(epoch_ms() - state["last_task"].get<std::int64_t>()) >= limit) {
        alert("idle", "IDLE: the campaign at " + url_,
              fmt::format("No task has been collected for {}.", format_duration(limit)));
        remember_once_told("idle", stop);
    }
}

bool Collector::poll(const std::stop_token& stop) {
    const auto fetch_and_take = [&] {
        const std::string url =
            fmt::format("{}feed?cursor={}&again_ms={}", url_, store_.source_state(url_).value("cursor", ""),
                        settings_.duration("collect.interval").count());
        std::string reply;
        try {
            const Duration timeout = std::clamp<Duration>(settings_.duration("collect.silence"), 5s, 1min);
            reply = fetch({url, settings_.path("collect.tls.ca"), timeout}, headers_, "", stop);
        } catch (const std::runtime_error& error) {
            throw NoAnswer(error.what());
        }
        try {
            return take(parse_json(reply, "its answer"));
        } catch (const InputError& error) {
            throw NoAnswer(error.what());
        } catch (const Json::exception& error) {
            throw NoAnswer(fmt::format("its answer is not a feed of failover's: {}", error.what()));
        }
    };
    std::string problem;
    try {
        try {
            for (bool more = true; more && !stop.stop_requested(); answered_ = Clock::now()) {
                more = fetch_and_take();
            }
        } catch (const NoAnswer& error) {
            problem = error.what();
            if (!stop.stop_requested()) {
                notice_silence(problem, stop);
            }
        }
        tell_interruptions(stop);
        notice_idleness(stop);
    } catch (const std::exception& error) {
        problem = fmt::format("nothing can be stored for now: {}", error.what());
    }
    // Once for each spell, since the wording of one cause changes from try to try.
    if (problem.empty() != problem_.empty() && !stop.stop_requested()) {
        problem.empty() ? log::info("{}: collecting", url_) : log::warning("{}: {}", url_, problem);
    }
    problem_ = problem;
    return problem.empty();
}

}  // namespace failover
