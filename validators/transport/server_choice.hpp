// Which of several equally good servers a client talks to. An object belongs to one thread; the counts that
// spread clients are shared by the process, and are thread-safe.
#pragma once

#include <set>
#include <string>

namespace failover {

class ServerChoice {
public:
    ServerChoice() = default;
    ServerChoice(const ServerChoice&) = delete;
    ServerChoice& operator=(const ServerChoice&) = delete;
    ~ServerChoice();

    // The first server, until spread() or move_on().
    std::size_t index() const { return index_; }
    bool spreads() const { return !service_.empty(); }

    // From here on, prefers the server of `service` with the fewest spread clients. Call it once.
    void spread(std::string service, std::size_t servers);
    // Leaves a server that failed. Every other is tried before it is tried again.
    void move_on(std::size_t servers);
    // The server answered, so those that failed before it count as good again.
    void note_answer() { failed_.clear(); }

private:
    void join_least_used(std::size_t servers);

    std::string service_;
    std::size_t index_ = 0;
    std::set<std::size_t> failed_;
};

}  // namespace failover
