// Something that sends load and reports on it: a thread, a machine, or a group of either. One thread at a
// time calls it, and no call waits. Destruction ends its sending.
#pragma once

#include <map>
#include <memory>

#include <failover/load/engine/slice.hpp>

namespace failover::load {

class Generator {
public:
    virtual ~Generator() = default;

    // `zero` is the start of the run: now, or a moment ago.
    virtual void start(Instant zero) = 0;
    // Ends the sending early. Replies that are on their way get one more second.
    virtual void stop() = 0;
    // The next finished slice, if there is one. Indexes rise. The slice that has `ended` is the last.
    virtual std::optional<Slice> take() = 0;
};

// Gives the sum of its members' slices, with no index left out.
class GeneratorGroup final : public Generator {
public:
    void add(std::unique_ptr<Generator> generator);

    void start(Instant zero) override;
    void stop() override;
    std::optional<Slice> take() override;

private:
    struct Member {
        std::unique_ptr<Generator> generator;
        std::int64_t reached = -1;  // the index of its latest slice
        bool ended = false;
    };

    void collect(Member& member);

    std::vector<Member> members_;
    std::map<std::int64_t, Slice> pending_;
    std::int64_t next_ = 0;
    Micros ended_{};
};

}  // namespace failover::load
