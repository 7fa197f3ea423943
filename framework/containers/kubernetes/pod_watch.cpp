#include <fmt/core.h>

#include <failover/containers/kubernetes/pod_watch.hpp>
#include <failover/containers/line_stream.hpp>
#include <machine-failover/client/client.hpp>

namespace failover {
namespace {

// The API server ends each watch after this time, so one that goes on has lost its connection.
constexpr Duration watch_term = 30s;

}  // namespace

PodWatch::PodWatch(const PodLayout& layout) : layout_(layout) {
    for (const auto& [name, node] : layout.nodes) {
        places_[name] = {node.pod, node.pod, node.pod->address};
        pods_[node.selector][node.pod->uid] = node.pod;
    }
}

void PodWatch::start(Listener listener) {
    listener_ = std::move(listener);
    const std::scoped_lock lock(mutex_);
    for (const auto& entry : pods_) {
        followers_.emplace_back(
            [this, selector = entry.first](const std::stop_token& done) { follow(selector, done); });
    }
}

void PodWatch::follow(const std::string& selector, const std::stop_token& done) {
    do {
        try {
            follow_once(selector, done);
        } catch (const std::exception& error) {
            const std::scoped_lock lock(mutex_);
            troubles_[selector] = error.what();
        }
    } while (sleep_for(250ms, done));
}

void PodWatch::follow_once(const std::string& selector, const std::stop_token& done) {
    const Kubectl& kubectl = layout_.kubectl.value();
    const Json list = kubectl.get(kubectl.pods_path(selector));
    Pods pods;
    for (const Json& item : part_of(list, "/items")) {
        pods[text_of(item, "/metadata/uid")] = std::make_shared<const Pod>(item);
    }
    update(selector, pods);
    LineStream changes(tied_to_thread(kubectl.cli().command(
        {"get", "--raw",
         fmt::format("{}&watch=1&timeoutSeconds={}&resourceVersion={}", kubectl.pods_path(selector),
                     watch_term / 1s, text_of(list, "/metadata/resourceVersion"))})));
    const Instant deadline = Clock::now() + watch_term + 5s;
    while (const std::optional<std::string> line = changes.read(between(Clock::now(), deadline), done)) {
        const Json change = Json::parse(*line);
        const auto pod = std::make_shared<const Pod>(part_of(change, "/object"));
        if (change.at("type") == "ERROR") {
            return;
        }
        pods[pod->uid] = pod;
        if (change.at("type") == "DELETED") {
            pods.erase(pod->uid);
        }
        update(selector, pods);
    }
}

PodPointer PodWatch::choose(const std::string& node, const Pods& pods) const {
    const PodPointer& last = places_.at(node).pod;
    PodPointer same = last && pods.contains(last->uid) ? pods.at(last->uid) : nullptr;
    if (same && !same->is_leaving()) {
        return same;
    }
    const auto is_placed = [this](const Pod& pod) {
        return std::ranges::any_of(places_, [&](const auto& place) {
            return place.first == pod.name || (place.second.pod && place.second.pod->uid == pod.uid);
        });
    };
    const bool takes_any = !text_of(layout_.nodes.at(node).pod->object, "/metadata/generateName").empty() &&
                           layout_.nodes.at(node).pod->owner_kind() != "StatefulSet";
    for (const auto& [uid, pod] : pods) {
        const bool may_succeed =
            takes_any && !is_placed(*pod) && pod->owner_kind() == layout_.nodes.at(node).pod->owner_kind();
        if (!pod->is_leaving() && (pod->name == node || may_succeed)) {
            return pod;
        }
    }
    return same;
}

void PodWatch::update(const std::string& selector, const Pods& pods) {
    std::map<std::string, std::pair<PodPointer, PodPointer>> changed;
    std::unique_lock lock(mutex_);
    pods_[selector] = pods;
    troubles_.erase(selector);
    for (auto& [name, place] : places_) {
        const PodNode& node = layout_.nodes.at(name);
        const PodPointer now = node.selector == selector ? choose(name, pods) : place.pod;
        place.pod = now;
        if (!now || now == place.last) {
            continue;
        }
        changed[name] = {std::exchange(place.last, now), now};
        place.address = now->address.empty() ? place.address : now->address;
        for (const PodService& service : node.services) {
            const ContainerRun run = now->run_of(service.container);
            if (run.running && run.id != node.pod->run_of(service.container).id) {
                starts_.try_emplace(run.id, Clock::now());
            }
            if (run.last_exit) {
                ends_.try_emplace(run.last_ended, Ending{Clock::now(), *run.last_exit});
            }
        }
    }
    lock.unlock();
    for (const auto& [name, pair] : changed) {
        listener_(name, *pair.first, *pair.second);
    }
}

PodPointer PodWatch::pod(const std::string& node) const {
    const std::scoped_lock lock(mutex_);
    return places_.at(node).pod;
}

std::string PodWatch::address(const std::string& node) const {
    const std::scoped_lock lock(mutex_);
    return places_.at(node).address;
}

bool PodWatch::exists(const std::string& uid) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(pods_, [&](const auto& selected) { return selected.second.contains(uid); });
}

std::optional<Instant> PodWatch::start_of(const std::string& run) const {
    const std::scoped_lock lock(mutex_);
    return starts_.contains(run) ? std::optional(starts_.at(run)) : std::nullopt;
}

std::optional<PodWatch::Ending> PodWatch::end_of(const std::string& run) const {
    const std::scoped_lock lock(mutex_);
    return ends_.contains(run) ? std::optional(ends_.at(run)) : std::nullopt;
}

void PodWatch::require_current() const {
    const std::scoped_lock lock(mutex_);
    if (!troubles_.empty()) {
        throw AgentUnreachable("the API server does not answer: " + troubles_.begin()->second);
    }
}

}  // namespace failover
