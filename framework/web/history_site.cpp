#include <failover/record/run_card.hpp>
#include <failover/report/page/page.hpp>
#include <failover/store/views.hpp>
#include <failover/web/history_site.hpp>

namespace failover {

extern const char* const blank_history_page;  // see CMakeLists.txt

namespace {

constexpr std::size_t largest_report = std::size_t{64} << 20;

// Empty unless the run is this machine's, and its directory still holds it.
fs::path report_of(const Json& run) {
    const fs::path run_dir = run.value("dir", "");
    std::error_code unreadable;
    if (!run.value("source", "").empty() ||
        !fs::is_regular_file(fs::symlink_status(run_dir / "report.html", unreadable))) {
        return {};
    }
    const std::optional<RunCard> card = RunCard::load(run_dir);
    return card && card->id == run.value("id", "") ? run_dir / "report.html" : fs::path();
}

WebReply not_in_history() {
    return {.status = 404, .body = "That is not in the history. It may be older than store.retention.\n"};
}

}  // namespace

WebReply answer_from_history(const fs::path& store_file, const WebRequest& request) {
    Store store(store_file);
    if (request.path == "/feed") {
        return WebReply::json(store.feed(request["cursor"]));
    }
    Json view;
    // All of a page's figures are of one moment.
    store.database().transaction(false, [&] {
        if (request.path == "/") {
            view = period_view(store, request.query, epoch_ms());
        } else if (request.path == "/run" || request.path == "/report") {
            view = run_view(store, request.query);
        } else if (request.path == "/task") {
            view = task_view(store, request.query);
        }
    });
    if (view.is_null()) {
        return not_in_history();
    }
    const fs::path report = view.contains("run") ? report_of(view["run"]) : fs::path();
    if (request.path == "/report") {
        return report.empty() ? not_in_history() : WebReply::html(read_file(report, largest_report));
    }
    view["has_report"] = !report.empty();
    return request["format"] == "json" ? WebReply::json(view)
                                       : WebReply::html(with_data(blank_history_page, view));
}

}  // namespace failover
