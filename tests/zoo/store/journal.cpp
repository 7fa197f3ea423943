#include "journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>

namespace failover::zoo {
namespace {

// So few that a replica which was away for a fault's length needs an image.
constexpr std::int64_t applied_entries_kept = 24;
constexpr std::int64_t entries_between_rewrites = 1000;

std::string line_of(const Entry& entry) {
    return fmt::format("entry {} {} {}\n", entry.position.term, entry.position.index, entry.command);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Position& position) {
    return out << position.term << ' ' << position.index;
}

std::istream& operator>>(std::istream& in, Position& position) {
    return in >> position.term >> position.index;
}

Journal::Journal(fs::path file) : path_(std::move(file)) {
    if (fs::exists(path_)) {
        const std::string text = read_file(path_);
        // A kill may have cut the last line off.
        load(text.substr(0, text.rfind('\n') + 1));
    }
    rewrite();
}

void Journal::load(const std::string& text) {
    std::istringstream in(text);
    for (std::string kind; in >> kind;) {
        if (kind == "vote") {
            in >> term_ >> vote_;
        } else if (kind == "applied") {
            in >> applied_;
            base_ = applied_;
        } else if (kind == "key") {
            std::string key;
            in >> key;
            in >> data_[key];
        } else {
            Entry& entry = entries_.emplace_back();
            std::getline(in >> entry.position >> std::ws, entry.command);
        }
    }
}

// Nothing is synced, so the store does not survive a PowerLoss.
void Journal::rewrite() {
    const fs::path draft = path_.string() + ".new";
    write_file(draft, fmt::format("vote {} {}\n{}", term_, vote_, image()));
    fs::rename(draft, path_);
    file_ = open_file(path_, O_WRONLY | O_APPEND);
}

void Journal::set_vote(std::int64_t term, int node) {
    term_ = term;
    vote_ = node;
    write_all(file_.get(), fmt::format("vote {} {}\n", term_, vote_));
}

bool Journal::holds(const Position& position) const {
    return position == base_ || (position.index > base_.index && position.index <= last().index &&
                                 at(position.index).position == position);
}

void Journal::append(const Entry& entry) {
    entries_.push_back(entry);
    write_all(file_.get(), line_of(entry));
    if (entry.position.index % entries_between_rewrites == 0) {
        rewrite();
    }
}

std::string Journal::read(const Strings& keys) const {
    std::string values;
    for (const std::string& key : keys) {
        const auto found = data_.find(key);
        values += (found == data_.end() ? "-" : found->second) + ' ';
    }
    return values;
}

std::string Journal::apply_next() {
    const Entry& entry = at(applied_.index + 1);
    Strings words = split(entry.command, ' ');
    const std::string verb = words.front();
    words.erase(words.begin());
    applied_ = entry.position;
    while (applied_.index - base_.index > applied_entries_kept) {
        base_ = entries_.front().position;
        entries_.pop_front();
    }
    if (verb == "put") {
        data_[words.at(0)] = words.at(1);
    } else if (verb == "delete") {
        std::size_t deleted = 0;
        for (const std::string& key : words) {
            deleted += data_.erase(key);
        }
        return deleted == 0 ? "" : fmt::format("deleted {}", deleted);
    }
    return verb == "get" ? read(words) : "";
}

std::string Journal::image() const {
    std::string text = fmt::format("applied {} {}\n", applied_.term, applied_.index);
    for (const auto& [key, value] : data_) {
        text += fmt::format("key {} {}\n", key, value);
    }
    for (std::int64_t index = applied_.index + 1; index <= last().index; ++index) {
        text += line_of(at(index));
    }
    return text;
}

void Journal::install(const std::string& image) {
    data_.clear();
    entries_.clear();
    load(image);
    rewrite();
}

}  // namespace failover::zoo
