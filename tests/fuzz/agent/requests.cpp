#include <failover/base/error.hpp>
#include <machine-failover/agent/request_body.hpp>
#include <machine-failover/agent/routes.hpp>
#include <machine-failover/host/fault.hpp>
#include <tests/fuzz/trial.hpp>

namespace failover::fuzz {
namespace {

// It has no services and no faults, so no request can do anything outside its folder.
const Host& harmless_host() {
    static const TempDir folder;
    static const Families none;
    static const Host host = [] {
        write_file(folder / "agent.xml",
                   R"(<configuration><property name="state.dir" value="state"/></configuration>)");
        return Host(folder / "agent.xml", none);
    }();
    return host;
}

std::optional<double> amount_of(const Settings& params, const Setting& setting) {
    switch (setting.type) {
        case SettingType::integer:
            return static_cast<double>(params.integer(setting.name));
        case SettingType::number:
            return params.number(setting.name);
        case SettingType::duration:
            return static_cast<double>(params.duration(setting.name).count());
        case SettingType::bytes:
            return static_cast<double>(params.bytes(setting.name));
        default:
            return std::nullopt;
    }
}

// The first line is "METHOD PATH", and the rest is the body.
bool try_agent_request(std::string_view input) {
    Strings words = split(take_first_line(input), ' ');
    words.resize(2);
    const Host& host = harmless_host();
    const AgentReply reply = handle_request(host, {words[0], words[1], std::string(input), "fuzzer"});
    const std::optional<Claim> claim = host.ledger().claim();
    if (claim) {
        host.ledger().release_claim(claim->token);
    }
    require(reply.status < 500, "a bad request is not the agent's failure");
    require(parse_json(to_text(reply.body), "it").is_object(), "a reply is a JSON object");
    require(reply.body.contains("error") == (reply.status != 200),
            "a refusal, and only that, gives its cause");
    require(host.ledger().in_force().empty() && (reply.status == 200 || !claim), "a refusal leaves nothing");
    return reply.status == 200;
}

bool try_fault_request(std::string_view input) {
    const FaultType* type = nullptr;
    Duration lease{};
    Settings params;
    try {
        const RequestBody body(input, {"type", "lease_ms", "params"});
        lease = body.lease(10min);
        type = &fault_type(body.text("type"));
        params = check_parameters(*type, body.params());
    } catch (const InputError&) {
        return false;
    }
    require(lease > 0ms && lease <= 10min, "a lease is within its limits");
    for (const Setting& setting : type->parameters) {
        require(!contains(params.text(setting.name), '\0'), "a parameter can be passed as a C string");
        if (const auto amount = params.given(setting.name) ? amount_of(params, setting) : std::nullopt) {
            require(*amount >= setting.min && *amount <= setting.max, "a parameter is within its limits");
        }
    }
    return true;
}

}  // namespace

const std::map<std::string, Trial>& trials() {
    static const std::map<std::string, Trial> all{
        {"agent/faults", try_fault_request},
        {"agent/requests", try_agent_request},
    };
    return all;
}

}  // namespace failover::fuzz
