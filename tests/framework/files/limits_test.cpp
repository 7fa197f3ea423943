// Input past a limit is refused with the limit's name, before much work is done.
#include <sys/resource.h>

#include "inputs.hpp"

namespace failover {
namespace {

class Limits : public Inputs {
protected:
    // It counts the processor's time since the last call, which a busy machine does not stretch.
    testing::AssertionResult quickly_refused(const ProgramRun& run, const std::string& limit) {
        const Duration before = std::exchange(spent_, children_time());
        const Duration took = spent_ - before;
        if (took >= 2s) {
            return testing::AssertionFailure() << "it took " << format_duration(took);
        }
        return refused(run, limit);
    }

    // Properties that make var.LEVELS of 2^LEVELS times `seed`.
    static std::string doubling(const std::string& seed, int levels) {
        std::string properties = "<property name='var.0' value='" + seed + "'/>";
        for (int level = 1; level <= levels; ++level) {
            properties.append("<property name='var." + std::to_string(level) + "' value='")
                .append(repeated("${var." + std::to_string(level - 1) + "}", 2))
                .append("'/>");
        }
        return properties;
    }

private:
    static Duration children_time() {
        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        return Duration((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
                        (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000);
    }

    Duration spent_ = children_time();
};

TEST_F(Limits, OfAnXmlFile) {
    EXPECT_TRUE(quickly_refused(validate(std::string(4 << 20, ' ')), "limit of 4194304 bytes"));
    EXPECT_TRUE(quickly_refused(validate(repeated("<a>", 500000) + repeated("</a>", 500000)),
                                "deeper than the limit of 16"));
    EXPECT_TRUE(
        quickly_refused(validate(repeated("<a/>", 1000000)), "more elements than the limit of 100000"));
}

TEST_F(Limits, OfIncludes) {
    EXPECT_TRUE(quickly_refused(validate("<include file='/dev/zero'/>"), "limit of 4194304 bytes"));
    save("a.xml", "<configuration><include file='Failover.xml'/></configuration>");
    EXPECT_TRUE(quickly_refused(validate("<include file='a.xml'/>"), "includes itself"));
    save("a.xml", "<configuration/>");
    EXPECT_EQ(validate(repeated("<include file='a.xml'/>", 100)).status, 0);
    EXPECT_TRUE(quickly_refused(validate(repeated("<include file='a.xml'/>", 101)), "limit of 100"));
    save("a.xml", "<configuration/>" + std::string(4000000, '\n'));
    EXPECT_EQ(validate("<include file='a.xml'/>").status, 0);
    EXPECT_TRUE(quickly_refused(validate(repeated("<include file='a.xml'/>", 100)), "limit of 8 MiB"));
}

TEST_F(Limits, OfExpansion) {
    const std::string kibibyte(1024, 'x');
    EXPECT_TRUE(quickly_refused(
        validate(doubling(kibibyte, 11) + "<property name='cluster.name' value='${var.11}'/>"),
        "limit of 1 MiB"));
    for (const std::string& seed : {kibibyte, std::string()}) {
        EXPECT_TRUE(quickly_refused(
            validate(doubling(seed, 9) + repeated("<action type='Script' inject='${var.9}'/>", 20000)),
            "together pass the limit of 16 MiB"));
    }
}

TEST_F(Limits, OfServicesNodesTasksAndProperties) {
    const auto numbered = [](const std::string& before, const std::string& after, int count) {
        std::string all;
        for (int number = 0; number < count; ++number) {
            all.append(before).append(std::to_string(number)).append(after);
        }
        return all;
    };
    const auto with_cluster = [&](const std::string& cluster) {
        return run_failover({"validate", dir.configure(cluster + "</cluster>")});
    };
    const std::string lab = "<cluster lab='true'>";
    const std::string nodes = numbered("<node name='n", "'/>", 250);
    EXPECT_TRUE(quickly_refused(
        with_cluster(lab + numbered("<service name='s", "' nodes='n1'><start>x</start></service>", 40000)),
        "more <service> elements than the limit of 250"));
    EXPECT_TRUE(quickly_refused(with_cluster("<cluster>" + numbered("<node name='n", "'/>", 20000)),
                                "more <node> elements than the limit of 1000"));
    EXPECT_TRUE(
        quickly_refused(with_cluster(lab + "<service name='s' nodes='" + numbered("n", ",", 100000) + "'/>"),
                        "more items than the limit of 10000"));
    EXPECT_TRUE(quickly_refused(with_cluster(lab + nodes + "<service name='s'>" +
                                             numbered("<file path='f", "'/>", 100) + "</service>"),
                                "a lab's limit of 20000"));
    EXPECT_TRUE(quickly_refused(with_cluster(doubling(std::string(1000, 'x'), 9) + lab + nodes +
                                             "<service name='s'><start>${var.9}</start></service>"),
                                "a lab's limit of 64 MiB"));
    EXPECT_TRUE(
        quickly_refused(validate(repeated(pause, 20000)), "<action> elements than the limit of 10000"));
    EXPECT_TRUE(quickly_refused(validate(numbered("<property name='var.", "' value=''/>", 20000)),
                                "more properties than the limit of 10000"));
    EXPECT_TRUE(quickly_refused(with_cluster(repeated(pause, 1001) + lab + nodes),
                                "<action> elements than the limit of 1000\n"));
    save("tasks.xml", "<configuration>" + repeated("<task/>", 10001) + "</configuration>");
    EXPECT_TRUE(quickly_refused(validate("<property name='action.file.name' value='tasks.xml'/>"),
                                "<task> elements than the limit of 10000"));
}

TEST_F(Limits, OfVolumes) {
    EXPECT_TRUE(refused(validate("<property name='lab.volume.size' value='1000g'/>"), "must be at most"));
    EXPECT_EQ(validate("<property name='lab.volume.size' value='1g'/>").status, 0);
    std::string many = "<property name='lab.volume.size' value='64g'/><cluster lab='true'>";
    for (int number = 0; number < 250; ++number) {
        many += "<node name='n" + std::to_string(number) + "'/>";
    }
    EXPECT_TRUE(
        refused(run_failover({"validate", dir.configure(many + "</cluster>")}), "limit for 250 nodes"));
}

TEST_F(Limits, OfAJournal) {
    EXPECT_TRUE(quickly_refused(replay(std::string(20 << 20, '[')), "more than 64 deep"));
    EXPECT_TRUE(quickly_refused(replay(std::string(64 << 20, 'x')), "shorter than 64 MiB"));
    EXPECT_TRUE(quickly_refused(replay('[' + repeated("{},", 200000) + "{}]"), "not a task record"));
    fs::resize_file(save("tasks.jsonl", ""), std::uintmax_t{2} << 30);
    EXPECT_TRUE(quickly_refused(replay_saved(), "limit of 1073741824 bytes"));
}

TEST_F(Limits, BracketsInAStringAreNoNesting) {
    const Json text = "\\\"" + std::string(100, '[') + '\\';
    EXPECT_EQ(parse_json(repeated("[", 64) + to_text(text) + repeated("]", 64), "it").flatten().front(),
              text);
    EXPECT_THAT(input_error_of([&] {
                    parse_json('[' + to_text(text) + ',' + repeated("[", 64) + repeated("]", 65), "it");
                }),
                HasSubstr("more than 64 deep"));
}

TEST_F(Limits, OfAHistory) {
    const auto writing = [](int depth) {
        return R"({"process":0,"type":"invoke","f":"write","value":)" + repeated("[", depth) +
               repeated("]", depth) + "}\n";
    };
    EXPECT_TRUE(quickly_refused(check(writing(65)), "more than 64 deep"));
    EXPECT_TRUE(quickly_refused(check(writing(100000)), "more than 1024 deep"));
}

TEST_F(Limits, OfCsvDataAndSecrets) {
    EXPECT_TRUE(quickly_refused(with_csv(std::string((16 << 20) + 1, '\n')), "limit of 16777216 bytes"));
    EXPECT_TRUE(quickly_refused(with_csv(std::string(16 << 20, ',')), "more fields than the limit of 16384"));
    EXPECT_THAT(input_error_of([] { read_secret("/dev/zero"); }), HasSubstr("limit of 65536 bytes"));
}

}  // namespace
}  // namespace failover
