// What one thread's users send next, and whether they like the reply. It belongs to that thread.
#pragma once

#include <failover/base/random.hpp>
#include <failover/load/engine/reply_reader.hpp>

namespace failover::load {

// One of `count` equal parts of a plan: a machine's, or a thread's.
struct Share {
    std::size_t index = 0;
    std::size_t count = 1;
};

// Where one user is in the script.
struct Place {
    std::size_t step = 0;
    Strings values;  // of the plan's variables
};

class Script {
public:
    // `plan` outlives it. Counters and rows are dealt out among the shares, so none is used twice in a pass.
    Script(const Plan& plan, Share share);

    Place first_place() const;
    // Chooses the next sampler, and gives the variables their values for it.
    std::size_t advance(Place& place);
    // The bytes to send: either kept by the script, or written to `scratch`.
    std::string_view request(std::size_t sampler, const Place& place, std::string& scratch);
    // Extracts values into `place`. Returns what is wrong with the answer, if anything.
    std::optional<RequestFailed> judge(std::size_t sampler, const Answer& answer, Place& place);

private:
    void draw(Strings& values);
    void render(const Sampler& sampler, const Strings& values, std::string& out);
    const std::string& rendered(const Template& pieces, const Strings& values);

    const Plan& plan_;
    Share share_;
    Random random_;
    std::uint64_t draws_ = 0;
    std::vector<double> weights_;
    std::vector<std::optional<std::string>> fixed_requests_;  // of the samplers that use no variable
    std::string part_;
};

}  // namespace failover::load
