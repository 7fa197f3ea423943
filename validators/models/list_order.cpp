#include <numeric>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/history/sentence.hpp>
#include <failover/models/list_order.hpp>

namespace failover::models {
namespace {

class OrderFinder {
public:
    explicit OrderFinder(const ListHistory& history)
        : history_(history), steps_(history.steps()), shown_(history.transactions().size()) {}

    ListOrder run() {
        order_.nodes = history_.transactions().size();
        order_.edges.reserve(2 * steps_.size());
        std::vector<Index> starts(history_.lists().size() + 1);
        for (const ListHistory::Step& step : steps_) {
            ++starts[step.list];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        std::vector<Index> by_list(steps_.size());
        for (auto step = static_cast<Index>(steps_.size()); step-- > 0;) {
            by_list[--starts[steps_[step].list]] = step;
        }
        for (std::size_t list = 0; list < history_.lists().size(); ++list) {
            examine(history_.lists()[list],
                    std::span(by_list).subspan(starts[list], starts[list + 1] - starts[list]));
        }
        // Only now is it known which transactions with an unknown outcome have committed.
        for (Tail& tail : tails_) {
            connect(tail);
        }
        return std::move(order_);
    }

private:
    struct Append {
        Index step;
        Index transaction;
        bool follows_own;         // its transaction appended to this list before
        bool precedes_own;        // its transaction appends to this list again
        Index place = no_index;   // in the longest read
        Index met_by = no_index;  // the latest read that was resolved and has it
    };

    struct Read {
        Index step;
        Index first_own;  // its transaction's earlier appends to this list are those from here
        Index end_own;    // up to here
    };

    // The appends that no read shows. If they committed, they come after all that were read, in an unknown
    // order.
    struct Tail {
        Index last_writer;
        std::vector<Index> appends;      // steps
        std::vector<Index> whole_reads;  // steps
    };

    void examine(const ListHistory::List& list, std::span<const Index> steps) {
        collect(steps);
        const std::size_t flaws_before = flaws_;
        resolve(list.longest_read, longest_);
        for (Index place = 0; place < longest_.size(); ++place) {
            if (longest_[place] != no_index) {
                appends_[longest_[place]].place = place;
            }
        }
        for (const Read& read : reads_) {
            if (steps_[read.step].diverges) {
                resolve(read.step, diverging_);
                note(ListAnomaly::incompatible_order, {read.step, list.longest_read});
                check_ending(read, diverging_);
            }
        }
        // A list with such flaws has no order that dependencies could rest on.
        const bool ordered = flaws_ == flaws_before;
        Tail tail{longest_.empty() || !ordered ? no_index : appends_[longest_.back()].transaction};
        for (const Read& read : reads_) {
            const ListHistory::Step& step = steps_[read.step];
            const auto length = static_cast<std::size_t>(step.value);
            if (!step.diverges && check_ending(read, std::span(longest_).first(length)) && ordered &&
                read.first_own == read.end_own) {
                connect_read(read.step, length, tail);
            }
        }
        find_lost();
        if (ordered) {
            connect_appends(std::move(tail));
        }
    }

    void collect(std::span<const Index> steps) {
        appends_.clear();
        reads_.clear();
        by_element_.clear();
        Index first_own = 0;
        for (const Index index : steps) {
            const ListHistory::Step& step = steps_[index];
            const auto end = static_cast<Index>(appends_.size());
            const bool has_own = end > 0 && appends_.back().transaction == step.transaction;
            first_own = has_own ? first_own : end;
            if (!step.is_read) {
                if (has_own) {
                    appends_.back().precedes_own = true;
                }
                appends_.push_back({index, step.transaction, has_own, false});
                by_element_.emplace_back(step.value, end);
            } else if (history_.transaction_of(index).ok()) {
                reads_.push_back({index, first_own, end});
            }
        }
        std::ranges::sort(by_element_);
        const auto twice = std::ranges::adjacent_find(by_element_, {}, &std::pair<Atom, Index>::first);
        if (twice != by_element_.end()) {
            const Index first = appends_[twice->second].step;
            throw InputError(
                fmt::format("lines {} and {} both append {} to the list {}; each element of a list must be "
                            "appended only once",
                            history_.transaction_of(first).invoked,
                            history_.transaction_of(appends_[twice[1].second].step).invoked,
                            history::brief(history_.to_json(twice->first)),
                            history::brief(history_.to_json(history_.lists()[steps_[first].list].name))));
        }
    }

    // Finds the append of each element that `read` has, and notes what is wrong with them.
    void resolve(Index read, std::vector<Index>& found) {
        found.clear();
        if (read == no_index) {
            return;
        }
        const std::span<const Atom> elements = history_.elements_read(read);
        for (const Atom element : elements) {
            const auto entry =
                std::ranges::lower_bound(by_element_, element, {}, &std::pair<Atom, Index>::first);
            if (entry == by_element_.end() || entry->first != element) {
                found.push_back(no_index);
                note(ListAnomaly::unknown_element, {read, no_index, element});
                continue;
            }
            found.push_back(entry->second);
            Append& append = appends_[entry->second];
            shown_[append.transaction] = true;
            if (history_.transactions()[append.transaction].completion == Completion::fail) {
                note(ListAnomaly::g1a, {read, append.step, element});
            }
            if (std::exchange(append.met_by, read) == read) {
                note(ListAnomaly::duplicate_elements, {read, append.step, element});
            }
            if (append.follows_own && appends_[entry->second - 1].met_by != read) {
                misplaced_.push_back(entry->second - 1);
            }
        }
        for (const Index index : std::exchange(misplaced_, {})) {
            const Append& earlier = appends_[index];
            note(earlier.met_by == read ? ListAnomaly::incompatible_order : ListAnomaly::lost_element,
                 {read, earlier.step, steps_[earlier.step].value});
        }
    }

    // A read ends with its own transaction's earlier appends, and has no other element of it. What comes
    // before those is another transaction's last append. Returns whether both hold.
    bool check_ending(const Read& read, std::span<const Index> found) {
        for (Index own = read.end_own; own-- > read.first_own; found = found.first(found.size() - 1)) {
            if (found.empty() || found.back() != own) {
                return note(ListAnomaly::internal,
                            {read.step, appends_[own].step, steps_[appends_[own].step].value});
            }
        }
        const Index reader = steps_[read.step].transaction;
        if (read.end_own < appends_.size() && appends_[read.end_own].transaction == reader) {
            for (const Index index : found) {
                if (index != no_index && index >= read.end_own && appends_[index].transaction == reader) {
                    return note(ListAnomaly::internal,
                                {read.step, appends_[index].step, steps_[appends_[index].step].value});
                }
            }
        }
        if (!found.empty() && found.back() != no_index) {
            if (const Append& last = appends_[found.back()];
                last.precedes_own && last.transaction != reader && !contains(found, found.back() + 1)) {
                return note(ListAnomaly::g1b, {read.step, last.step, steps_[last.step].value});
            }
        }
        return true;
    }

    void find_lost() {
        Index latest = no_index;
        Index final = no_index;
        const auto began = [&](Index step) {
            return step == no_index ? 0 : history_.transaction_of(step).invoked;
        };
        for (const Read& read : reads_) {
            latest = began(read.step) > began(latest) ? read.step : latest;
            if (history_.transaction_of(read.step).final && !steps_[read.step].diverges &&
                began(read.step) > began(final)) {
                final = read.step;
            }
        }
        for (const Append& append : appends_) {
            const Position deadline = history_.transactions()[append.transaction].deadline();
            // A final read is of a cluster that has converged, so no level excuses it as stale.
            if (deadline < began(final) && append.place >= steps_[final].value) {
                note(ListAnomaly::lost_element, {final, append.step, steps_[append.step].value});
            } else if (deadline < began(latest) && append.met_by == no_index) {
                note(ListAnomaly::lost_element_realtime, {latest, append.step, steps_[append.step].value});
            }
        }
    }

    void connect_read(Index read, std::size_t length, Tail& tail) {
        const Index reader = steps_[read].transaction;
        if (length > 0) {
            add_edge({appends_[longest_[length - 1]].transaction, reader, read, Dependency::wr});
        }
        if (length < longest_.size()) {
            add_edge({reader, appends_[longest_[length]].transaction, read, Dependency::rw});
        } else if (tail.whole_reads.empty() || steps_[tail.whole_reads.back()].transaction != reader) {
            tail.whole_reads.push_back(read);
        }
    }

    void connect_appends(Tail tail) {
        for (std::size_t place = 1; place < longest_.size(); ++place) {
            const Append& append = appends_[longest_[place]];
            add_edge(
                {appends_[longest_[place - 1]].transaction, append.transaction, append.step, Dependency::ww});
        }
        for (const Append& append : appends_) {
            if (append.place == no_index &&
                (tail.appends.empty() || steps_[tail.appends.back()].transaction != append.transaction)) {
                tail.appends.push_back(append.step);
            }
        }
        if (!tail.appends.empty()) {
            tails_.push_back(std::move(tail));
        }
    }

    void connect(Tail& tail) {
        const auto transaction = [&](Index step) { return steps_[step].transaction; };
        std::erase_if(tail.appends, [&](Index step) {
            const Completion completion = history_.transaction_of(step).completion;
            return completion == Completion::fail ||
                   (completion == Completion::info && !shown_[transaction(step)]);
        });
        if (tail.appends.empty()) {
            return;
        }
        const Index junction = order_.nodes++;
        // A reader that is among the writers would reach itself through the junction, so its edges are
        // direct.
        Index writing_read = no_index;
        for (const Index read : tail.whole_reads) {
            if (!std::ranges::binary_search(tail.appends, transaction(read), {}, transaction)) {
                add_edge({transaction(read), junction, read, Dependency::rw});
            } else if (writing_read == no_index) {
                writing_read = read;
            } else if (!order_.lost_update) {
                order_.lost_update = {writing_read, read};
            }
        }
        for (const Index append : tail.appends) {
            add_edge({junction, transaction(append), append, Dependency::onward});
            if (tail.last_writer != no_index) {
                add_edge({tail.last_writer, transaction(append), append, Dependency::ww});
            }
            if (writing_read != no_index) {
                add_edge({transaction(writing_read), transaction(append), writing_read, Dependency::rw});
            }
        }
    }

    void add_edge(const Edge& edge) {
        if (edge.from != edge.to) {
            order_.edges.push_back(edge);
        }
    }

    // Returns false, for a check to pass on.
    bool note(ListAnomaly anomaly, const BadRead& read) {
        order_.bad_reads.try_emplace(anomaly, read);
        ++flaws_;
        return false;
    }

    const ListHistory& history_;
    const std::vector<ListHistory::Step>& steps_;
    ListOrder order_;
    std::vector<bool> shown_;  // by transaction: whether a read has one of its elements
    std::vector<Tail> tails_;
    std::size_t flaws_ = 0;

    // The rest is of the list that is being examined. The last four hold places in `appends_`.
    std::vector<Append> appends_;
    std::vector<Read> reads_;
    std::vector<std::pair<Atom, Index>> by_element_;
    std::vector<Index> longest_;
    std::vector<Index> diverging_;
    std::vector<Index> misplaced_;
};

}  // namespace

ListOrder find_list_order(const ListHistory& history) {
    return OrderFinder(history).run();
}

}  // namespace failover::models
