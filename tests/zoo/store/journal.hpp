// One replica's data, its log and its vote, kept in one file that survives a kill. Belongs to one thread.
#pragma once

#include <deque>
#include <map>
#include <sstream>

#include <failover/base/files.hpp>
#include <failover/base/text.hpp>

namespace failover::zoo {

// A place in the log. Of two logs, the one that ends at the greater position is the more recent.
struct Position {
    std::int64_t term = 0;
    std::int64_t index = 0;

    auto operator<=>(const Position&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Position& position);
std::istream& operator>>(std::istream& in, Position& position);

struct Entry {
    Position position;
    std::string command;  // "put KEY VALUE", "get KEY...", "delete KEY..." or "nothing"
};

class Journal {
public:
    explicit Journal(fs::path file);

    std::int64_t term() const { return term_; }
    int vote() const { return vote_; }
    void set_vote(std::int64_t term, int node);

    Position last() const { return entries_.empty() ? base_ : entries_.back().position; }
    std::int64_t applied() const { return applied_.index; }
    // Whether the log passes through `position`, and still has what follows it.
    bool holds(const Position& position) const;
    const Entry& at(std::int64_t index) const { return entries_.at(index - base_.index - 1); }

    void append(const Entry& entry);
    // Carries out the next entry. For "get" it returns each value, or "-" for a key that is absent; for a
    // "delete" that found keys, "deleted" and their number.
    std::string apply_next();
    std::string read(const Strings& keys) const;

    // The data and the entries not yet applied, from which install() makes an exact copy.
    std::string image() const;
    void install(const std::string& image);

private:
    void load(const std::string& text);
    void rewrite();

    fs::path path_;
    Descriptor file_;
    std::int64_t term_ = 0;
    int vote_ = -1;
    std::map<std::string, std::string> data_;
    Position applied_;
    Position base_;  // just before the first entry that is kept
    std::deque<Entry> entries_;
};

}  // namespace failover::zoo
