#include "subject_test.hpp"

#include <fstream>

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <tests/machine-failover/support/isolation.hpp>

namespace failover {
namespace {

// The rights cannot be had back, so in one process the later tests run as mapped root too.
int nodes_with(Rights rights) {
    enter_private_namespaces();
    if (rights == Rights::mapped_root && is_real_root()) {
        check_errno(enter_user_namespace(0) ? unshare(CLONE_NEWNS) : -1, "cannot give up real root");
    }
    return 1;
}

FaultParameters with_service(const std::string& type, FaultParameters params) {
    if (fault_type(type).service != ServiceUse::none) {
        params.emplace("service", "db");
    }
    return params;
}

}  // namespace

fs::path subject_program(std::string_view name) {
    return own_executable().parent_path() / name;
}

Processes agent_processes(std::string_view command) {
    Processes found = all_processes();
    std::erase_if(found, [&](const ProcessId& process) {
        std::string line;
        std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", process.pid)), line);
        return !line.ends_with(fmt::format("machine-failover{0}{1}{0}", '\0', command));
    });
    return found;
}

std::string name_of_rights(const testing::TestParamInfo<Rights>& info) {
    return info.param == Rights::callers ? "Caller" : "MappedRoot";
}

SubjectTest::SubjectTest() : bed(nodes_with(GetParam())) {}

void SubjectTest::start_service(const std::string& script, const std::string& attributes) {
    node.start_agent(fmt::format(R"(<property name="volume.dir" value="volume"/>
        <property name="volume.size" value="32m"/>
        <service name="db" dir="volume/db" unprivileged="true" {}><run>{}</run></service>)",
                                 attributes, script));
    fs::create_directory(dir);
    give_to_unprivileged(dir);
    node.agent().start_service("db");
}

void SubjectTest::start_subject(const std::string& manner, const std::string& attributes) {
    start_service(subject_script(manner), attributes);
    if (!answers()) {
        throw std::runtime_error("the subject did not start: " +
                                 tail_file(node.dir / "state/services/db.log", 9));
    }
}

std::string SubjectTest::subject_script(const std::string& manner) {
    return fmt::format("exec {} db {}", shell_quote(subject_program().string()), manner);
}

std::string SubjectTest::ask(const std::string& request, Duration timeout) {
    Descriptor client;
    node.in_network([&] { client = Descriptor(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)); });
    const sockaddr_un address{.sun_family = AF_UNIX, .sun_path = "\0db"};
    const auto* const generic = reinterpret_cast<const sockaddr*>(&address);
    // A bare family asks the kernel for a name, to which the answer can go.
    check_errno(bind(client.get(), generic, sizeof address.sun_family), "bind");
    pollfd watched{.fd = client.get(), .events = POLLIN};
    if (sendto(client.get(), request.data(), request.size(), MSG_DONTWAIT, generic, sizeof address) < 0 ||
        poll(&watched, 1, static_cast<int>(timeout.count())) <= 0) {
        return "no answer";
    }
    std::string answer(64, '\0');
    answer.resize(check_errno(recv(client.get(), answer.data(), answer.size(), 0), "recv"));
    return answer;
}

Duration SubjectTest::time_to(const std::string& request) {
    const Instant start = Clock::now();
    EXPECT_EQ(ask(request), "ok") << request;
    return since(start);
}

bool SubjectTest::answers() {
    return wait_for([&] { return ask("monotonic") != "no answer"; }, 20s);
}

Json SubjectTest::inject(const std::string& id, const std::string& type, FaultParameters params,
                         Duration lease) {
    const Proof proof = node.apply(id, type, with_service(type, std::move(params)), lease);
    EXPECT_TRUE(proof.proven) << type << proof;
    return proof.evidence;
}

Json SubjectTest::heal(const std::string& id) {
    const Proof proof = node.agent().heal(id);
    EXPECT_TRUE(proof.proven) << id << proof;
    return proof.evidence;
}

std::string SubjectTest::refusal(const std::string& type, FaultParameters params) {
    return node.refusal(type, with_service(type, std::move(params)));
}

std::string SubjectTest::obstacle(const std::string& type) {
    return node.agent().status().obstacle(type, "db");
}

ProcessId SubjectTest::process() {
    return identify_process(node.service("db").pid.value()).value();
}

}  // namespace failover
