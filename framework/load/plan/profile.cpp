#include <algorithm>
#include <cmath>

#include <failover/load/plan/profile.hpp>

namespace failover::load {
namespace {

double in_seconds(Micros time) {
    return std::chrono::duration<double>(time).count();
}

}  // namespace

Profile::Profile(const std::vector<Stage>& stages) {
    double start = 0;
    double level = 0;
    double requests = 0;
    for (const Stage& stage : stages) {
        const double ramp = in_seconds(stage.ramp);
        const double hold = in_seconds(stage.duration - stage.ramp);
        if (ramp > 0) {
            segments_.push_back({start, level, (stage.level - level) / ramp, requests});
            requests += (level + stage.level) / 2 * ramp;
        }
        segments_.push_back({start + ramp, stage.level, 0, requests});
        requests += stage.level * hold;
        start += ramp + hold;
        level = stage.level;
    }
}

const Profile::Segment& Profile::segment_at(double seconds) const {
    return *std::prev(std::ranges::upper_bound(segments_, std::max(seconds, 0.0), {}, &Segment::start));
}

double Profile::level_at(Micros time) const {
    const Segment& segment = segment_at(in_seconds(time));
    return segment.level + segment.slope * (in_seconds(time) - segment.start);
}

double Profile::requests_by(Micros time) const {
    const Segment& segment = segment_at(in_seconds(time));
    const double elapsed = in_seconds(time) - segment.start;
    return segment.requests_before + (segment.level + segment.slope * elapsed / 2) * elapsed;
}

Micros Profile::due_time(double number) const {
    const Segment& segment =
        *std::prev(std::ranges::upper_bound(segments_, number, {}, &Segment::requests_before));
    if (segment.level == 0 && segment.slope == 0) {
        return never;
    }
    // The rate is linear within a segment, so the mean of its two ends turns requests into time.
    const double requests = number - segment.requests_before;
    const double rate =
        std::sqrt(std::max(0.0, segment.level * segment.level + 2 * segment.slope * requests));
    const double elapsed = requests == 0 ? 0 : 2 * requests / (segment.level + rate);
    return Micros(std::llround((segment.start + elapsed) * 1e6));
}

}  // namespace failover::load
