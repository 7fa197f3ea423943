// `failover alert`, and the body that each kind of receiver gets.
#include "fixture.hpp"

namespace failover {
namespace {

class TestAlert : public Nightly {
protected:
    // The file's name, which the text of a test holds, is full of markup.
    ProgramRun alert(const Strings& keys) const {
        const fs::path file = workspace / "<users> `a` \"{{host}}\".xml";
        write_file(file, "<configuration/>");
        return run_failover(with_keys({"alert", file}, keys));
    }

    Json posted(const Strings& keys) const {
        const ProgramRun run = alert(keys + Strings{receivers.webhook_key()});
        EXPECT_EQ(run.status, 0) << run;
        const std::vector<Json> posts = receivers.got("post");
        return posts.empty() ? Json::object() : posts.back()["body"];
    }

    Receivers receivers;
};

TEST_F(TestAlert, GoesByEachRoadAndSaysWhichFailed) {
    EXPECT_EQ(posted(receivers.mail_keys("starttls"))["event"], "test");
    EXPECT_EQ(receivers.got("mail").size(), 1U);

    const ProgramRun untrusted =
        alert(receivers.mail_keys("starttls") + Strings{"alert.tls.ca=", receivers.webhook_key()});
    EXPECT_EQ(untrusted.status, 4) << untrusted;
    EXPECT_THAT(untrusted.err,
                testing::AllOf(HasSubstr("by mail was not delivered"), HasSubstr("alert.tls.ca")));
    EXPECT_EQ(alert({}).status, 3);
}

TEST_F(TestAlert, AMailWithoutALoginTakesASelfSignedCertificateUnlessTlsIsRequired) {
    const Strings keys = receivers.mail_keys("optional") +
                         Strings{"alert.tls.ca=", "alert.smtp.user=", "alert.smtp.password.file="};
    EXPECT_EQ(alert(keys + Strings{"alert.smtp.tls=required"}).status, 4);
    EXPECT_EQ(alert(keys).status, 0);
    ASSERT_EQ(receivers.got("mail").size(), 1U);
    EXPECT_EQ(receivers.got("mail")[0]["tls"], true);
}

TEST_F(TestAlert, EachReceiverGetsItsOwnFormInWhichTextStaysText) {
    const Json slack = posted({"alert.webhook.format=slack"});
    EXPECT_EQ(slack.size(), 1U);
    EXPECT_THAT(slack.value("text", ""), HasSubstr("&lt;users&gt; 'a'"));
    const Json chat = posted({"alert.webhook.format=google-chat"});
    EXPECT_EQ(chat.size(), 1U);
    EXPECT_THAT(chat.value("text", ""), testing::AllOf(HasSubstr("users"), Not(HasSubstr("<"))));

    const Json card = posted({"alert.webhook.format=teams"}).at("attachments").at(0);
    EXPECT_EQ(card["contentType"], "application/vnd.microsoft.card.adaptive");
    EXPECT_EQ(card["content"]["body"][1]["inlines"][0]["type"], "TextRun");

    write_file(workspace / "key", "R0UTING\r\n");
    const Json page = posted(
        {"alert.webhook.format=pagerduty", "alert.pagerduty.key.file=" + (workspace / "key").string()});
    EXPECT_EQ(page["routing_key"], "R0UTING");
    EXPECT_EQ(page["event_action"], "trigger");
    EXPECT_THAT(page["payload"].value("summary", ""), HasSubstr("TEST"));
}

TEST_F(TestAlert, ATemplateIsFilledOnceAndAMistakeInItIsNamed) {
    const Strings keys{"alert.webhook.template=" + (workspace / "body.json").string()};
    write_file(workspace / "body.json",
               "\xEF\xBB\xBF{\"lines\": [\"{{ event }}: {{summary}}{{rto_ms}}\"],\r\n \"n\": 1}");
    const Json body = posted(keys);
    EXPECT_EQ(body["n"], 1);
    EXPECT_THAT(body["lines"].at(0).get<std::string>(),
                testing::AllOf(testing::StartsWith("test: "), HasSubstr("\"{{host}}\".xml")));

    write_file(workspace / "body.json", R"({"text": "{{subjet}}"})");
    const ProgramRun run = alert(keys + Strings{receivers.webhook_key()});
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr("did you mean 'subject'"));
}

}  // namespace
}  // namespace failover
