// Takes a workload through a task in one thread, with no clock to wait for.
#pragma once

#include <failover/workload/answering_workload.hpp>
#include <failover/workload/recorder.hpp>

#include "store.hpp"

namespace failover::workload {

class DrivenWorkload : public StoreTest {
protected:
    using Server = std::function<Reply(const Request&)>;

    // `keys` are "key=value", and one of them names the workload, unless `type` is given.
    void begin(const Strings& keys, Server server, const std::optional<WorkloadType>& type = {}) {
        registry = {};
        configure(keys);
        const Options options = Options::from(*context, registry.systems.at("memory"));
        driven = (type ? *type : registry.workloads.at(context->settings.text("workload")))
                     .make(*context, options, "task/");
        recorder.emplace(*driven, nullptr);
        client_.server = std::move(server);
        run_plan(&Workload::plan_set_up);
    }

    void take_turns(int count) {
        for (int turn = 0; turn < count; ++turn) {
            for (const Role role : {Role::writer, Role::reader}) {
                if (std::optional<Call> call = recorder->begin(role, 0, "n1")) {
                    recorder->end(*call, perform(client_, *call));
                }
            }
        }
    }

    Judgement conclude() {
        run_plan(&Workload::plan_conclusion);
        recorder->settle(read_back_all(client_, driven->unsettled_keys(), 0s, {}), 0);
        return driven->judge({});
    }

    static std::string story_of(const Judgement& judgement) {
        return join(judgement.worst()->witness["lines"], "\n");
    }

    std::unique_ptr<Workload> driven;
    std::optional<Recorder> recorder;

private:
    struct ServedClient final : Client {
        Reply invoke(const Request& request) override { return server(request); }

        Server server;
    };

    void run_plan(std::optional<Call> (Workload::*plan)()) {
        while (const std::optional<Call> planned = (*driven.*plan)()) {
            for (Call call; !call.ok(); recorder->end(call, perform(client_, call))) {
                recorder->begin(call = *planned, 0, "");
            }
        }
    }

    ServedClient client_;
};

}  // namespace failover::workload
