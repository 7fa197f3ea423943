// A system's data operations, one at a time. A Client belongs to one thread. It connects when it needs to,
// answers within client.timeout, never retries an operation, and reports trouble as an outcome, not by
// throwing.
#pragma once

#include <optional>

#include <failover/base/json.hpp>
#include <failover/base/settings.hpp>

namespace failover {

enum class Outcome {
    ok,
    fail,  // it surely had no effect
    info,  // it may have taken effect, or may yet; so is any error that the client does not recognise
};

// One operation, by name.
struct Request {
    std::string f;  // "read", "write", "delete", "cas", "append", "add", "next", or a workload's own
    Json key;       // null if it has none
    Json value;     // the argument: for "cas", [expected, value]
};

struct Reply {
    Outcome outcome = Outcome::info;
    std::optional<std::string> value;  // of `read` (nothing: the key is absent) and `next`
    std::string error;                 // unless ok: the cause in a few words, the same for the same cause
    std::string node;                  // the node that was asked, if known
    Json result;                       // of invoke(), for an answer that is not the text in `value`
};

struct Snapshot {
    std::optional<std::map<std::string, std::string>> values;  // the keys that exist; nothing if it failed
    std::string error;
};

// A summary of a member's whole copy. Members that give the same kind and position must give the same value.
struct Fingerprint {
    std::string kind;      // "hash"
    std::string position;  // the point in the system's log that it describes: "revision 512"
    std::string value;
};

struct Fingerprints {
    std::vector<Fingerprint> values;  // may be empty: the system has none, or does not allow them
    std::string error;                // not empty if the member could not be asked
};

// What one member holds.
struct Copy {
    Snapshot snapshot;
    bool refused = false;  // there are no values, and the outcome was `fail` rather than `info`
};

// A client overrides invoke(), or the methods of single operations, or both: by default each calls the other.
// An operation that it does not offer throws logic_error; see System::operations.
class Client {
public:
    virtual ~Client() = default;

    // Performs any operation that the system offers.
    virtual Reply invoke(const Request& request);

    // Keys and values hold only letters, digits and ".-_/". A value may be 64 KiB long, or longer.
    virtual Reply write(const std::string& key, const std::string& value);
    virtual Reply read(const std::string& key);
    // Fails if the key is absent. The validators delete only what they wrote, so a delete that finds nothing
    // has met a lost write, and `ok` would hide that loss.
    virtual Reply remove(const std::string& key);
    // Fails unless the key holds `expected`, and so fails if the key is absent.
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

    // For a load, before the first operation: where any server will do, prefers the one with the fewest
    // such clients.
    virtual void spread_out() {}
    // A warning that names the servers' limit on connections, if so many clients like this one may meet it.
    // Throws InputError if they surely will. It reaches no server.
    virtual std::string connection_limit(std::size_t /*clients*/) const { return {}; }

    // The members' copies are compared through the next three. docs/replicas.md says how.

    // Asked of a client that is not pinned: names a point in the system's log that follows every write
    // acknowledged so far. The default is `ok` without a value, which means that the system has no marks.
    virtual Reply mark();
    // Asked of a pinned client: up to 500 keys from that member's own copy. It gives an error until the
    // member has applied everything up to `mark`, unless that is empty. The default calls read() for each
    // key.
    virtual Copy read_copy(const Strings& keys, const std::string& mark);
    // Asked of a pinned client whose member has reached `mark`. Hashing is slow, so this may last until
    // `deadline` rather than for client.timeout. The default gives none.
    virtual Fingerprints fingerprints(const std::string& mark, Instant deadline);

private:
    Reply forward(const Request& request);

    bool dispatching_ = false;  // the default invoke() is calling a method, which must not call it back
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
