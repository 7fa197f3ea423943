// A system's data operations, one at a time. A Client belongs to one thread. It connects when it needs to,
// answers within client.timeout, never retries an operation, and reports trouble as an outcome, not by
// throwing.
#pragma once

#include <optional>

#include <failover/base/settings.hpp>

namespace failover {

enum class Outcome {
    ok,
    fail,  // it surely had no effect
    info,  // it may have taken effect, or may yet; so is any error that the client does not recognise
};

struct Reply {
    Outcome outcome = Outcome::info;
    std::optional<std::string> value;  // of `read` (nothing: the key is absent) and `next`
    std::string error;                 // unless ok: the cause in a few words, the same for the same cause
    std::string node;                  // the node that was asked, if known
};

struct Snapshot {
    std::optional<std::map<std::string, std::string>> values;  // the keys that exist; nothing if it failed
    std::string error;
};

// A system offers the operations of its model; see System::operations. The others throw logic_error.
class Client {
public:
    virtual ~Client() = default;

    // Keys and values hold only letters, digits and ".-_/".
    virtual Reply write(const std::string& key, const std::string& value);
    virtual Reply read(const std::string& key);
    virtual Reply remove(const std::string& key);
    // Fails unless the key holds `expected`.
    virtual Reply cas(const std::string& key, const std::string& expected, const std::string& value);
    // An absent key counts as empty.
    virtual Reply append(const std::string& key, const std::string& suffix);
    // To a set, whose `read` gives its elements in any order, separated by commas.
    virtual Reply add(const std::string& key, const std::string& element);
    // The final read: up to 500 keys, from the cluster's authority, however `read` is configured.
    virtual Snapshot read_back(const Strings& keys);
    // Removes up to 500 keys that are no longer needed, as well as it can.
    virtual void discard(const Strings& keys);
    // The part of the system that serves `key`, where parts fail separately. Outages are measured for each.
    virtual std::string shard_of(const std::string& /*key*/) { return {}; }

    // A decimal number greater than any given out before.
    virtual Reply next();
};

// The client.* keys that every system's connections honour.
struct ClientOptions {
    Duration timeout{};
    std::string user;
    std::string password;
    bool tls = false;
    fs::path ca;  // empty: the system's trusted authorities
    fs::path cert;
    fs::path key;

    static Declarations declarations();
    static ClientOptions from(const Settings& settings);
};

}  // namespace failover
