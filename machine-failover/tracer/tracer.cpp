#include <csignal>
#include <fstream>

#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <machine-failover/protocol/file_pattern.hpp>
#include <machine-failover/tracer/tracer.hpp>

namespace failover {
namespace {

constexpr int system_call_stop = SIGTRAP | 0x80;

sigset_t child_signal() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

void await_child_signal(Instant deadline) {
    const auto left = std::max(deadline - Clock::now(), Clock::duration::zero());
    const timespec timeout{left / 1s, (left % 1s) / 1ns};
    const sigset_t signals = child_signal();
    sigtimedwait(&signals, nullptr, &timeout);
}

bool is_probe_of(const TraceRules& rules, pid_t thread) {
    return std::ranges::any_of(rules, [&](const auto& rule) { return rule.second.probe.pid == thread; });
}

fs::path root_of(const TraceRules& rules, pid_t thread) {
    for (const auto& [name, rule] : rules) {
        if (rule.probe.pid == thread && !rule.probe_root.empty()) {
            return rule.probe_root;
        }
    }
    return fmt::format("/proc/{}/root", thread);
}

// The file's path from the rule's directory on, if the rule concerns that file.
std::optional<fs::path> chosen_by(const TraceRule& rule, const FileUse& use) {
    const std::optional<fs::path> file = use.relative_to(rule.dir);
    return file && (rule.files.empty() || matches_file(rule.files, *file)) ? file : std::nullopt;
}

}  // namespace

void to_json(Json& json, const TraceRule& rule) {
    json = {{"dir", rule.dir.string()},
            {"operations", rule.operations},
            {"delay_ms", rule.delay.count()},
            {"error", rule.error},
            {"percent", rule.percent},
            {"running_ms", rule.running.count()},
            {"probe", rule.probe},
            {"probe_root", rule.probe_root.string()},
            {"files", rule.files},
            {"watched", rule.watched},
            {"stop_at", rule.stop_at}};
}

void from_json(const Json& json, TraceRule& rule) {
    rule = {.dir = json.at("dir").get<std::string>(),
            .operations = json.at("operations"),
            .delay = Duration(json.at("delay_ms").get<int>()),
            .error = json.at("error"),
            .percent = json.at("percent"),
            .running = Duration(json.at("running_ms").get<int>()),
            .probe = json.at("probe"),
            .probe_root = json.value("probe_root", ""),
            .files = json.value("files", ""),
            .watched = json.value("watched", Strings()),
            .stop_at = json.value<std::int64_t>("stop_at", 0)};
}

Tracer::Tracer() : random_(getpid()) {
    const sigset_t signals = child_signal();
    sigprocmask(SIG_BLOCK, &signals, nullptr);
}

void Tracer::set_rules(TraceRules rules) {
    const auto any_missing = [](const TraceRules& of, const TraceRules& from) {
        return std::ranges::any_of(of, [&](const auto& rule) { return !from.contains(rule.first); });
    };
    if (any_missing(rules, rules_)) {
        // A thread starts to report its calls only when it is next resumed.
        interrupt_all();
    }
    if (any_missing(rules_, rules)) {
        for (auto& [id, thread] : threads_) {
            if (!rules.contains(thread.stopped_by)) {
                thread.stopped_by.clear();
            }
            // A probe is under its own rule alone, and has to see the whole of its delay.
            if (thread.held_until && !is_probe_of(rules, id)) {
                thread.held_until = Clock::now();
            }
        }
    }
    rules_ = std::move(rules);
    std::erase_if(counts_, [&](const auto& count) { return !rules_.contains(count.first); });
    std::erase_if(watches_, [&](const auto& watch) { return !rules_.contains(watch.first); });
    for (const auto& [name, rule] : rules_) {
        watches_.try_emplace(name);
        if (is_alive(rule.probe)) {
            attach(rule.probe.pid);
        }
    }
}

bool Tracer::follow(const Processes& processes) {
    for (const pid_t thread : threads_of(processes)) {
        attach(thread);
    }
    const TracedThreads threads = count_traced(processes, getpid());
    return threads.traced == threads.all;
}

void Tracer::attach(pid_t thread) {
    constexpr long options =
        PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    if (ptrace(PTRACE_SEIZE, thread, nullptr, options) == 0) {
        threads_[thread] = {};
        ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
    }
}

void Tracer::interrupt_all() {
    for (const auto& [id, thread] : threads_) {
        ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
    }
}

void Tracer::serve_for(Duration duration) {
    const Instant end = Clock::now() + duration;
    has_just_stopped_ = false;
    for (Instant now = Clock::now(); now < end && !has_just_stopped_; now = Clock::now()) {
        const Instant next_phase = ration_time(now);
        const Instant next_release = release_due(now);
        int status = 0;
        const pid_t id = waitpid(-1, &status, WNOHANG | __WALL);
        if (id <= 0) {
            await_child_signal(std::min({end, next_phase, next_release}));
        } else if (WIFSTOPPED(status)) {
            on_stop(id, status);
        } else {
            threads_.erase(id);
        }
    }
}

void Tracer::on_stop(pid_t id, int status) {
    // A thread that is born as the others are stopped must not run either.
    if (!threads_.contains(id)) {
        const auto stopped = std::ranges::find_if(
            threads_, [](const auto& other) { return !other.second.stopped_by.empty(); });
        threads_[id] = {.stopped_by = stopped == threads_.end() ? "" : stopped->second.stopped_by};
    }
    Thread& thread = threads_[id];
    const int signal = WSTOPSIG(status);
    const int event = status >> 16;
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        // Somebody paused the process. It stays so until that somebody sends SIGCONT.
        ptrace(PTRACE_LISTEN, id, nullptr, nullptr);
    } else if (event != 0) {
        thread.held_until = Clock::now();
    } else if (signal != system_call_stop) {
        // Passed on at once, since a signal in the tracer's hands would die with it.
        if (out_of_time_ || !thread.stopped_by.empty()) {
            ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
        }
        resume(id, signal);
    } else if (const auto uses = files_of_call(id, root_of(rules_, id))) {
        thread.held_until = Clock::now() + apply_rules(id, *uses, thread);
        if (!is_probe_of(rules_, id)) {
            begin_watched_call(*uses, thread);
        }
    } else {
        // A seccomp filter, such as a container's, may have put its own result in place of the first.
        if (thread.error != 0) {
            fail_call(id, std::exchange(thread.error, 0));
        }
        end_watched_call(id, thread);
        thread.held_until = Clock::now();
    }
}

Duration Tracer::apply_rules(pid_t id, const std::vector<FileUse>& uses, Thread& thread) {
    const bool is_probe = is_probe_of(rules_, id);
    Duration delay{};
    for (const auto& [name, rule] : rules_) {
        const auto concerned = [&, &wanted = rule](const FileUse& use) {
            return contains(wanted.operations, use.operation) &&
                   (wanted.files.empty() || is_probe ? use.is_inside(wanted.dir)
                                                     : chosen_by(wanted, use).has_value());
        };
        if ((is_probe && rule.probe.pid != id) || std::ranges::none_of(uses, concerned)) {
            continue;
        }
        const bool hit = is_probe || random_.fraction() * 100 < rule.percent;
        if (hit) {
            delay += is_probe ? rule.probe_delay() : rule.delay;
            thread.error = thread.error != 0 ? thread.error : rule.error;
        }
        if (!is_probe) {
            ++counts_[name].contact;
            counts_[name].calls_hit += hit ? 1 : 0;
        }
    }
    if (thread.error != 0) {
        fail_call(id, thread.error);
    }
    return delay;
}

bool Tracer::is_watching(const TraceRules::value_type& rule) const {
    return !rule.second.watched.empty() && watches_.at(rule.first).firing().is_null();
}

void Tracer::begin_watched_call(const std::vector<FileUse>& uses, Thread& thread) {
    thread.watched.clear();
    for (const auto& rule : rules_) {
        for (const FileUse& use : uses) {
            if (!is_watching(rule) || !contains(rule.second.watched, use.change)) {
                continue;
            }
            if (std::optional<fs::path> file = chosen_by(rule.second, use)) {
                thread.watched[rule.first] = {use.change, std::move(*file)};
            }
        }
    }
}

void Tracer::end_watched_call(pid_t id, Thread& thread) {
    for (const auto& [name, call] : std::exchange(thread.watched, {})) {
        const auto rule = rules_.find(name);
        if (rule == rules_.end() || !is_watching(*rule) || !call_succeeded(id)) {
            continue;
        }
        ++counts_[name].contact;
        if (watches_.at(name).add(call, rule->second.stop_at)) {
            interrupt_all();
            for (auto& [other_id, other] : threads_) {
                other.stopped_by = is_probe_of(rules_, other_id) ? "" : name;
            }
            has_just_stopped_ = true;
        }
    }
}

void Tracer::resume(pid_t id, int signal) const {
    const bool watches_calls =
        threads_.at(id).error != 0 || std::ranges::any_of(rules_, [this](const auto& rule) {
            return !rule.second.operations.empty() || is_watching(rule);
        });
    ptrace(watches_calls ? PTRACE_SYSCALL : PTRACE_CONT, id, nullptr, static_cast<long>(signal));
}

Instant Tracer::ration_time(Instant now) {
    Duration running = throttle_period;
    for (const auto& [name, rule] : rules_) {
        running = std::min(running, rule.running);
    }
    const Instant period_start = now - now.time_since_epoch() % throttle_period;
    const bool had_time = !std::exchange(out_of_time_, now >= period_start + running);
    if (had_time && out_of_time_) {
        interrupt_all();
    }
    for (const auto& [name, rule] : rules_) {
        if (out_of_time_ && rule.running < throttle_period) {
            counts_[name].contact = std::max<std::int64_t>(counts_[name].contact, std::ssize(threads_));
        }
    }
    return period_start + (out_of_time_ ? throttle_period : running);
}

Instant Tracer::release_due(Instant now) {
    Instant next = Instant::max();
    for (auto& [id, thread] : threads_) {
        if (!thread.held_until || !thread.stopped_by.empty() || (out_of_time_ && !is_probe_of(rules_, id))) {
            continue;
        }
        if (*thread.held_until <= now) {
            thread.held_until.reset();
            resume(id, 0);
        } else {
            next = std::min(next, *thread.held_until);
        }
    }
    return next;
}

std::vector<pid_t> threads_of(const Processes& processes) {
    std::vector<pid_t> threads;
    for (const ProcessId& process : processes) {
        std::error_code ended;
        for (fs::directory_iterator task(fmt::format("/proc/{}/task", process.pid), ended);
             task != fs::directory_iterator(); task.increment(ended)) {
            threads.push_back(std::stoi(task->path().filename()));
        }
    }
    return threads;
}

std::optional<pid_t> tracer_of(pid_t thread) {
    std::ifstream status(fmt::format("/proc/{}/status", thread));
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("State:\tZ") || line.starts_with("State:\tX")) {
            break;
        }
        if (line.starts_with("TracerPid:")) {
            return std::stoi(line.substr(line.find('\t')));
        }
    }
    return std::nullopt;
}

TracedThreads count_traced(const Processes& processes, pid_t tracer) {
    TracedThreads threads;
    for (const pid_t thread : threads_of(processes)) {
        const std::optional<pid_t> found = tracer_of(thread);
        threads.all += found ? 1 : 0;
        threads.traced += found == tracer ? 1 : 0;
    }
    return threads;
}

}  // namespace failover
