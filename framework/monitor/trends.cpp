#include <failover/monitor/trends.hpp>

namespace failover::monitor {

void Settling::add(const Usage& step) {
    steps_.push_back(step);
    elapsed_ += step.elapsed;
    cpu_time_ += step.cpu_time();
    for (; elapsed_ - steps_.front().elapsed >= window_; steps_.pop_front()) {
        elapsed_ -= steps_.front().elapsed;
        cpu_time_ -= steps_.front().cpu_time();
    }
}

bool Settling::settled() const {
    return elapsed_ >= window_ && cpu_time_ <= elapsed_ * highest_rate_;
}

std::vector<Growth> GrowthWatch::add_round(const Usage& round) {
    if (round.restarts > 0 || round.figures.processes == 0) {
        ends_.clear();
    }
    ends_.push_back(round.figures);
    if (ends_.size() <= rounds) {
        return {};
    }
    std::vector<Growth> found;
    for (const auto& [what, gauge] : {std::pair{"resident_bytes", &ProcessUsage::resident_bytes},
                                      std::pair{"descriptors", &ProcessUsage::descriptors}}) {
        int rises = 0;
        for (std::size_t index = 1; index < ends_.size(); ++index) {
            rises += ends_[index].*gauge > ends_[index - 1].*gauge ? 1 : 0;
        }
        const Growth growth{what, ends_.front().*gauge, ends_.back().*gauge};
        if (std::ranges::is_sorted(ends_, {}, gauge) && rises >= 3 && growth.to * 100 >= growth.from * 105 &&
            !contains(reported_, growth.what)) {
            reported_.push_back(growth.what);
            found.push_back(growth);
        }
    }
    ends_.pop_front();
    return found;
}

}  // namespace failover::monitor
