#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <failover/transport/stream.hpp>
#include <failover/zookeeper/ensemble.hpp>

namespace failover {
namespace {

struct ServerView {
    std::string node;
    bool up = false;
    std::string mode;  // empty unless it serves
    std::uint64_t zxid = 0;
    std::string znodes;
    std::string trouble;  // why it does not serve

    bool claims_lead() const { return mode == "leader" || mode == "standalone"; }
};

// The answer to a four-letter command. The server ends it by closing the connection, so `ending` is always
// set.
std::string ask_command(const Endpoint& server, const ClientOptions& options, std::string_view command,
                        std::string& ending) {
    constexpr std::size_t longest_answer = 65536;
    const Instant deadline = Clock::now() + options.timeout;
    std::string text;
    bool connected = false;
    try {
        Stream stream(server, options, deadline);
        connected = true;
        stream.send(command, deadline);
        while (text.size() < longest_answer) {
            text += stream.receive(deadline);
        }
    } catch (const StreamError& error) {
        ending = error.what();
        if (connected && Clock::now() < deadline) {
            ending += "; a server hangs up like this at maxClientCnxns, by default 60 from one address";
        }
    }
    return text;
}

ServerView ask_srvr(const Endpoint& server, const ClientOptions& options) {
    std::string ending;
    const std::string text = ask_command(server, options, "srvr", ending);
    ServerView view{.node = server.node, .trouble = "does not answer: " + ending};
    const Strings lines = split(text, '\n');
    for (const std::string& line : lines) {
        if (line.starts_with("Mode: ")) {
            view.mode = line.substr(line.find(' ') + 1);
        } else if (line.starts_with("Zxid: 0x")) {
            view.zxid = std::strtoull(line.substr(line.find(' ')).c_str(), nullptr, 16);
        } else if (line.starts_with("Node count: ")) {
            view.znodes = line.substr(line.rfind(' ') + 1);
        }
    }
    view.up = !lines.empty();
    if (view.mode == "read-only" || text.find("not currently serving") != std::string::npos) {
        view.mode.clear();
        view.trouble = "is not part of a quorum";
    } else if (view.up) {
        view.trouble = "gives no role in answer to srvr: " + printable(lines.front().substr(0, 100));
    }
    return view;
}

}  // namespace

EnsembleState survey_ensemble(const std::vector<Endpoint>& servers, const ClientOptions& options) {
    const std::vector<ServerView> views =
        map_in_parallel(servers, [&](const Endpoint& server) { return ask_srvr(server, options); });
    // A deposed leader keeps its title for a while. A zxid begins with the epoch, so its own is the lower.
    const ServerView& foremost = *std::ranges::max_element(
        views, {}, [](const ServerView& view) { return std::pair(view.claims_lead(), view.zxid); });
    // The others' epoch gives it away even when its successor misses this look.
    const bool deposed = std::ranges::any_of(views, [&](const ServerView& view) {
        return !view.mode.empty() && view.zxid >> 32 > foremost.zxid >> 32;
    });
    EnsembleState state;
    Strings leaders;
    for (const ServerView& view : views) {
        Member& member = state.members.emplace_back(Member{"zookeeper", view.node, view.up});
        if (view.claims_lead()) {
            leaders.push_back(view.node);
            member.roles = &view == &foremost && !deposed ? Strings{"leader"} : Strings();
        } else if (!view.mode.empty()) {
            member.roles = {view.mode};
        } else if (state.problem.empty()) {
            state.problem = fmt::format("zookeeper on {} {}", view.node, view.trouble);
        }
    }
    if (state.problem.empty() && leaders.size() != 1) {
        state.problem = leaders.empty() ? "no ZooKeeper server leads"
                                        : "several ZooKeeper servers lead: " + join(leaders);
    }
    return state;
}

Fingerprints zookeeper_fingerprints(const Endpoint& server, const ClientOptions& options) {
    const ServerView before = ask_srvr(server, options);
    std::string ending;
    const std::string digests = ask_command(server, options, "hash", ending);
    const ServerView after = ask_srvr(server, options);
    if (before.mode.empty() || after.mode.empty()) {
        return {.error = "it " + (before.mode.empty() ? before : after).trouble};
    }
    // The zxid and the count are not read together. If a write came between the two looks, the position is
    // made one that no other server has.
    const bool steady = before.zxid == after.zxid && before.znodes == after.znodes;
    Fingerprints result{
        .values = {{"number of znodes",
                    fmt::format("zxid {:#x}{}", after.zxid, steady ? "" : " on " + server.node),
                    after.znodes}}};
    // `hash` gives a line "ZXID: DIGEST" for every 128th transaction, the newest last.
    const Strings lines = split(digests, '\n');
    const Strings newest = lines.empty() || !digests.ends_with('\n') ? Strings() : split(lines.back(), ':');
    if (newest.size() == 2 && parse_number<std::int64_t>(newest[1])) {
        result.values.push_back({"digest", "zxid 0x" + newest[0], newest[1]});
    }
    return result;
}

}  // namespace failover
