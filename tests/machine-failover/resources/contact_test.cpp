// What the disk and resource faults count as contact.
#include "subject_test.hpp"

namespace failover {
namespace {

using Contact = SubjectTest;
WITH_CALLERS_RIGHTS(Contact);

TEST_P(Contact, AFileFaultCountsOnlyTheServicesCallsOfThatKindInItsDir) {
    start_subject();
    for (const char* type : {"DiskSlow", "DiskError", "DiskReadOnly"}) {
        inject(std::string("idle") + type, type);
        ask("write-elsewhere");
        ask("first-byte");
        EXPECT_EQ(heal(std::string("idle") + type)["contact"], 0) << type;
        inject(type, type);
        ask("write");
        ask("write");
        EXPECT_EQ(heal(type)["contact"], 2) << type;
    }
}

TEST_P(Contact, AFaultThatStrikesAShareCountsTheCallsThatItSpared) {
    start_subject();
    inject("a", "DiskError", {{"percent", "0.01"}});
    int failed = 0;
    for (int call = 0; call < 5; ++call) {
        failed += ask("write") == "EIO" ? 1 : 0;
    }
    const Json evidence = heal("a");
    EXPECT_EQ(evidence.at("contact"), 5);
    EXPECT_EQ(evidence.at("calls_affected"), failed);
}

TEST_P(Contact, TheCountSurvivesAServiceThatExitsOfTheFault) {
    start_subject("fragile");
    inject("a", "DiskError");
    EXPECT_EQ(ask("write"), "EIO");
    ASSERT_TRUE(wait_for([&] { return !node.service("db").running; }, 20s));
    EXPECT_EQ(heal("a")["contact"], 1);
}

TEST_P(Contact, ATypeHasACountOnlyIfItDeclaresAUnit) {
    start_subject();
    ask("write");
    for (const FaultType& type : fault_types()) {
        if (type.family == "network" || !obstacle(type.name).empty()) {
            continue;
        }
        ASSERT_TRUE(answers());
        const FaultParameters small{{"size", "1m"}};
        Json evidence =
            inject(type.name, type.name, type.name == "MemoryPressure" ? small : FaultParameters());
        if (type.contact.unit == "file calls") {
            ask("write");
        }
        evidence.update(heal(type.name));
        EXPECT_EQ(evidence.contains("contact"), !type.contact.unit.empty()) << type.name;
        EXPECT_GE(evidence.value("contact", 1), 1) << type.name;
    }
}

}  // namespace
}  // namespace failover
