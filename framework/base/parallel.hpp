// The same work on several items at once, so that one slow node does not hold up the others.
#pragma once

#include <future>
#include <vector>

namespace failover {

// Calls `work` on each item in a thread of its own, and returns the results in the items' order. Every call
// has ended before this returns or rethrows the first exception.
template <typename Items, typename Work>
auto map_in_parallel(Items& items, const Work& work) {
    using Result = decltype(work(*items.begin()));
    std::vector<std::future<Result>> pending;
    pending.reserve(items.size());
    for (auto& item : items) {
        pending.push_back(std::async(std::launch::async, [&work, &item] { return work(item); }));
    }
    if constexpr (std::is_void_v<Result>) {
        for (auto& call : pending) {
            call.get();
        }
    } else {
        std::vector<Result> results;
        results.reserve(items.size());
        for (auto& call : pending) {
            results.push_back(call.get());
        }
        return results;
    }
}

}  // namespace failover
