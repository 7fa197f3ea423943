#include <fmt/core.h>
#include <httplib.h>

#include <failover/base/error.hpp>
#include <machine-failover/host/container_runner.hpp>
#include <machine-failover/protocol/container.hpp>

namespace failover {
namespace {

class DockerRunner final : public ContainerRunner {
public:
    DockerRunner(const Settings& attributes, const ServiceScripts& scripts)
        : ContainerRunner(scripts), container_(attributes.text("docker.container")) {}

    ServiceKind kind() const override { return ServiceKind::container; }
    bool can_start() const override { return true; }
    bool returns_by_itself() const override { return false; }

    // The engine ignores a start until it has noticed the exit, so the request is repeated.
    pid_t start(const Environment& /*environment*/, Duration timeout) const override {
        ProcessSighting sighting;
        std::string refusal;
        const auto runs = [&] {
            try {
                ask_engine("POST", "/start", timeout);
            } catch (const InputError& error) {
                refusal = error.what();
            }
            sighting = find();
            return sighting.is_running();
        };
        if (!wait_for(runs, timeout, {}, 200ms)) {
            throw std::runtime_error(refusal.empty() ? sighting.reason : refusal);
        }
        return sighting.processes.front().pid;
    }

    // The engine knows the image's stop signal. Its own SIGKILL would come after the agent's.
    bool request_stop(Duration grace) const override {
        try {
            ask_engine("POST", fmt::format("/stop?t={}", grace / 1s + 2), grace);
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the caller sees whether it has ended
        }
        return true;
    }

private:
    // Throws InputError.
    Json ask_engine(const char* method, const std::string& route, Duration timeout) const {
        httplib::Client engine(std::string(engine_socket_in_agent), 80);
        engine.set_address_family(AF_UNIX);
        engine.set_read_timeout(timeout);
        httplib::Request request;
        request.method = method;
        request.path = fmt::format("/containers/{}{}", container_, route);
        request.set_header("Host", "docker");
        const httplib::Result answer = engine.send(request);
        if (!answer) {
            throw InputError("the engine does not answer: " + httplib::to_string(answer.error()));
        }
        Json body = answer->body.empty() ? Json::object() : parse_json(answer->body, "the engine's answer");
        if (answer->status >= 400) {
            throw InputError("the engine says: " + body.value("message", ""));
        }
        return body;
    }

    // The engine is asked only once the process that it last named has gone.
    Processes container_processes() const override {
        const std::scoped_lock lock(mutex_);
        if (!is_alive(main_)) {
            const Json state = ask_engine("GET", "/json", 10s).at("State");
            if (state.value("Pid", 0) <= 1) {
                throw InputError(fmt::format("container {} is {}", container_, state.value("Status", "")));
            }
            main_ = identify_process(state.at("Pid")).value_or(ProcessId());
        }
        return process_tree(main_);
    }

    std::string container_;
    mutable std::mutex mutex_;
    mutable ProcessId main_;
};

}  // namespace

std::unique_ptr<Runner> make_docker_runner(const Settings& attributes, const ServiceScripts& scripts) {
    return std::make_unique<DockerRunner>(attributes, scripts);
}

}  // namespace failover
