#include <csignal>
#include <random>

#include <failover/base/proc.hpp>
#include <failover/store/periods.hpp>
#include <failover/store/run_import.hpp>

#include "../report/story.hpp"
#include "fixture.hpp"
#include "past.hpp"

namespace failover {
namespace {

class Collecting : public Nightly {
protected:
    Strings collector(const std::string& url, const Strings& keys = {}) const {
        return with_keys({"collect", url},
                         Strings{"output.dir=" + gathered.string(), "collect.interval=50ms"} + keys);
    }

    // What the journals say has finished, as tasks_in() words it.
    Strings journalled_tasks() const {
        Strings tasks;
        for (const fs::directory_entry& run : fs::directory_iterator(runs)) {
            const bool is_run = run.is_directory() && !run.is_symlink();
            for (const Json& task :
                 is_run ? records_in(run.path() / "tasks.jsonl", "finished") : std::vector<Json>()) {
                tasks.push_back(RunCard::load(run)->id + " " + to_text(task["timestamp"]) + " " +
                                task.value("verdict", ""));
            }
        }
        std::ranges::sort(tasks);
        return tasks;
    }

    void expect_sound(const fs::path& output_dir, const Strings& tasks) const {
        Database database(output_dir / store_name);
        EXPECT_EQ(database.query("PRAGMA integrity_check")[0][0], "ok");
        EXPECT_EQ(tasks_in(output_dir), tasks);
        EXPECT_EQ(totals_in(database, {0, 4'000'000'020'000}, "")["tasks"], tasks.size());
    }

    Duration up_to(Duration most) { return Duration(random.below(most.count())); }

    const fs::path gathered = workspace / "gathered";
    const std::uint64_t seed = std::random_device()();
    Random random{seed};
};

// tests/bench/kills repeats the two tests whose names begin with Killing.
TEST_F(Collecting, KillingACampaignAtAnyMomentLosesNoFinishedTask) {
    SCOPED_TRACE(seed);
    for (const bool with_worker : {false, true, false, true}) {
        fs::remove(latest);
        Running run(campaign(brief_pause, {"rounds=0"}));
        ASSERT_TRUE(await_events("run_started", 1)) << run.said();
        // A sleep alone would seldom hit the moment at which a task is recorded.
        const bool at_a_task_end = random.below(2) == 0;
        at_a_task_end
            ? wait_for([&] { return !records_in(latest / "tasks.jsonl", "finished").empty(); }, 120s, {}, 0ms)
            : sleep_for(up_to(3s));
        for (const ProcessId& process : process_tree(identify_process(run->pid()).value())) {
            if (with_worker || process.pid == run->pid()) {
                send_signal(process, SIGKILL);
            }
        }
        const ProgramRun report = run_failover({"report", latest});
        ASSERT_EQ(report.status, 0) << report;
        EXPECT_EQ(result()["interrupted"], true);
        EXPECT_EQ(result()["tasks"], records_in(latest / "tasks.jsonl", "finished").size());
        expect_sound(runs, journalled_tasks());
    }
}

TEST_F(Collecting, KillingTheCollectorOrItsSourceAtAnyMomentCountsEachTaskOnce) {
    SCOPED_TRACE(seed);
    fs::create_directory(runs);
    Store source(runs / store_name);
    std::optional<Running> serve(Strings{"serve", runs, "-D", "http.port=0"});
    const std::string url = serve->url();
    for (int kill = 0; kill < 6; ++kill) {
        Past(epoch_ms() - 3'600'000, epoch_ms(), 250, 100).write_to(source, 10);
        Running collect(collector(url));
        ASSERT_TRUE(collect.says("collecting from"));
        sleep_for(up_to(500ms));
        if (kill % 2 == 1) {
            serve.emplace(Strings{"serve", runs, "-D", "http.port=" + split(split(url, ':').back(), '/')[0]});
            ASSERT_EQ(serve->url(), url);
        }
    }
    EXPECT_EQ(run_failover(collector(url) + Strings{"--once"}).status, 0);
    expect_sound(gathered, tasks_in(runs));
    // The same machine under another address.
    EXPECT_EQ(run_failover(collector("HTTP" + url.substr(4)) + Strings{"--once"}).status, 0);
    expect_sound(gathered, tasks_in(runs));
}

TEST_F(Collecting, ATaskThatOnlyTheJournalHeardEndIsFoundByServe) {
    Story story;
    story.task("pass");
    story.task("fail");
    Json finished = story.events.back();
    story.events.pop_back();
    fs::create_directories(latest);
    story.save(latest);
    const RunCard card{.id = "killed", .began = 1'700'000'000'000};
    card.save(latest);
    Store store(runs / store_name);
    RunImport(latest, card).advance(store, false);
    finished.update({{"event", "finished"}, {"timestamp", finished["task"]}});
    write_file(latest / "tasks.jsonl", to_text(finished) + '\n');

    const Running serve({"serve", runs, "-D", "http.port=0"});
    const Json page = Json::parse(http_get(serve.url() + "run?run=killed&format=json"));
    EXPECT_EQ(page["run"]["state"], "interrupted");
    EXPECT_EQ(page["run"]["result"]["verdict"], "fail");
    EXPECT_EQ(page["tasks"]["rows"][0]["task"], finished["task"]);
}

TEST_F(Collecting, ACampaignThatEndsIsCollectedWholeAndOneThatDiesIsAlertedOnce) {
    const Receivers receivers;
    write_file(workspace / "token", "open sesame\n");
    const std::string token = "token.file=" + (workspace / "token").string();
    Running first(campaign(brief_pause, {"rounds=0", "http.port=0", "http." + token}));
    const std::string url = first.url();
    const ProgramRun refused = run_failover(collector(url) + Strings{"--once"});
    EXPECT_EQ(refused.status, 4);
    EXPECT_THAT(refused.err, HasSubstr("status 401"));

    const Strings collect =
        collector(url, {"collect.silence=1s", "collect." + token, receivers.webhook_key()});
    std::optional<Running> collecting(collect);
    ASSERT_TRUE(wait_for([&] { return !tasks_in(gathered).empty(); }, 120s)) << collecting->said();
    EXPECT_EQ(run_failover({"stop", latest}).status, 0);
    ASSERT_TRUE(
        wait_for([&] { return Store(gathered / store_name).source_state(url)["running"].empty(); }, 60s));
    EXPECT_EQ(tasks_in(gathered), journalled_tasks());
    sleep_for(1500ms);
    EXPECT_THAT(receivers.got("post"), IsEmpty());

    const std::string port = "http.port=" + split(split(url, ':').back(), '/')[0];
    const std::size_t so_far = tasks_in(gathered).size();
    Running second(campaign(brief_pause, {"rounds=0", port}));
    ASSERT_TRUE(wait_for([&] { return tasks_in(gathered).size() > so_far; }, 120s)) << collecting->said();
    second->signal(SIGKILL);
    ASSERT_TRUE(
        wait_for([&] { return Store(gathered / store_name).source_state(url)["silent"] == true; }, 120s));
    collecting.emplace(collect);
    sleep_for(1500ms);

    const Running serve({"serve", runs, "-D", port});
    ASSERT_TRUE(receivers.await("post", 3)) << collecting->said();
    Strings told;
    for (const Json& post : receivers.got("post")) {
        told.push_back(post["body"]["event"]);
    }
    EXPECT_THAT(told, ElementsAre("silent", "answers_again", "interrupted"));
    expect_sound(gathered, journalled_tasks());
}

TEST_F(Collecting, AServerThatIsNoCampaignIsNamedAndCountsAsIdle) {
    const Receivers receivers;
    const Running collect(
        collector(receivers.url("http", "webhook"), {"collect.idle=200ms", receivers.webhook_key()}));
    EXPECT_TRUE(collect.says("its answer is not a feed"));
    ASSERT_TRUE(receivers.await("post", 1));
    EXPECT_EQ(receivers.got("post")[0]["body"]["event"], "idle");
}

}  // namespace
}  // namespace failover
