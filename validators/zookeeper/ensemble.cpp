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
    std::string trouble;  // why it does not serve

    bool claims_lead() const { return mode == "leader" || mode == "standalone"; }
};

ServerView ask_srvr(const Endpoint& server, const ClientOptions& options) {
    constexpr std::size_t longest_answer = 65536;
    const Instant deadline = Clock::now() + options.timeout;
    ServerView view{.node = server.node};
    std::string text;
    bool connected = false;
    try {
        Stream stream(server, options, deadline);
        connected = true;
        stream.send("srvr", deadline);
        while (text.size() < longest_answer) {
            text += stream.receive(deadline);
        }
    } catch (const StreamError& error) {
        // The server ends its answer by closing the connection.
        view.trouble = fmt::format("does not answer: {}", error.what());
        if (connected && Clock::now() < deadline) {
            view.trouble += "; a server hangs up like this at maxClientCnxns, by default 60 from one address";
        }
    }
    const Strings lines = split(text, '\n');
    for (const std::string& line : lines) {
        if (line.starts_with("Mode: ")) {
            view.mode = line.substr(line.find(' ') + 1);
        } else if (line.starts_with("Zxid: 0x")) {
            view.zxid = std::strtoull(line.substr(line.find(' ')).c_str(), nullptr, 16);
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
    EnsembleState state;
    Strings leaders;
    for (const ServerView& view : views) {
        Member& member = state.members.emplace_back(Member{"zookeeper", view.node, view.up});
        if (view.claims_lead()) {
            leaders.push_back(view.node);
            member.roles = &view == &foremost ? Strings{"leader"} : Strings();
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

}  // namespace failover
