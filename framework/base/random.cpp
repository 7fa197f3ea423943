#include <numeric>

#include <fmt/format.h>
#include <sys/random.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>

namespace failover {

std::size_t Random::weighted(const std::vector<double>& weights) {
    double point = fraction() * std::accumulate(weights.begin(), weights.end(), 0.0);
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < weights.size() && point >= 0; ++i) {
        if (weights[i] > 0) {
            chosen = i;
            point -= weights[i];
        }
    }
    return chosen;
}

std::string random_token(std::size_t bytes) {
    std::vector<unsigned char> noise(bytes);
    check_errno(getentropy(noise.data(), noise.size()), "getentropy");
    return fmt::format("{:02x}", fmt::join(noise, ""));
}

}  // namespace failover
