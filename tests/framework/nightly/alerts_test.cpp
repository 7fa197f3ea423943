#include <csignal>

#include <failover/alert/run_alerts.hpp>
#include <failover/campaign/settings.hpp>
#include <failover/record/outcome.hpp>

#include "../report/story.hpp"
#include "fixture.hpp"

namespace failover {
namespace {

// What could not be delivered.
Strings deliver(const Strings& keys, const Alert& alert = {"subject", "text"}) {
    const Config config = Config::from_overrides(Strings{"alert.retries=0"} + keys);
    Alerter alerter(config, config.settings(Alerter::settings()));
    alerter.send(alert);
    return alerter.finish({});
}

TEST_F(Nightly, AFailingLabRunIsMailedOverTlsWithALoginAndPosted) {
    const Receivers receivers;
    const ProgramRun run = run_failover(campaign(
        data_loss, receivers.mail_keys("starttls") + Strings{receivers.webhook_key("/flaky/T0KEN")}));
    ASSERT_EQ(run.status, 1) << run;
    ASSERT_EQ(receivers.got("mail").size(), 1U) << run;
    const Json mail = receivers.got("mail")[0];
    EXPECT_TRUE(mail["tls"] && mail["login"]);
    EXPECT_EQ(mail["recipients"], Json({"ops@example.org", "dev@example.org"}));
    EXPECT_THAT(mail["headers"].value("Subject", ""),
                testing::ContainsRegex("^.failover. FAIL: .* writes lost"));
    EXPECT_THAT(mail.value("body", ""), testing::StartsWith(run.out));

    EXPECT_THAT(run.err, HasSubstr("status 503; trying again in 1s"));
    ASSERT_EQ(receivers.got("post").size(), 1U);
    const Json post = receivers.got("post")[0]["body"];
    EXPECT_EQ(post["verdict"], "fail");
    EXPECT_THAT(post.value("replay", ""),
                testing::EndsWith(" replay " + shell_quote(fs::canonical(latest).string())));
    EXPECT_THAT(run.out, HasSubstr(post.value("replay", "")));
    for (const std::string secret : {"sw0rdfish", "T0KEN"}) {
        EXPECT_THAT(run.err + to_text(mail) + to_text(post), Not(HasSubstr(secret)));
        EXPECT_EQ(run_command({.argv = {"grep", "-rl", secret, runs}}, 60s).output, "");
    }
}

TEST_F(Nightly, AStalledMailServerAndBrowserDelayNoFaultAndChangeNoVerdict) {
    const Receivers receivers;
    Running run(campaign(data_loss,
                         receivers.mail_keys("stalling") +
                             Strings{"alert.timeout=10m", "on.failure=continue", "rounds=0", "http.port=0"}));
    const std::string port = split(run.url(), ':').back();
    const Subprocess browser({.argv = {"bash", "-c",
                                       "exec 3<>/dev/tcp/127.0.0.1/" + port +
                                           "; printf 'GET / HTTP/1.1\\r\\n' >&3;"
                                           "for _ in {1..120}; do printf 'X: y\\r\\n' >&3; sleep 1; done"}});
    ASSERT_TRUE(receivers.await("stalled", 1)) << run.said();
    ASSERT_TRUE(await_events("fault_ended", events("fault_ended").size() + 2)) << run.said();
    EXPECT_THAT(receivers.got("abandoned"), IsEmpty());
    run->signal(SIGTERM);
    EXPECT_EQ(run->wait(120s), 143);
    EXPECT_EQ(result()["verdict"], "fail");
    EXPECT_THAT(run.said(), HasSubstr("the alert by mail was not delivered"));
    EXPECT_THAT(read_file(latest / "report.html"), HasSubstr("the alert by mail was not delivered"));
}

TEST_F(Nightly, AMailServerThatTakesTheMailAndLingersIsLeftAtTheTimeOut) {
    const Receivers receivers;
    EXPECT_THAT(deliver(receivers.mail_keys("lingering") +
                        Strings{"alert.smtp.user=", "alert.smtp.password.file=", "alert.timeout=5s"}),
                IsEmpty());
    EXPECT_EQ(receivers.got("mail").size(), 1U);
    EXPECT_THAT(receivers.got("goodbye"), IsEmpty());
}

TEST_F(Nightly, ForeignTextStaysTextInAMailAndAChat) {
    const Receivers receivers;
    const std::string body = "one\n.\nQUIT\n<!channel> sw0rdfish \xFF é " + std::string(2000, 'x');
    EXPECT_THAT(deliver(receivers.mail_keys("smtps") + Strings{receivers.webhook_key()},
                        {"né\r\nBcc: other@example.org =?UTF-8?B?eA==?= ééééééééééééééééééééééééé", body}),
                IsEmpty());
    EXPECT_THAT(deliver(receivers.mail_keys("smtps"), {"plain", "one\n.\ntwo"}), IsEmpty());
    ASSERT_EQ(receivers.got("mail").size(), 2U);
    const Json mail = receivers.got("mail")[0];
    EXPECT_FALSE(mail["headers"].contains("Bcc"));
    EXPECT_THAT(mail["headers"].value("Subject", ""),
                HasSubstr("Bcc: other@example.org =?UTF-8?B?eA==?= ééééééééééééééééééééééééé"));
    EXPECT_THAT(mail.value("body", ""),
                HasSubstr("one\n.\nQUIT\n<!channel> [alert.smtp.password.file] \uFFFD é xxx"));
    EXPECT_EQ(receivers.got("mail")[1]["body"], "one\n.\ntwo\n");
    EXPECT_THAT(receivers.got("post").at(0)["body"].value("text", ""), HasSubstr("&lt;!channel&gt;"));
}

TEST_F(Nightly, APasswordGoesOnlyToATrustedServerOverTls) {
    const Receivers receivers;
    EXPECT_THAT(deliver(receivers.mail_keys("plain")), ElementsAre(HasSubstr("STARTTLS not supported")));
    EXPECT_THAT(deliver(receivers.mail_keys("starttls") + Strings{"alert.tls.ca="}),
                ElementsAre(HasSubstr("certificate")));
    EXPECT_THAT(receivers.got("login"), IsEmpty());
    EXPECT_THAT(deliver(receivers.mail_keys("starttls") + Strings{"alert.smtp.user=nobody"}),
                ElementsAre(HasSubstr("Login denied")));
    EXPECT_THAT(
        deliver(receivers.mail_keys("plain") + Strings{"alert.smtp.user=", "alert.smtp.password.file="}),
        IsEmpty());
    setenv("MAIL_PASSWORD", "sw0rdfish", 1);
    EXPECT_THAT(deliver(receivers.mail_keys("starttls") +
                        Strings{"alert.smtp.password.file=", "alert.smtp.password=${env.MAIL_PASSWORD}"}),
                IsEmpty());
    EXPECT_EQ(receivers.got("mail").size(), 2U);
}

TEST_F(Nightly, MistakesInAlertsAndHoursAreFoundBeforeARun) {
    const Strings mail{"alert.smtp.url=smtp://127.0.0.1:1", "alert.email.from=a@example.org",
                       "alert.email.to=b@example.org"};
    for (const auto& [key, message] : std::map<std::string, std::string>{
             {"alert.email.from=", "mail needs each of"},
             {"alert.email.to=b@example.org\r\nDATA", "is not an address"},
             {"alert.smtp.url=smtp://robot:sw0rdfish@127.0.0.1:1", "must not hold a user or a password"},
             {"alert.smtp.user=robot", "goes together with"},
             {"alert.webhook.url=ftp://127.0.0.1:1/", "begins with http:// or https://"},
             {"schedule.hours=9-5", "schedule.hours: '9-5'"}}) {
        const ProgramRun run = run_failover(campaign(brief_pause, mail + Strings{key}, "validate"));
        EXPECT_EQ(run.status, 3) << key;
        EXPECT_THAT(run.err, testing::AllOf(HasSubstr(message), Not(HasSubstr("sw0rdfish"))));
    }
}

TEST(RunAlerts, FoldRepeatsOfOneKind) {
    const Config config = Config::from_overrides({"on.failure=continue", "alert.fold=2s"});
    RunAlerts alerts("/runs/1", {.program = "failover"},
                     config.settings(campaign_settings() + Alerter::settings()));
    Story story;
    for (const char* const kind : {"lost-write", "lost-write", "outage", "lost-write", "lost-write"}) {
        story.begin_task();
        story.end_task("fail", "it broke", kind);
    }
    story.task("pass");
    std::vector<Alert> sent;

    for (const Json& event : story.events) {
        if (const std::optional<Alert> alert = alerts.add(event)) {
            sent.push_back(*alert);
        }
    }
    ASSERT_EQ(sent.size(), 3U);
    EXPECT_EQ(sent[1].fields["kind"], "outage");
    EXPECT_THAT(sent[2].text, HasSubstr("2 more tasks failed like this"));
    EXPECT_EQ(sent[2].fields["replay"],
              "failover replay /runs/1 --task " + to_text(sent[2].fields["failed_task"]));
    RunTally passing;
    passing.add(story.events.back());
    EXPECT_FALSE(alerts.at_end(passing.result()));
}

}  // namespace
}  // namespace failover
