// The test's own table, through one REST gateway. Belongs to one thread. Each call ends by its deadline.
#pragma once

#include <failover/base/json.hpp>
#include <failover/hadoop/session.hpp>
#include <failover/hbase/layout.hpp>

namespace failover {

// A row's key begins with the digit of its slice, and regions are split only between slices. So a slice is
// always served by one region, however regions are moved, split and merged.
constexpr int table_slices = 8;
int slice_of(const std::string& key);
// "the region that holds rows 3-*".
std::string describe_slice(int slice);

struct RestAnswer {
    Outcome outcome = Outcome::info;
    bool not_found = false;  // and so the outcome is `fail`
    Json body = Json::object();
    std::string error;
};

class RestTable {
public:
    RestTable(const HBaseLayout& layout, const HBaseLayout::Gateway& gateway);

    const std::string& node() const { return node_; }

    // For a checker, which so learns whether the gateway asks for a Kerberos login, and takes it.
    void try_login(Instant deadline) { session_.try_login(deadline); }

    Reply put(const std::string& key, const std::string& value, Instant deadline);
    // If the row holds another value the outcome is `info`, because the gateway retries by itself, and its
    // second attempt would find the value that its first one wrote.
    Reply replace(const std::string& key, const std::string& expected, const std::string& value,
                  Instant deadline);
    Reply get(const std::string& key, Instant deadline);
    Reply erase(const std::string& key, Instant deadline);
    // The gateway gives "not found" for some errors too, so a key is absent only if get() says so as well.
    Snapshot get_many(const Strings& keys, Instant deadline);

    RestAnswer schema(Instant deadline);
    RestAnswer create(const std::string& durability, Instant deadline);
    // "host:port" of the RegionServer that holds hbase:meta, or empty.
    std::string meta_location(Instant deadline);

private:
    RestAnswer send(const std::string& method, const std::string& path, const Json& body, Instant deadline);
    Reply reply_of(const RestAnswer& answer) const;

    std::string node_;
    std::string table_;
    Strings headers_;
    HadoopSession session_;
};

}  // namespace failover
