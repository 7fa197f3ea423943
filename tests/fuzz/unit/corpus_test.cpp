// The fuzzers' seeds and past findings. A file's name begins with what its parser must do with it.
#include <tests/fuzz/trial.hpp>
#include <tests/support/testing.hpp>

namespace failover::fuzz {
namespace {

class Corpus : public testing::TestWithParam<std::string> {
protected:
    static bool attempt(std::string_view input) { return trials().at(GetParam())(input); }
    static fs::directory_iterator files() {
        return fs::directory_iterator(source_path("tests/fuzz/corpus") / GetParam());
    }
};

TEST_P(Corpus, EachInputIsAcceptedOrRefusedAsItsNameSays) {
    Strings outcomes;
    for (const fs::path& file : files()) {
        SCOPED_TRACE(file.string());
        ASSERT_NO_THROW(outcomes.emplace_back(attempt(read_file(file)) ? "accepted" : "refused"));
        EXPECT_THAT(file.filename().string(), testing::StartsWith(outcomes.back()));
    }
    EXPECT_THAT(outcomes, testing::IsSupersetOf({"accepted", "refused"}));
}

TEST_P(Corpus, ThePromisesHoldWhereverAnInputIsCutOff) {
    for (const fs::path& file : files()) {
        const std::string input = read_file(file);
        for (std::size_t size = 0; size < input.size(); size += 1 + input.size() / 50) {
            EXPECT_NO_THROW(attempt(input.substr(0, size))) << file << " after " << size << " bytes";
        }
    }
}

Strings trial_names() {
    Strings names;
    for (const auto& [name, trial] : trials()) {
        names.push_back(name);
    }
    return names;
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Corpus, testing::ValuesIn(trial_names()), [](const auto& trial) {
    std::string name = trial.param;
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name;
});

}  // namespace
}  // namespace failover::fuzz
