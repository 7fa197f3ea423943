// Some operations are suspects and are kept as they are. Of the others, only those from which a suspect could
// have got its value are kept, as sources, and a cas among them counts as a plain write. Any valid order of
// the whole history is also one of such a selection, so a selection that fails proves that the history does.
// Suspects are dismissed in ever smaller batches, for as long as the selection fails.
#include <algorithm>
#include <deque>
#include <unordered_map>

#include <failover/history/reduce.hpp>
#include <failover/history/zones.hpp>

namespace failover::history {
namespace {

struct Candidate {
    const Operation* operation;
    // What completed before this position was overwritten before the operation began.
    Position horizon;
    bool suspect = true;
};

using Selection = std::vector<Candidate>;

Selection all_suspects(const Operations& operations) {
    Operations overwrites;
    std::ranges::copy_if(operations, std::back_inserter(overwrites), [](const Operation* operation) {
        return operation->ok() && operation->mutates() && operation->function != Function::append;
    });
    std::ranges::sort(overwrites, {}, &Operation::completed);
    Selection selection;
    auto next = overwrites.begin();
    Position horizon = 0;
    for (const Operation* operation : operations) {
        for (; next != overwrites.end() && (*next)->precedes(*operation); ++next) {
            horizon = std::max(horizon, (*next)->invoked);
        }
        selection.push_back({operation, horizon});
    }
    return selection;
}

// When the suspects that observe one value could have got it.
struct Window {
    Position from = never;
    Position to = 0;
    // The last to produce the value too early. Keeping it makes the witness show what overwrote it.
    const Operation* overwritten = nullptr;
};

using Windows = std::unordered_map<Symbol, Window>;

Windows windows_of(const Selection& selection) {
    Windows windows;
    Position last_result = 0;
    for (const auto& [operation, horizon, suspect] : selection) {
        if (suspect && operation->observes()) {
            Window& window = windows[operation->observed()];
            window.from = std::min(window.from, horizon);
            window.to = std::max(window.to, operation->deadline());
            last_result = std::max(last_result, operation->ok() ? operation->completed : 0);
        }
    }
    // An unknown cas has no deadline, but it can explain nothing once the last result is in.
    for (auto& [value, window] : windows) {
        window.to = std::min(window.to, last_result);
    }
    for (const auto& [operation, horizon, suspect] : selection) {
        const auto found = operation->mutates() ? windows.find(operation->value) : windows.end();
        if (found != windows.end() && operation->deadline() < found->second.from) {
            found->second.overwritten = operation;
        }
    }
    return windows;
}

bool is_source(const Operation& mutation, const Windows& windows) {
    const auto found = windows.find(mutation.value);
    if (found == windows.end()) {
        return false;
    }
    const Window& window = found->second;
    return &mutation == window.overwritten ||
           (mutation.invoked < window.to && mutation.deadline() > window.from);
}

// Where there are appends, a value also comes from the operations that supply its parts.
bool supplies_part(const Symbols& values, const Operation& mutation, const Windows& windows) {
    constexpr std::size_t most_worth_comparing = 64;
    const std::string_view part = values.spelling(mutation.value);
    return windows.size() > most_worth_comparing || std::ranges::any_of(windows, [&](const auto& entry) {
               const auto& [value, window] = entry;
               if (mutation.invoked > window.to || !values.is_string(value)) {
                   return false;
               }
               if (mutation.value == null_symbol) {
                   return mutation.deadline() > window.from;
               }
               const std::string_view whole = values.spelling(value);
               return mutation.function == Function::append ? whole.find(part.substr(1), 1) != whole.npos
                                                            : whole.starts_with(part);
           });
}

void drop_bystanders(const Symbols& values, Selection& selection) {
    const Windows windows = windows_of(selection);
    const bool appends = std::ranges::any_of(selection, [](const Candidate& candidate) {
        return candidate.operation->function == Function::append;
    });
    std::erase_if(selection, [&](const Candidate& candidate) {
        const Operation& operation = *candidate.operation;
        return !candidate.suspect &&
               !(operation.mutates() &&
                 (is_source(operation, windows) || (appends && supplies_part(values, operation, windows))));
    });
}

bool still_fails(const Symbols& values, const Selection& selection, SearchLimits limits) {
    std::deque<Operation> weakened;
    Operations operations;
    for (const auto& [operation, horizon, suspect] : selection) {
        if (!suspect && operation->function == Function::cas) {
            weakened.push_back(*operation);
            weakened.back().function = Function::write;
            operations.push_back(&weakened.back());
        } else {
            operations.push_back(operation);
        }
    }
    if (const auto conflict = find_zone_conflict(operations)) {
        return !conflict->empty();
    }
    // A selection can be harder than the whole, and one must not use up the time of all.
    const Instant now = Clock::now();
    limits.deadline = now + (limits.deadline - now) / 4;
    return search_linearization(values, operations, limits) == Answer::violated;
}

// The suspects that observe, or those that do not.
struct Group {
    bool observers;

    bool has(const Candidate& candidate) const {
        return candidate.suspect && candidate.operation->observes() == observers;
    }

    std::size_t size_in(const Selection& selection) const {
        return static_cast<std::size_t>(
            std::ranges::count_if(selection, [&](const Candidate& candidate) { return has(candidate); }));
    }

    // Dismisses the members from number `first` up to `end`.
    Selection without(Selection selection, std::size_t first, std::size_t end) const {
        std::size_t number = 0;
        for (Candidate& candidate : selection) {
            if (has(candidate)) {
                candidate.suspect = number < first || number >= end;
                ++number;
            }
        }
        return selection;
    }
};

void dismiss(Group group, Selection& selection, const Symbols& values, const SearchLimits& limits) {
    std::size_t batch = selection.size();
    do {
        batch = (std::min(batch, group.size_in(selection)) + 1) / 2;
        // From the back, so that of several violations the earliest remains.
        for (std::size_t end = group.size_in(selection); end > 0 && Clock::now() < limits.deadline;
             end -= std::min(end, batch)) {
            Selection smaller = group.without(selection, end - std::min(end, batch), end);
            drop_bystanders(values, smaller);
            if (still_fails(values, smaller, limits)) {
                selection = std::move(smaller);
            }
        }
    } while (batch > 1);
}

}  // namespace

Operations reduce(const Symbols& values, const Operations& failing, const SearchLimits& limits) {
    Selection selection = all_suspects(failing);
    // Observers go first: otherwise a read could stay only for the writes that it brings along.
    dismiss({.observers = true}, selection, values, limits);
    dismiss({.observers = false}, selection, values, limits);
    Operations witness;
    std::ranges::transform(selection, std::back_inserter(witness), &Candidate::operation);
    return witness;
}

}  // namespace failover::history
