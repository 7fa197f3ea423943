// The operations of the workloads `list-append` and `bank`, for a client whose system has transactions on
// keys. docs/transactions.md describes the requests. The functions are thread-safe.
#pragma once

#include <failover/core/client.hpp>

namespace failover::workload {

// One open transaction. A method that cannot go on throws, and its client then gives the transaction up.
class KeyTransaction {
public:
    virtual ~KeyTransaction() = default;

    // Nothing if the key is absent. It shows the transaction's own changes.
    virtual std::optional<std::string> get(const std::string& key) = 0;
    virtual void put(const std::string& key, const std::string& value) = 0;
    // Adds to the elements that the key holds, separated by commas. The default calls get() and put().
    virtual void append(const std::string& key, const std::string& element);
};

// Thrown for a transaction that must not commit.
struct TransactionAborted : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Whether `f` is txn, open, transfer or balances.
bool is_transaction(std::string_view f);
bool only_reads(std::string_view f, const Json& value);
// Every key that the request touches, each once.
Strings keys_touched_by(const Request& request);
// Takes the request's steps, and returns its answer, which holds only if the transaction then commits.
Json take_steps(const Request& request, KeyTransaction& transaction);

// The elements in a key's text. One that is no number stays text, so that it is reported as foreign.
Json elements_in(const std::optional<std::string>& text);

Setting isolation_setting();
// client.isolation, or else the level that follows from `promise`.
std::string isolation_of(const Settings& settings, const std::string& promise);

}  // namespace failover::workload
