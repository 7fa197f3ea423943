// The comparison of copies, on members in memory that each misbehave in one way.
#include <failover/workload/replicas.hpp>
#include <tests/support/testing.hpp>

namespace failover::workload {
namespace {

// Only the member's own client touches it during a comparison.
struct MemberInMemory {
    std::map<std::string, std::string> values{{"a", "1"}, {"b", "2"}};
    Outcome outcome = Outcome::ok;
    std::function<void(MemberInMemory&)> before_read = [](MemberInMemory&) {};
    std::function<std::vector<Fingerprint>()> fingerprints = [] { return std::vector<Fingerprint>(); };
};

class MemberClient final : public Client {
public:
    explicit MemberClient(MemberInMemory& member) : member_(member) {}

    Reply read(const std::string& key) override {
        member_.before_read(member_);
        const bool found = member_.outcome == Outcome::ok && member_.values.contains(key);
        return {member_.outcome, found ? std::optional(member_.values.at(key)) : std::nullopt, "it says no"};
    }

    Fingerprints fingerprints(const std::string& /*mark*/, Instant /*deadline*/) override {
        return {member_.fingerprints()};
    }

private:
    MemberInMemory& member_;
};

class Comparison : public testing::Test {
protected:
    // The authority is n1.
    void begin(const Strings& overrides = {}) {
        Strings all{"replica.catchup.timeout=300ms", "client.final.timeout=500ms"};
        all.insert(all.end(), overrides.begin(), overrides.end());
        config_ = Config::from_overrides(all);
        settings_ = config_.settings(
            registry_.settings() + Declarations{{"client.final.timeout", SettingType::duration, "30s", ""}});
        system.client = [this](const Context&, const std::string& node) {
            return std::make_unique<MemberClient>(members.at(node.empty() ? "n1" : node));
        };
        comparison_.emplace(context_, system);
    }

    // "pass", or "KIND: MESSAGE" of the worst finding.
    std::string compare(const Strings& keys = {"a", "b"}, bool converged = true) {
        if (!comparison_) {
            begin();
        }
        comparison_->add_to(judgement, keys, converged, {});
        return judgement.findings.empty() ? "pass"
                                          : judgement.worst()->kind + ": " + judgement.worst()->message;
    }

    void give_fingerprint(const std::string& node, const std::string& position, const std::string& value) {
        members[node].fingerprints = [=] { return std::vector<Fingerprint>{{"hash", position, value}}; };
    }

    std::map<std::string, MemberInMemory> members{{"n1", {}}, {"n2", {}}, {"n3", {}}};
    System system{.service = "memory"};
    Judgement judgement;

private:
    Config config_;
    Settings settings_;
    Topology topology_{.nodes = {{"n1"}, {"n2"}, {"n3"}}, .services = {{"memory", {"n1", "n2", "n3"}}}};
    Registry registry_;
    NullEventSink events_;
    Context context_{config_, settings_, topology_, registry_, events_};
    std::optional<ReplicaComparison> comparison_;
};

TEST_F(Comparison, EqualMembersPassAndAreListed) {
    EXPECT_EQ(compare(), "pass");
    EXPECT_EQ(judgement.figures["replicas"]["compared"], Json({"n1", "n2", "n3"}));
}

TEST_F(Comparison, TheOddMemberIsNamedEvenIfItIsTheAuthority) {
    members["n1"].values["b"] = "3";
    EXPECT_EQ(compare(), "replica-diverged: n1 diverged from n2 and n3 in 1 of 2 keys");
    EXPECT_EQ(judgement.worst()->witness["lines"][0], "key b: n1 has '3'; n2 and n3 have '2'");
}

TEST_F(Comparison, TwoEmptiedReplicasDoNotOutvoteTheAuthority) {
    members["n2"].values = members["n3"].values = {};
    EXPECT_EQ(compare(), "replica-diverged: n2 and n3 diverged from n1 in 2 of 2 keys");
}

TEST_F(Comparison, ALongValueIsShownFromWhereItDiffers) {
    members["n1"].values["a"] = members["n2"].values["a"] = std::string(5000, 'x');
    members["n3"].values["a"] = std::string(4000, 'x');
    EXPECT_THAT(compare(), HasSubstr("n3 diverged"));
    EXPECT_THAT(judgement.worst()->witness["lines"][0].get<std::string>(),
                HasSubstr("n3 has '...xxxxxxxxxx' (4000 bytes)"));
}

TEST_F(Comparison, ALaggingMemberGetsTimeToCatchUp) {
    begin({"replica.catchup.timeout=60s"});
    members["n3"].values.erase("b");
    members["n3"].before_read = [due = Clock::now() + 500ms](MemberInMemory& member) {
        if (Clock::now() >= due) {
            member.values["b"] = "2";
        }
    };
    EXPECT_EQ(compare(), "pass");
}

TEST_F(Comparison, FollowersThatNeverServeReadsAreLeftOut) {
    members["n2"].outcome = members["n3"].outcome = Outcome::fail;
    begin();
    std::swap(members["n1"].outcome, members["n2"].outcome);
    EXPECT_EQ(compare(), "pass");
    EXPECT_EQ(judgement.figures["replicas"]["compared"], Json({"n2"}));
    EXPECT_EQ(judgement.figures["replicas"]["left_out"]["n1"], "it says no");
}

TEST_F(Comparison, AMemberThatStopsServingReadsIsUnknown) {
    begin();
    members["n3"].outcome = Outcome::fail;
    EXPECT_EQ(compare(), "replica-unreadable: the copy on n3 could not be read: it says no");
    EXPECT_EQ(judgement.verdict(), Verdict::inconclusive);
}

TEST_F(Comparison, AMemberThatNeverAnswersIsUnknown) {
    members["n2"].outcome = Outcome::info;
    EXPECT_THAT(compare(), HasSubstr("replica-unreadable: the copy on n2"));
}

TEST_F(Comparison, NoMemberMayRefuseIfTheSystemSaysThatAllServeReads) {
    system.copies = Copies::all;
    members["n2"].outcome = Outcome::fail;
    EXPECT_THAT(compare(), HasSubstr("replica-unreadable: the copy on n2"));
}

TEST_F(Comparison, AnUnconvergedClusterIsStillCompared) {
    members["n2"].outcome = Outcome::info;
    members["n3"].values["a"] = "0";
    EXPECT_EQ(compare({"a"}, false), "replica-diverged: n3 diverged from n1 in 1 of 1 key");
    EXPECT_EQ(judgement.findings.size(), 1);
}

TEST_F(Comparison, FingerprintsShowWhatTheKeysDoNot) {
    give_fingerprint("n1", "revision 7", "aa");
    give_fingerprint("n2", "revision 7", "bb");
    give_fingerprint("n3", "revision 7", "aa");
    EXPECT_EQ(compare(), "replica-diverged: n2 diverged from n1 and n3 in its hash");
}

TEST_F(Comparison, FingerprintsOfDifferentPositionsAreNotCompared) {
    give_fingerprint("n1", "revision 7", "aa");
    give_fingerprint("n2", "revision 8", "bb");
    give_fingerprint("n3", "revision 7", "aa");
    EXPECT_EQ(compare(), "pass");
    EXPECT_THAT(judgement.figures["replicas"]["fingerprints"], IsEmpty());
}

TEST_F(Comparison, AFingerprintThatDiffersOnlyOnceIsNoDivergence) {
    give_fingerprint("n1", "revision 7", "aa");
    give_fingerprint("n2", "revision 7", "aa");
    members["n3"].fingerprints = [asked = 0]() mutable {
        return std::vector<Fingerprint>{{"hash", "revision 7", asked++ == 0 ? "bb" : "aa"}};
    };
    EXPECT_EQ(compare(), "pass");
    EXPECT_EQ(judgement.figures["replicas"]["fingerprints"], Json({"hash"}));
}

TEST_F(Comparison, SetsAreComparedInAnyOrder) {
    system.model = "set";
    members["n1"].values = members["n2"].values = {{"a", "x,y"}, {"b", ""}};
    members["n3"].values = {{"a", "y,x"}};
    EXPECT_EQ(compare(), "pass");
    members["n3"].values = {{"a", "y"}};
    EXPECT_THAT(compare(), HasSubstr("n3 diverged"));
}

TEST_F(Comparison, CanBeTurnedOff) {
    begin({"replica.compare=false"});
    members["n3"].values = {};
    EXPECT_EQ(compare(), "pass");
}

}  // namespace
}  // namespace failover::workload
