#include <fstream>

#include <sys/mount.h>

#include "troubled.hpp"

namespace failover {
namespace {

class TroubledStorage : public Troubled {
protected:
    void await_pause_and_history() {
        await_events("fault_applied", 2);
        await([&] { return !Database(runs / "failover.db").query("SELECT 1 FROM tasks").empty(); });
        ASSERT_TRUE(redis_is_paused());
    }
};

TEST_F(TroubledStorage, TheDiskFills) {
    ASSERT_EQ(mount("small", runs.c_str(), "tmpfs", 0, "size=16m"), 0);
    start(long_pause + property("monitor.interval", "100ms"));
    await_pause_and_history();
    std::ofstream(runs / "filler") << std::string(16 << 20, 'x');
    ASSERT_TRUE(campaign->wait(120s)) << said();
    fs::remove(runs / "filler");
    expect_ending("error", "is full|No space left");
}

TEST_F(TroubledStorage, TheHistoryStaysLocked) {
    start(long_pause + property("store.timeout", "300ms"));
    await_pause_and_history();
    Database(runs / "failover.db").transaction(true, [&] {
        stop();
        campaign->wait(120s);
    });
    expect_ending("error", "the history cannot be written: .*database is locked");
}

TEST_F(TroubledStorage, KeepsNoVariableThatOnlyAlertsUse) {
    start(property("var.word", "swordfish") + property("var.host", "127.0.0.1") +
              property("var.hook", "http://${var.host}:9/${var.word}") +
              property("alert.webhook.url", "${var.hook}") + property("http.address", "${var.host}") +
              property("var.shared", "3s") + property("alert.timeout", "${var.shared}") +
              property("client.timeout", "${var.shared}"),
          {"-D", "rounds=1"});
    ASSERT_EQ(campaign->wait(120s), 0) << said();
    EXPECT_EQ(run_program({.argv = {"grep", "-rl", "swordfish", runs}}).out, "");
    const ProgramRun saved = run_failover({"validate", latest / "Failover.xml"});
    EXPECT_EQ(saved.status, 0) << saved;
}

}  // namespace
}  // namespace failover
