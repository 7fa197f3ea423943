#include <failover/base/log.hpp>
#include <failover/runner/outlets.hpp>
#include <failover/runner/worker_process.hpp>

namespace failover {

Outlets::Outlets(const Setup& setup, const fs::path& run_dir, const RunCard& card, LivePage* page)
    : settings_(setup.settings),
      run_dir_(run_dir),
      card_(card),
      page_(page),
      reports_(run_dir, setup.config, card.program),
      archivist_(run_dir, card, settings_),
      alerts_(run_dir, card, settings_) {
    if (!card.replay) {
        alerter_.emplace(setup.config, settings_);
    }
}

bool Outlets::start(const std::stop_token& stop) {
    const std::string problem = archivist_.start(settings_.duration("store.timeout"), stop);
    entered_ = problem.empty();
    if (!entered_) {
        record({Verdict::error, "history",
                "nothing was injected, since the history cannot be written: " + problem});
        add(append_event(run_dir_, "run_finished", {{"interrupted", false}}));
    } else if (page_ != nullptr) {
        page_->feed_from(card_.store);
    }
    return entered_;
}

void Outlets::add(const Json& event) {
    tally_.add(event);
    reports_.add(event);
    if (page_ != nullptr) {
        page_->add(event);
    }
    if (const std::optional<Alert> alert = alerts_.add(event); alert && alerter_) {
        alerter_->send(*alert);
    }
}

void Outlets::record(const Finding& finding) {
    add(append_event(run_dir_, "finding", finding));
}

void Outlets::write_results() {
    // The smallest first, in case there is little room.
    replace_file(run_dir_ / "result.json", to_text(tally_.result(), 2) + '\n');
    reports_.write(tally_.result());
}

void Outlets::save(const std::stop_token& leave) {
    const auto attempt = [&]() -> std::string {
        try {
            write_results();
            return "";
        } catch (const std::exception& error) {
            return std::string("the results cannot be written: ") + error.what();
        }
    };
    // A run that broke says so whether or not the history gets to hear of it, and need not wait for that.
    const Duration patience = tally_.verdict() == Verdict::error ? 0ms : settings_.duration("store.timeout");
    if (const std::string problem = entered_ ? archivist_.drain(patience, leave) : ""; !problem.empty()) {
        record({Verdict::error, "history",
                fmt::format("the history cannot be written: {}; `failover report` adds this run to it later",
                            problem)});
    }
    if (const std::string problem = attempt(); !problem.empty()) {
        log::write(log::Level::error, problem);
        record({Verdict::error, "harness", problem});
        // What did get written has the verdict of a moment ago.
        for (const char* const name : {"result.json", "report.html", "junit.xml"}) {
            std::error_code absent;
            fs::remove(run_dir_ / name, absent);
        }
        attempt();
    }
    if (const std::string problem = entered_ ? archivist_.close() : ""; !problem.empty()) {
        log::warning("the history will learn of this run's end when it is next opened: {}", problem);
    }
}

void Outlets::tell(const std::stop_token& leave) {
    if (const std::optional<Alert> alert = alerts_.at_end(tally_.result()); alert && alerter_) {
        alerter_->send(*alert);
    }
    if (page_ != nullptr) {
        page_->await_collector(leave);
    }
    const Strings failures = alerter_ ? alerter_->finish(leave) : Strings();
    for (const std::string& failure : failures) {
        add(append_event(run_dir_, "note", {{"message", failure}}));
    }
    try {
        if (!failures.empty()) {
            reports_.write(tally_.result());
        }
    } catch (const std::exception& error) {
        log::warning("the report does not mention the undelivered alert: {}", error.what());
    }
}

}  // namespace failover
