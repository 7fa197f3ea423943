#include <failover/workload/recorder.hpp>

namespace failover::workload {
namespace {

history::Completion completion_of(Outcome outcome) {
    if (outcome == Outcome::ok) {
        return history::Completion::ok;
    }
    return outcome == Outcome::fail ? history::Completion::fail : history::Completion::info;
}

Json number_in(const std::string& text) {
    if (const auto number = parse_number<std::int64_t>(text)) {
        return *number;
    }
    const auto large = parse_number<std::uint64_t>(text);
    return large ? Json(*large) : Json();
}

}  // namespace

history::Faults Recorder::faults_of(const std::vector<FaultPeriod>& periods) const {
    history::Faults faults;
    for (const FaultPeriod& period : periods) {
        faults.push_back(
            {period.description, {time_of(period.began), time_of(period.ended.value_or(Clock::now()))}});
    }
    return faults;
}

std::optional<Call> Recorder::begin(Role role, std::int64_t process, const std::string& node) {
    std::optional<Call> call = scheme_.plan(role);
    if (call) {
        call->process = process;
        call->node = node;
        record_invocation(*call);
        scheme_.began(*call);
    }
    return call;
}

void Recorder::end(Call& call, const Reply& reply) {
    call.completion = completion_of(reply.outcome);
    call.error = reply.error;
    if (!reply.node.empty()) {
        call.node = reply.node;
    }
    if (call.ok() && call.function == Function::read) {
        call.value = scheme_.value_read(reply.value);
    } else if (call.ok() && call.function == Function::next) {
        call.value = number_in(reply.value.value_or(""));
        if (call.value.is_null()) {
            call.completion = history::Completion::info;
            call.error = "the reply is not a number";
        }
    }
    record_completion(call);
    scheme_.ended(call);
}

// The batch was read after every other call had ended, so its reads can be recorded one after another.
void Recorder::settle(const FinalRead& final_read, std::int64_t process) {
    for (const auto& [key, value] : final_read.values) {
        Call call{.process = process,
                  .completion = history::Completion::ok,
                  .key = key,
                  .value = scheme_.value_read(value),
                  .final = true};
        record_invocation(call);
        record_completion(call);
        scheme_.settle(call);
    }
}

void Recorder::record_invocation(Call& call) {
    call.invoked = ++position_;
    call.began = now();
    if (writer_ != nullptr) {
        Json line = invocation_line(call);
        if (position_ == 1) {
            line["epoch_ms"] = epoch_ms(origin_);
        }
        writer_->add(std::move(line));
    }
}

void Recorder::record_completion(Call& call) {
    call.completed = ++position_;
    call.ended = now();
    if (writer_ != nullptr) {
        writer_->add(completion_line(call));
    }
}

}  // namespace failover::workload
