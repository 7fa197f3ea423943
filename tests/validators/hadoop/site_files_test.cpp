#include <failover/core/registry.hpp>
#include <failover/hadoop/daemons.hpp>
#include <failover/hadoop/installation.hpp>
#include <failover/hbase/layout.hpp>
#include <failover/hdfs/layout.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

std::string set(const std::string& name, const std::string& value, const std::string& more = {}) {
    return "<property><name>" + name + "</name><value>" + value + "</value>" + more + "</property>\n";
}

class SiteFile : public testing::Test {
protected:
    void write(const std::string& name, const std::string& content) const {
        write_file(dir / name, "<?xml version=\"1.0\"?>\n<configuration>\n" + content + "</configuration>\n");
    }

    SiteFiles load(const std::string& core, const std::string& hdfs = {}) const {
        write("core-site.xml", core);
        write("hdfs-site.xml", hdfs);
        return SiteFiles({dir / "core-site.xml", dir / "hdfs-site.xml", dir / "hbase-site.xml"});
    }

    template <typename Layout>
    Layout layout(const Topology& topology, Strings overrides = {}) const {
        overrides.push_back("hadoop.conf.dir=" + dir.path().string());
        const Config config = Config::from_overrides(overrides);
        const Settings settings = config.settings(ClientOptions::declarations() + hadoop_settings() +
                                                  Declarations{{"hbase.table"}, {"hbase.rest.url"}});
        NullEventSink events;
        return Layout::from({config, settings, topology, Registry(), events});
    }

    Workspace dir;
};

Strings authorities(const std::vector<Endpoint>& endpoints) {
    Strings all;
    for (const Endpoint& endpoint : endpoints) {
        all.push_back(endpoint.node + "=" + endpoint.authority());
    }
    return all;
}

TEST_F(SiteFile, TheLastValueHoldsUnlessItIsEmptyOrAnEarlierOneIsFinal) {
    const SiteFiles site =
        load(set("a", "1") + set("b", "1", "<final>true</final>") + set("c", "1") +
                 set("d", "1", "<final>True</final><description>x</description>"),
             set("a", "2") + set("b", "2") + set("c", "") + R"(<property name=" d " value="2"/>)");
    EXPECT_THAT(
        (Strings{site.text("a"), site.text("b"), site.text("c"), site.text("d"), site.text("e", "9")}),
        ElementsAre("2", "1", "1", "2", "9"));
}

TEST_F(SiteFile, ReadsPaddingListsHexadecimalAndOldNames) {
    const SiteFiles site = load(set("\n fs.default.name ", "\r\n hdfs://x \n") + set("l", "a, b\n c,,a\r\n") +
                                set("hex", " 0x1F90 ") + set("off", "-1"));
    EXPECT_EQ(site.text("fs.defaultFS"), "hdfs://x");
    EXPECT_THAT(site.list("l"), ElementsAre("a", "b", "c"));
    EXPECT_EQ(site.port("hex", 1), 8080);
    EXPECT_THAT(input_error_of([&] { site.port("off", 1); }), HasSubstr("off is '-1', which is no port"));
}

TEST_F(SiteFile, ReadsUtf16AndCdataAndRefusesWhatItWouldMisread) {
    std::string wide = "\xff\xfe";
    for (const char letter :
         "<configuration>\r\n<!-- a -->" + set(" a ", "\r\n<![CDATA[b&c]]> ") + "</configuration>") {
        wide += {letter, '\0'};
    }
    write_file(dir / "wide.xml", wide);
    EXPECT_EQ(SiteFiles({dir / "wide.xml"}).text("a", ""), "b&c");
    EXPECT_THAT(input_error_of([&] { load(set("a", "caf\xe9")); }),
                HasSubstr("core-site.xml:3: this text is in"));
}

TEST_F(SiteFile, ExpandsAsHadoopDoes) {
    setenv("SITE_EMPTY", "", 1);
    const SiteFiles site = load(set("host", "h") + set("which", "host") + set("nested", "${${which}}:1") +
                                set("env", "${env.SITE_EMPTY:-a}|${env.SITE_EMPTY-b}|${env.SITE_UNSET-c}") +
                                set("stuck", "${host}/${nobody}/${host}") + set("self", "${host}${self}") +
                                set("ping", "${pong}") + set("pong", "${ping}"));
    EXPECT_EQ(site.text("nested"), "h:1");
    EXPECT_EQ(site.text("env"), "a||c");
    EXPECT_EQ(site.text("stuck"), "h/${nobody}/${host}");
    EXPECT_EQ(site.text("self"), "${host}${self}");
    EXPECT_THAT(input_error_of([&] { site.text("ping"); }), HasSubstr("ping needs 20 substitutions"));
}

TEST_F(SiteFile, FollowsIncludesUnderAnyPrefixAndTheirFallbacks) {
    write("pärt.xml", set("a", "included"));
    const SiteFiles site = load(R"(<xi:include href="pärt.xml"/><include href="no.xml"><fallback>)" +
                                set("b", "fallback") + "</fallback></include>");
    EXPECT_EQ(site.text("a"), "included");
    EXPECT_EQ(site.text("b"), "fallback");
    EXPECT_THAT(input_error_of([&] { load(R"(<include href="no.xml"/>)"); }),
                HasSubstr("core-site.xml:3: included file no.xml does not exist"));
    EXPECT_THAT(input_error_of([&] { load(R"(<include href="core-site.xml"/>)"); }), HasSubstr("circle"));
}

TEST_F(SiteFile, FindsTheNameNodesOfTheDefaultNameserviceAndTheirNodes) {
    load(set("fs.defaultFS", "hdfs://two/"),
         set("dfs.nameservices", "one,two") + set("dfs.ha.namenodes.two", "x, y") +
             set("dfs.namenode.http-address.two.x", "a.example.com:50070") +
             set("dfs.namenode.rpc-address.two.y", "10.0.0.2:8020") +
             set("dfs.datanode.http.address", "0.0.0.0:50075"));
    Topology topology{.nodes = {{"a", "10.0.0.1"}, {"b", "10.0.0.2"}},
                      .services = {{"namenode", {"a", "b"}}, {"datanode", {"b"}}}};
    EXPECT_THAT(authorities(layout<HdfsLayout>(topology).namenodes),
                ElementsAre("a=a.example.com:50070", "b=10.0.0.2:9870"));
    EXPECT_THAT(authorities(layout<HdfsLayout>(topology).datanodes), ElementsAre("b=10.0.0.2:50075"));
    topology.services[0].nodes.pop_back();
    EXPECT_THAT(input_error_of([&] { layout<HdfsLayout>(topology); }),
                HasSubstr("10.0.0.2, which is the name"));
}

TEST_F(SiteFile, FindsASingleNameNodeByTheDefaultFileSystemAndHonoursHttpsOnly) {
    load(set("fs.default.name", "hdfs://solo:8020"), set("dfs.http.policy", "HTTPS_ONLY"));
    const auto found = layout<HdfsLayout>({});
    EXPECT_THAT(authorities(found.namenodes), ElementsAre("solo=solo:9871"));
    EXPECT_TRUE(found.options.tls);
}

TEST_F(SiteFile, GivesHBaseItsPortsWhereTheServicesGiveNone) {
    write("hbase-site.xml", set("hbase.master.info.port", "60010") + set("hbase.rest.port", "20550") +
                                set("hbase.regionserver.info.port", "60030"));
    const Topology topology{.nodes = {{"a", "h"}},
                            .services = {{"master", {"a"}}, {"regionserver", {"a"}, 7}, {"rest", {"a"}}}};
    const auto found = layout<HBaseLayout>(topology);
    EXPECT_THAT(authorities(found.masters), ElementsAre("a=h:60010"));
    EXPECT_THAT(authorities(found.regionservers), ElementsAre("a=h:7"));
    EXPECT_EQ(found.gateways.at(0).url, "http://h:20550");
    EXPECT_EQ(layout<HBaseLayout>(topology, {"hbase.rest.url=https://g/x/"}).gateways.at(0).url,
              "https://g/x");
}

TEST_F(SiteFile, ANestedIncludeCountsFromTheSiteFile) {
    fs::create_directory(dir / "parts");
    write("parts/outer.xml", R"(<include href="inner.xml"/>)");
    write("parts/inner.xml", set("a", "beside the include"));
    write("inner.xml", set("a", "beside the site file"));
    EXPECT_EQ(load(R"(<include href="parts/outer.xml"/>)").text("a"), "beside the site file");
}

TEST_F(SiteFile, FindsTheNameserviceThatAMountTableGivesTheDirectory) {
    load(set("fs.defaultFS", "viewfs://all") + set("fs.viewfs.mounttable.all.link./tmp", "hdfs://two/tmp"),
         set("dfs.nameservices", "one,two") + set("dfs.namenode.http-address.one", "a:1") +
             set("dfs.namenode.http-address.two", "b:2"));
    EXPECT_THAT(authorities(layout<HdfsLayout>({}, {"hdfs.dir=/tmp/tests"}).namenodes), ElementsAre("b=b:2"));
    EXPECT_THAT(authorities(layout<HdfsLayout>({}, {"hdfs.nameservice=one"}).namenodes),
                ElementsAre("a=a:1"));
    EXPECT_THAT(input_error_of([&] { layout<HdfsLayout>({}, {"hdfs.dir=/else"}); }),
                HasSubstr("choose one with hdfs.nameservice"));
}

TEST(JmxPage, MayHoldBareNaNAndMayBeSomethingElse) {
    const Bean bean = parse_bean(R"({"beans" : [{"Ratio" : NaN, "Most" : -Infinity, "Live" : 3}]})");
    EXPECT_EQ(bean.number("Live"), 3);
    EXPECT_EQ(bean.number("Ratio"), 0);
    EXPECT_FALSE(parse_bean(R"({"beans" : []})").up());
    EXPECT_FALSE(parse_bean("<html>").up());
}

}  // namespace
}  // namespace failover
