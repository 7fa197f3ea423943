#include <fmt/core.h>

#include <failover/redis/fingerprints.hpp>

namespace failover {
namespace {

// A digest blocks the server, and a long block would make Sentinel fail over.
constexpr std::int64_t most_keys_digested = 20'000;
constexpr std::int64_t most_bytes_digested = std::int64_t{16} << 20;

// For servers that do not allow DEBUG. It covers the names and types in database 0, and the strings' values.
// Keys with a time to live are skipped, because each server hides those by its own clock.
constexpr const char* digest_script = R"(
    local sum = 0
    for _, key in ipairs(redis.call('KEYS', '*')) do
        if redis.call('PTTL', key) == -1 then
            local kind = redis.call('TYPE', key).ok
            local text = key .. ' ' .. kind .. ' ' .. (kind == 'string' and redis.call('GET', key) or '')
            sum = (sum + tonumber(string.sub(redis.sha1hex(text), 1, 12), 16)) % 2 ^ 48
        end
    end
    return string.format('%.0f', sum))";

// INFO has a line such as "db0:keys=12,expires=0" for each database that holds any.
std::int64_t keys_counted_in(const RedisFields& info) {
    std::int64_t keys = 0;
    for (const auto& [name, value] : info) {
        if (name.starts_with("db") && value.starts_with("keys=")) {
            keys += parse_number<std::int64_t>(split(value.substr(value.find('=') + 1)).at(0)).value_or(0);
        }
    }
    return keys;
}

std::string describe_position(const RedisPosition& position) {
    return fmt::format("offset {} of replication id {}", position.offset, position.history.substr(0, 8));
}

}  // namespace

RedisPosition RedisPosition::in(const Json& info) {
    RedisFields fields = fields_in(info);
    return {fields["master_replid"], parse_number<std::int64_t>(fields["master_repl_offset"]).value_or(0)};
}

Fingerprints redis_fingerprints(RedisConnection& server, Instant deadline) {
    const RedisAnswer info = server.call({{"INFO"}}, deadline);
    if (info.outcome != Outcome::ok) {
        return {.error = info.error};
    }
    RedisFields fields = fields_in(info.replies[0]);
    const std::int64_t keys = keys_counted_in(fields);
    Fingerprints result{.values = {{"number of keys", describe_position(RedisPosition::in(info.replies[0])),
                                    std::to_string(keys)}}};
    const std::int64_t bytes = parse_number<std::int64_t>(fields["used_memory_dataset"]).value_or(0);
    if (keys > most_keys_digested || bytes > most_bytes_digested) {
        return result;
    }
    // PFCOUNT caches its result in the value, on whichever server is asked, so healthy copies then differ.
    const RedisAnswer used = server.call({{"INFO", "commandstats"}}, deadline);
    if (used.outcome == Outcome::ok && used.replies[0].dump().find("cmdstat_pfcount") != std::string::npos) {
        return result;
    }
    const std::vector<std::pair<std::string, Strings>> digests{
        {"digest", {"DEBUG", "DIGEST"}}, {"digest of strings", {"EVAL", digest_script, "0"}}};
    for (const auto& [kind, command] : digests) {
        const RedisAnswer answer =
            server.call({{"INFO", "replication"}, command, {"INFO", "replication"}}, deadline);
        if (answer.outcome != Outcome::ok) {
            return {.error = answer.error};
        }
        if (answer.replies[1].is_string()) {
            const RedisPosition position = RedisPosition::in(answer.replies[0]);
            if (position == RedisPosition::in(answer.replies[2])) {
                result.values.push_back({kind, describe_position(position), answer.replies[1]});
            }
            break;
        }
    }
    return result;
}

}  // namespace failover
