// The loop. It writes the journal, and otherwise tells what happens only through events. Belongs to one
// thread, apart from wind_up() and abort().
#pragma once

#include <failover/campaign/exit_watch.hpp>
#include <failover/campaign/hours.hpp>
#include <failover/campaign/planner.hpp>
#include <failover/campaign/round.hpp>

namespace failover {

class Campaign {
public:
    // Makes every component, without touching the cluster. Throws InputError.
    // `context` must outlive this object.
    explicit Campaign(const Context& context);

    // Throws InputError if an action that was asked for cannot run.
    void check_plans();
    // Plans, and says what each task would do to whom.
    void dry_run();
    // Throws InputError before any fault, and any other exception if the harness breaks.
    void run();

    // Heals now, judges the task in hand, and ends.
    void wind_up() { wind_up_.request_stop(); }
    // Heals now and ends.
    void abort();

private:
    void begin(const Task& task, Journal& journal);
    bool await_start(HealthGate& health);
    bool await_tools();
    bool faults_allowed() const;
    void pause();
    bool await_hours(HealthGate& health);
    bool check_after(Duration rest, HealthGate& health);
    bool await_next_round(HealthGate& health);
    void check_after_last(const RoundResult& round, HealthGate& health);
    RoundResult run_within_hours(CampaignParts parts, const Task& task);
    void run_rounds(const CampaignParts& parts);
    void keep_watch(Instant began, const std::stop_token& done);
    void report(Finding finding, const std::vector<Reach>& dead = {});

    const Context& context_;
    ChosenComponents chosen_;
    Strings role_names_;
    std::vector<std::unique_ptr<ExternalTool>> tools_;
    std::optional<Finding> standing_;  // why no task of this run can pass
    std::optional<Hours> hours_;
    std::optional<Planner> planner_;
    LastingDamage damage_;
    ExitWatch exits_{context_};
    std::int64_t round_ = 0;
    std::atomic<std::int64_t> latest_task_ = 0;  // its timestamp
    std::stop_source wind_up_;
    std::stop_source abort_;
};

}  // namespace failover
