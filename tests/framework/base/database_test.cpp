#include <thread>

#include <sqlite3.h>

#include <failover/base/database.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

TEST(Database, WaitsForAnotherConnectionThatIsMakingTheFile) {
    const TempDir dir;
    sqlite3* maker = nullptr;
    sqlite3_open((dir / "new.db").c_str(), &maker);
    ASSERT_EQ(sqlite3_exec(maker, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), SQLITE_OK);
    EXPECT_THROW(Database(dir / "new.db", 10ms), std::runtime_error);
    const std::jthread finish([maker] {
        sleep_for(300ms);
        sqlite3_close(maker);
    });
    EXPECT_EQ(Database(dir / "new.db", 60s).query("PRAGMA journal_mode")[0][0], "wal");
}

}  // namespace
}  // namespace failover
