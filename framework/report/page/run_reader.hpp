// Folds a run directory's events, while it runs or afterwards. Where early events have been dropped, it
// starts from the checkpoint that stands for them. Belongs to one thread.
#pragma once

#include <failover/page/chronicle.hpp>
#include <failover/report/event_reader.hpp>
#include <failover/report/tally.hpp>

namespace failover {

// Throws InputError, naming the file and line, for whatever this version cannot read.
class RunReader {
public:
    explicit RunReader(fs::path run_dir);

    // The event that has now been folded in, or nothing at the end of what has been written.
    std::optional<Json> next();
    // The same for a run that has ended. If it was killed between a task's record in the journal and its
    // event, the last event is made from that record.
    std::optional<Json> next_of_ended();

    // Saves a checkpoint of what lay before the part that is being read, and removes those parts that are
    // now over events.max.size. Parts from `still_needed` on stay.
    void compact(int still_needed);

    int part() const { return reader_.part(); }
    const Chronicle& chronicle() const { return chronicle_; }
    // Of a run that has ended: one that did not say so itself was interrupted.
    Json final_result() const;
    Json result_so_far() const;

private:
    int restore();
    void fold(const Json& event);

    fs::path run_dir_;
    Tally tally_;
    Chronicle chronicle_{{}};
    bool finished_ = false;
    Json checkpoint_;     // not saved yet, or null
    int removed_ = 0;     // the last part that is known to be gone
    EventReader reader_;  // made after the members that restore() fills
};

}  // namespace failover
