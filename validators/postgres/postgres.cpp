#include <failover/core/offers.hpp>
#include <failover/postgres/postgres.hpp>
#include <failover/workload/workload.hpp>

namespace failover {
namespace {

// The primary stays down until its successor is in place, so that it comes back as a standby. If it is cut
// off first, the cut lasts as long, or its kernel would still deliver what it had been sent.
Offer failover_offer(const Context& context, bool cut_first) {
    const PlannedAction promote{.id = "promote",
                                .type = "Promote",
                                .service = "postgres",
                                .target = "role:freshest",
                                .after = "kill",
                                .until = "kill.end"};
    PlannedAction kill{.id = "kill",
                       .type = "KillProcess",
                       .service = "postgres",
                       .target = "role:leader",
                       .until = "promote"};
    if (!cut_first) {
        return {{.name = "kill the primary, and promote a standby", .actions = {kill, promote}}, 4, true};
    }
    const PlannedAction cut{
        .id = "cut", .type = "Partition", .service = "postgres", .target = "role:leader", .until = "promote"};
    kill.target = "same:cut";
    kill.after = "cut";
    kill.at = context.settings.duration("action.duration");
    kill.until = "cut.end";
    return {{.name = "isolate the primary, kill it, and promote a standby", .actions = {cut, kill, promote}},
            4,
            true};
}

Offers postgres_offers(const Context& context) {
    const Service& service = context.topology.service("postgres");
    Offers offers;
    // Where the old primary cannot rejoin as a standby, a plain start would leave two primaries. A manager
    // such
    // as Patroni needs no <rejoin>, and does the failover itself.
    if (service.nodes.size() > 1 && (service.rejoins || context.settings.flag("postgres.rejoins"))) {
        offers = {failover_offer(context, true), failover_offer(context, false)};
    }
    std::ranges::move(leader_and_follower_offers(service), std::back_inserter(offers));
    return offers;
}

}  // namespace

void register_postgres(Registry& registry) {
    const System postgres{
        .name = "postgres",
        .title = "Postgres",
        .help = "PostgreSQL 12 or later: a primary and its standbys. It expects a service called postgres.",
        .service = "postgres",
        .settings = {{"postgres.database", SettingType::text, "postgres",
                      "The database in which the validators keep their table, failover_keys."},
                     {"postgres.sslmode",
                      SettingType::choice,
                      "",
                      "libpq's sslmode. By default, verify-full with client.tls, and otherwise prefer.",
                      {"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}},
                     {"postgres.reads",
                      SettingType::choice,
                      "primary",
                      "Whether a client pinned to a standby reads from it.",
                      {"primary", "any"}},
                     {"postgres.rejoins", SettingType::boolean, "false",
                      "Says that on real hosts a replaced primary starts again as a standby. Only then does "
                      "the provider "
                      "offer Promote there."}},
        .promise = "durable",
        .client = make_postgres_client,
        .example = "postgres",
        .operations = {"delete", "cas", "txn", "open", "transfer", "balances"},
        .copies = Copies::all,
    };
    register_system(registry, postgres);
    registry.checkers.add(
        {"PostgresClusterChecker",
         "Healthy with one primary whose write reaches every standby, synchronously if it did at the start.",
         {},
         make_postgres_checker});
    registry.providers.add(provider_of(
        "PostgresActionProvider",
        "Fails over by Promote, and kills, pauses, isolates and restarts the primary or a standby.",
        postgres_offers));
    registry.actions.add(promote_action());
}

}  // namespace failover
