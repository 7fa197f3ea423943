#include <failover/base/log.hpp>
#include <failover/store/history_writer.hpp>

namespace failover {

HistoryWriter::HistoryWriter(const fs::path& run_dir, const RunCard& card, const Settings& settings)
    : file_(card.store), settings_(settings), import_(run_dir, card) {}

std::string HistoryWriter::attempt(const std::function<void(Store&)>& work) {
    try {
        work(store_ ? *store_ : store_.emplace(file_));
        return "";
    } catch (const std::exception& error) {
        store_.reset();
        return error.what();
    }
}

std::string HistoryWriter::advance_within(Duration patience, const std::stop_token& stop) {
    std::string problem;
    const auto stored = [&] {
        const std::string before =
            std::exchange(problem, attempt([&](Store& store) { import_.advance(store, false); }));
        if (!problem.empty() && before.empty()) {
            log::warning("{}; trying for up to {}", problem, format_duration(patience));
        }
        return problem.empty();
    };
    wait_for(stored, patience, stop, 200ms);
    return problem;
}

std::string HistoryWriter::start(Duration patience, const std::stop_token& stop) {
    std::string problem = advance_within(patience, stop);
    if (problem.empty()) {
        thread_ = std::jthread([this](const std::stop_token& done) { follow(done); });
    }
    return problem;
}

void HistoryWriter::follow(const std::stop_token& stop) {
    Instant next_tidying = Clock::now();
    const auto keep_up = [&](Store& store) {
        import_.advance(store, false);
        import_.compact(others_part_);
        if (Clock::now() >= next_tidying) {
            next_tidying = Clock::now() + 1h;
            catch_up(store);
            apply_retention(store, settings_, stop);
        }
    };
    std::string problem;
    do {
        const std::string before = std::exchange(problem, attempt(keep_up));
        if (problem != before && !problem.empty()) {
            log::warning("the history is behind, and the campaign goes on: {}", problem);
        } else if (problem != before) {
            log::info("the history has caught up");
        }
    } while (sleep_for(problem.empty() ? 50ms : 500ms, stop));
}

std::string HistoryWriter::drain(Duration patience, const std::stop_token& stop) {
    thread_ = {};
    return advance_within(patience, stop);
}

std::string HistoryWriter::close() {
    return attempt([&](Store& store) {
        import_.advance(store, true);
        import_.compact(others_part_);
    });
}

}  // namespace failover
