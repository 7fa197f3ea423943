#include "subject_test.hpp"

namespace failover {
namespace {

class Damage : public SubjectTest {
protected:
    // A file beside the service's dir, and every kind of link to it from inside.
    void plant_links() {
        fs::create_directory(precious.parent_path());
        write_file(precious, "precious");
        fs::create_symlink(precious, dir / "to-file");
        fs::create_symlink("../neighbour", dir / "to-folder");
        fs::create_hard_link(precious, dir / "second-name");
    }

    const fs::path precious = volume / "neighbour/file";
};
WITH_ANY_RIGHTS(Damage);

TEST_P(Damage, CorruptFileReachesAnOpenFile) {
    start_subject();
    ask("write");
    const Json flipped = inject("a", "CorruptFile", {{"offset", "0"}, {"bytes", "2"}});
    EXPECT_EQ(flipped["before"], "7878");
    EXPECT_EQ(flipped["after"], "8787");
    EXPECT_EQ(ask("first-byte"), "135");
    EXPECT_EQ(read_file(dir / "data").substr(1, 2), "\x87x");

    inject("b", "CorruptFile", {{"mode", "truncate"}});
    EXPECT_EQ(fs::file_size(dir / "data"), 4096);
}

TEST_P(Damage, CorruptFileTakesTheMiddleOfTheDataInTheNewestMatch) {
    start_subject({}, R"(keep="wal/*.conf")");
    fs::create_directory(dir / "wal");
    auto written = fs::file_time_type::clock::now();
    for (const std::string name : {"wal/2.log", "wal/1.log", "wal/db.conf", "other"}) {
        write_file(dir / name, "abcd" + std::string(3 << 20, '\0'));
        fs::last_write_time(dir / name, written += 1s);
    }
    EXPECT_EQ(inject("a", "CorruptFile", {{"file", "./wal/"}})["file"], "wal/1.log");
    EXPECT_EQ(read_file(dir / "wal/1.log").substr(0, 4),
              "ab\x9c"
              "d");
    EXPECT_THAT(refusal("CorruptFile", {{"offset", "4m"}}), HasSubstr("past the end"));
}

TEST_P(Damage, NothingOutsideTheDirectoryIsTouched) {
    start_subject();
    plant_links();
    for (const std::string path : {"../neighbour/file", "x/../../neighbour", precious.c_str()}) {
        EXPECT_THAT(refusal("CorruptFile", {{"file", path}}), HasSubstr("400: ")) << path;
        EXPECT_THAT(refusal("WipeData", {{"path", path}}), HasSubstr("400: ")) << path;
    }
    for (const std::string path : {"to-file", "to-folder/file", "second-name", "*"}) {
        EXPECT_THAT(refusal("CorruptFile", {{"file", path}}), HasSubstr("no file matches")) << path;
    }
    EXPECT_THAT(refusal("WipeData", {{"path", "to-folder/*"}}), HasSubstr("409: "));
    inject("a", "WipeData");
    EXPECT_TRUE(fs::is_empty(dir));
    EXPECT_EQ(read_file(precious), "precious");
}

TEST_P(Damage, WipeDataEmptiesOpenFilesAndSparesWhatIsKept) {
    start_subject({}, R"(keep="conf/db.conf")");
    ask("write");
    for (const fs::path name : {"conf/db.conf", "conf/old", "wal/deep/.1"}) {
        fs::create_directories(dir / name.parent_path());
        write_file(dir / name, "12345");
    }
    inject("a", "WipeData", {{"path", "wal"}});
    EXPECT_FALSE(fs::exists(dir / "wal"));
    EXPECT_EQ(ask("first-byte"), "120");

    const Json wiped = inject("b", "WipeData");
    EXPECT_EQ(wiped["bytes_before"], 8202);
    EXPECT_EQ(wiped["bytes_after"], 5);
    EXPECT_EQ(ask("first-byte"), "nothing");
    EXPECT_EQ(read_file(dir / "conf/db.conf"), "12345");
}

}  // namespace
}  // namespace failover
