#include <failover/base/config.hpp>
#include <failover/config/action_file.hpp>
#include <failover/config/censor.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

const Declarations sample_keys{{"policy"},
                               {"rounds", SettingType::integer, "7"},
                               {"on", SettingType::boolean},
                               {"file", SettingType::path},
                               {"password", SettingType::secret}};

class ConfigFile : public testing::Test {
protected:
    Config load_bytes(const std::string& bytes, const Strings& overrides = {}) {
        write_file(dir / "a.xml", bytes);
        return Config::load(dir / "a.xml", overrides);
    }

    Settings load(const std::string& content, const Strings& overrides = {}) {
        return load_bytes("<configuration>\n" + content + "</configuration>", overrides)
            .settings(sample_keys);
    }

    std::string error_in(const std::string& content) {
        return input_error_of([&] { load(content); });
    }

    TempDir dir;
};

TEST_F(ConfigFile, ReadsBothPropertyFormsAndTrimsThem) {
    const Settings settings = load(R"(<property><name> policy </name><value>
        <![CDATA[a<b]]> </value></property><!-- note --><property name="on" value=" True "/>)");
    EXPECT_EQ(settings.text("policy"), "a<b");
    EXPECT_TRUE(settings.flag("on"));
    EXPECT_EQ(settings.integer("rounds"), 7);
}

TEST_F(ConfigFile, ReadsByteOrderMarksCrlfAndUtf16) {
    const std::string text = "<configuration>\r\n<property name='rounds' value='3'/>\r\n</configuration>\r\n";
    std::string wide = "\xff\xfe";
    for (const char letter : text) {
        wide += {letter, '\0'};
    }
    for (const std::string& bytes : {text, "\xef\xbb\xbf" + text, wide}) {
        EXPECT_EQ(load_bytes(bytes).settings(sample_keys).integer("rounds"), 3);
    }
}

TEST_F(ConfigFile, OverridesOutrankTheFileAlsoInsideExpansions) {
    const std::string content =
        R"(<property name="var.n" value="1"/><property name="rounds" value="${var.n}0"/>)";
    EXPECT_EQ(load(content).integer("rounds"), 10);
    EXPECT_EQ(load(content, {"var.n=4"}).integer("rounds"), 40);
}

TEST_F(ConfigFile, AnIncludeInsideAnElementGivesItChildren) {
    write_file(dir / "b.xml", R"(<configuration><property name="rounds" value="2"/><b/></configuration>)");
    const Config config = load_bytes(
        R"(<configuration><x/><cluster><a/><include file="b.xml"/><c/></cluster></configuration>)");
    EXPECT_THAT(names_of(config.elements()), ElementsAre("x", "cluster"));
    EXPECT_THAT(names_of(config.elements()[1].children), ElementsAre("a", "b", "c"));
    EXPECT_EQ(config.settings(sample_keys).integer("rounds"), 2);
}

TEST_F(ConfigFile, PathsCountFromTheFileThatSetsThem) {
    fs::create_directory(dir / "pärt one");
    write_file(dir / "pärt one/b.xml", R"(<configuration><property name="file" value="x"/></configuration>)");
    EXPECT_EQ(load(R"(<include file="pärt one/b.xml"/>)").path("file"), dir / "pärt one/x");
}

TEST_F(ConfigFile, KeepsSecretsAndLiteralsAsWritten) {
    setenv("FAILOVER_TEST_SECRET", "hunter2", 1);
    const Config config = load_bytes("<configuration/>");
    const std::string text = "${env.FAILOVER_TEST_SECRET} $${x}";
    EXPECT_EQ(config.expand(text, {}), "hunter2 ${x}");
    EXPECT_EQ(config.expand_but_secrets(text, {}), text);
    EXPECT_THAT(error_in(R"(<property name="rounds" value="${env.FAILOVER_TEST_SECRET}"/>)"),
                testing::AllOf(HasSubstr("rounds"), Not(HasSubstr("hunter2"))));
    EXPECT_THAT(error_in(R"(<property name="password" value="plain"/>)"), HasSubstr("is a secret"));
}

TEST_F(ConfigFile, ADollarThatEndsAValueStaysADollarOnceStored) {
    setenv("FAILOVER_TEST_SECRET", "hunter2", 1);
    const Config config = Config::from_overrides({"var.sign=US$$"});
    const std::string text = "${var.sign}{x} ${var.sign}${env.FAILOVER_TEST_SECRET} ${var.sign}5";
    EXPECT_EQ(config.expand(text, {}), "US$${x} US$$hunter2 US$$5");
    EXPECT_EQ(config.expand(config.expand_but_secrets(text, {}), {}), config.expand(text, {}));
}

TEST_F(ConfigFile, PaddedNamesAreHeldAsBareOnes) {
    const Config config =
        load_bytes(R"(<configuration><property name="var.a" value="${ conf.dir }/x $${ y } ${ }"/>
        <task name="${var.a }"><action>${ var.a} ${var.b}</action></task></configuration>)",
                   {"var.b=-${ var.a }-"});
    EXPECT_EQ(config.properties().at("var.a").text, "${conf.dir}/x $${ y } ${ }");
    EXPECT_EQ(config.properties().at("var.b").text, "-${var.a}-");
    EXPECT_EQ(config.elements().at(0).attributes.at("name"), "${var.a}");
    EXPECT_EQ(config.elements().at(0).children.at(0).text, "${var.a} ${var.b}");
}

TEST_F(ConfigFile, AFolderWhoseNameLooksLikeAReferenceStaysAName) {
    const Config config = Config::from_overrides({});
    const Origin origin{dir / "d${x}" / "a.xml", 1};
    EXPECT_EQ(config.expand(config.expand_but_secrets("${conf.dir}", origin), {}), origin.directory());
}

TEST_F(ConfigFile, AnActionFileSeesTheVariablesAndMindsOnlyThoseItUses) {
    write_file(dir / "actions.xml", "<configuration/>");
    const Strings keys{"action.file.name=" + (dir / "actions.xml").string(), "rounds=3", "var.n=${rounds}",
                       "var.bind=${node.address}"};
    const Config actions = load_action_file(Config::from_overrides(keys)).value_or(Config());
    EXPECT_EQ(actions.expand("${var.n}", {}), "3");
    EXPECT_THAT(input_error_of([&] { actions.expand("${var.bind}", {}); }), HasSubstr("node.address"));
    EXPECT_FALSE(load_action_file(Config::from_overrides({"action.file.name="})).has_value());
}

TEST_F(ConfigFile, SecretsAreCensoredIfPaddedOrOnlyInTheActionFile) {
    setenv("FAILOVER_TEST_SECRET", "hunter2", 1);
    setenv("FAILOVER_TEST_OTHER", "swordfish", 1);
    write_file(dir / "actions.xml",
               R"(<configuration><action inject="x ${env.FAILOVER_TEST_OTHER}"/></configuration>)");
    const Config config =
        load_bytes(R"(<configuration><property name="password" value="${ env.FAILOVER_TEST_SECRET }"/>
        <property name="action.file.name" value="actions.xml"/></configuration>)");
    EXPECT_EQ(Censor(config).censored("hunter2 swordfish"),
              "${env.FAILOVER_TEST_SECRET} ${env.FAILOVER_TEST_OTHER}");
}

TEST_F(ConfigFile, NamesThePlaceAndTheNearestKey) {
    EXPECT_THAT(error_in("\n<property name='polcy' value='x'/>"),
                HasSubstr("a.xml:3: unknown key 'polcy'; did you mean 'policy'?"));
    EXPECT_THAT(error_in("\n\n<property name='rounds' value='1'>"), HasSubstr("a.xml:4: broken XML"));
    EXPECT_THAT(error_in("<property name='rounds' value='many'/>"),
                HasSubstr("'many' is not a whole number"));
}

TEST_F(ConfigFile, RefusesCirclesAndBombs) {
    EXPECT_THAT(error_in("<include file='a.xml'/>"), HasSubstr("includes itself"));
    EXPECT_THAT(error_in("<property name='policy' value='${policy}'/>"), HasSubstr("circle"));
    std::string bomb = "<property name='var.0' value='x'/><property name='policy' value='${var.25}'/>";
    for (int level = 1; level <= 25; ++level) {
        const std::string lower_level = "${var." + std::to_string(level - 1) + "}";
        bomb.append("<property name='var." + std::to_string(level) + "' value='")
            .append(lower_level)
            .append(lower_level)
            .append("'/>");
    }
    EXPECT_THAT(error_in(bomb), HasSubstr("limit"));
}

}  // namespace
}  // namespace failover
