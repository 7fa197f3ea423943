// Folds a run directory's events, while it runs or afterwards. Where early events have been dropped, it
// starts from the checkpoint that stands for them. Belongs to one thread.
#pragma once

#include <failover/record/event_reader.hpp>
#include <failover/record/outcome.hpp>
#include <failover/report/page/page_model.hpp>

namespace failover {

// Throws InputError, naming the file and line, for whatever this version cannot read.
class RunReader {
public:
    explicit RunReader(fs::path run_dir);

    // The event that has now been folded in, or nothing at the end of what has been written.
    std::optional<Event> next();
    // The same for a run that has ended. If it was killed between a task's record in the journal and its
    // event, the last event is made from that record.
    std::optional<Event> next_of_ended();

    // Saves a checkpoint of what lay before the part that is being read, and removes those parts that are
    // now over events.max.size. Parts from `still_needed` on stay.
    void compact(int still_needed);

    event::RunStarted start() const { return tally_.start(); }
    int part() const { return reader_.part(); }
    const PageModel& page() const { return page_; }
    // Of a run that has ended: one that did not say so itself was interrupted.
    RunResult final_result() const;
    RunResult result_so_far() const;

private:
    int restore();
    void fold(const Event& event);

    fs::path run_dir_;
    RunTally tally_;
    PageModel page_{{}};
    bool finished_ = false;
    Json checkpoint_;     // not saved yet, or null
    int removed_ = 0;     // the last part that is known to be gone
    EventReader reader_;  // made after the members that restore() fills
};

}  // namespace failover
