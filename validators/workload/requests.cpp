#include <fmt/core.h>

#include <failover/workload/requests.hpp>

namespace failover::workload {
namespace {

constexpr std::size_t largest_batch = 500;

Strings batch_of(const Strings& keys, std::size_t first, std::size_t size) {
    const auto begin = keys.begin() + static_cast<std::ptrdiff_t>(first);
    return {begin, begin + static_cast<std::ptrdiff_t>(std::min(size, keys.size() - first))};
}

}  // namespace

Reply perform(Client& client, const history::Call& call) {
    switch (call.function) {
        case history::Function::write:
            return client.write(call.key, call.value);
        case history::Function::remove:
            return client.remove(call.key);
        case history::Function::cas:
            return client.cas(call.key, call.value[0], call.value[1]);
        case history::Function::append:
            return client.append(call.key, call.value);
        case history::Function::add:
            return client.add(call.key, call.value);
        case history::Function::next:
            return client.next();
        default:
            return client.read(call.key);
    }
}

FinalRead read_back_all(Client& client, const Strings& keys, Duration patience, const std::stop_token& stop) {
    FinalRead result;
    std::size_t size = largest_batch;
    Instant progress = Clock::now();
    while (result.values.size() < keys.size()) {
        const Strings batch = batch_of(keys, result.values.size(), size);
        const Snapshot snapshot =
            stop.stop_requested() ? Snapshot{.error = "interrupted"} : client.read_back(batch);
        if (snapshot.values) {
            for (const std::string& key : batch) {
                const auto found = snapshot.values->find(key);
                result.values[key] =
                    found == snapshot.values->end() ? std::nullopt : std::optional(found->second);
            }
            progress = Clock::now();
        } else if (since(progress) < patience && sleep_for(100ms, stop)) {
            // The batch may have been too large for the client's time-out.
            size = std::max<std::size_t>(size / 2, 10);
        } else {
            result.shortfall = fmt::format("the final read reached only {} of {}: {}", result.values.size(),
                                           counted(std::ssize(keys), "key"), snapshot.error);
            break;
        }
    }
    return result;
}

void discard_all(Client& client, const Strings& keys, const std::stop_token& stop) {
    for (std::size_t first = 0; first < keys.size() && !stop.stop_requested(); first += largest_batch) {
        client.discard(batch_of(keys, first, largest_batch));
    }
}

}  // namespace failover::workload
