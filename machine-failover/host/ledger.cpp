#include <array>

#include <fmt/core.h>

#include <failover/base/database.hpp>
#include <failover/base/error.hpp>
#include <machine-failover/host/ledger.hpp>

namespace failover {

class LedgerDatabase : public Database {
    using Database::Database;
};

namespace {

constexpr int ledger_format = 1;

// `due` is in milliseconds after the boot named by `boot`, so that no change of the wall clock moves it.
constexpr const char* ledger_schema = R"(
    BEGIN;
    CREATE TABLE faults (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        state TEXT NOT NULL,
        type TEXT NOT NULL DEFAULT '',
        params TEXT NOT NULL DEFAULT '{}',
        record TEXT NOT NULL DEFAULT '{}',
        network INTEGER NOT NULL DEFAULT 0,
        boot TEXT NOT NULL DEFAULT '',
        due INTEGER NOT NULL DEFAULT 0,
        applied TEXT NOT NULL DEFAULT '{"proven":false,"evidence":{}}',
        healed TEXT NOT NULL DEFAULT '{"proven":false,"evidence":{}}');
    CREATE INDEX in_force ON faults (number) WHERE state != 'ended';
    CREATE TABLE helpers (fault TEXT NOT NULL, boot TEXT NOT NULL, process TEXT NOT NULL);
    CREATE TABLE holds (
        service TEXT, kind TEXT, fault TEXT, boot TEXT NOT NULL, processes TEXT NOT NULL,
        PRIMARY KEY (service, kind, fault));
    CREATE TABLE claim (
        one INTEGER PRIMARY KEY, token TEXT NOT NULL, owner TEXT NOT NULL, boot TEXT NOT NULL,
        due INTEGER NOT NULL);
    CREATE TRIGGER release_all AFTER UPDATE OF state ON faults WHEN new.state = 'ended' BEGIN
        DELETE FROM helpers WHERE fault = new.id;
        DELETE FROM holds WHERE fault = new.id;
    END;
    CREATE TRIGGER forget_oldest AFTER INSERT ON faults BEGIN
        DELETE FROM faults WHERE number <= new.number - 10000 AND state = 'ended';
    END;
    PRAGMA user_version = 1;
    COMMIT)";

// Agents that do not know these columns can still use the ledger, so they belong to the same format.
// `lease_end` keeps the value of `due` once healing has begun.
void add_later_columns(Database& database) {
    const auto lacks_them = [&] {
        return database.query("SELECT 1 FROM pragma_table_info('faults') WHERE name = 'site'").empty();
    };
    if (lacks_them()) {
        database.transaction(true, [&] {
            if (lacks_them()) {
                database.run_script(
                    "ALTER TABLE faults ADD site TEXT NOT NULL DEFAULT '{}';"
                    "ALTER TABLE faults ADD lease_end INTEGER NOT NULL DEFAULT 0");
            }
        });
    }
}

constexpr std::array<std::string_view, 4> fault_state_names{"applying", "active", "healing", "ended"};

std::int64_t due_after(Duration wait) {
    return (uptime() + wait).count();
}

Json stored_json(const Json& column) {
    return Json::parse(column.get_ref<const std::string&>());
}

const char* hold_name(HoldKind kind) {
    return kind == HoldKind::down ? "down" : "paused";
}

}  // namespace

std::string_view to_string(FaultState state) {
    return fault_state_names.at(static_cast<std::size_t>(state));
}

Ledger::Ledger(const fs::path& file) {
    int format = 0;
    try {
        database_ = std::make_unique<LedgerDatabase>(file);
        format = database_->query("PRAGMA user_version")[0][0];
        if (format == 0) {
            database_->run_script(ledger_schema);
        }
        if (format <= ledger_format) {
            add_later_columns(*database_);
        }
    } catch (const std::runtime_error& error) {
        throw InputError(fmt::format("cannot use the ledger {}", error.what()));
    }
    if (format > ledger_format) {
        throw InputError(fmt::format("the ledger {} has format {}, and this agent reads only format {}",
                                     file.string(), format, ledger_format));
    }
}

Ledger::~Ledger() = default;

void Ledger::add(const LedgerEntry& entry, Duration lease, bool durable) {
    const std::string sql =
        "INSERT INTO faults (id, state, type, params, record, network, boot, due, site) "
        "VALUES (?, 'applying', ?, ?, ?, ?, ?, ?, ?)";
    const Json values{entry.id,      entry.type, to_text(entry.params), to_text(entry.record),
                      entry.network, boot_,      due_after(lease),      to_text(entry.site)};
    durable ? database_->query_durably(sql, values) : database_->query(sql, values);
}

void Ledger::save_record(const std::string& id, const Json& record, bool durable) {
    const std::string sql = "UPDATE faults SET record = ?2 WHERE id = ?1";
    const Json values = Json::array({id, to_text(record)});
    durable ? database_->query_durably(sql, values) : database_->query(sql, values);
}

void Ledger::save_site(const std::string& id, const Json& site) {
    database_->query("UPDATE faults SET site = ?2 WHERE id = ?1 AND state != 'ended'",
                     Json::array({id, to_text(site)}));
}

void Ledger::mark_active(const std::string& id, const Proof& applied, Duration lease) {
    database_->query("UPDATE faults SET state = 'active', applied = ?2, due = ?3 WHERE id = ?1",
                     {id, to_text(proof_to_json(applied)), due_after(lease)});
}

bool Ledger::renew(const std::string& id, Duration lease) {
    const Json renewed = database_->query(
        "UPDATE faults SET due = ?4 WHERE id = ?1 AND boot = ?2 "
        "AND (state = 'applying' OR (state = 'active' AND due > ?3)) RETURNING id",
        {id, boot_, due_after(0ms), due_after(lease)});
    return !renewed.empty();
}

void Ledger::mark_healing(const std::string& id, const Proof& so_far, Duration retry) {
    database_->query(
        "UPDATE faults SET state = 'healing', healed = ?2, boot = ?3, due = ?4, "
        "lease_end = iif(state = 'healing', lease_end, due) WHERE id = ?1",
        {id, to_text(proof_to_json(so_far)), boot_, due_after(retry)});
}

void Ledger::mark_ended(const std::string& id, const Proof& healed) {
    database_->query(
        "INSERT INTO faults (id, state, healed) VALUES (?1, 'ended', ?2) "
        "ON CONFLICT (id) DO UPDATE SET state = 'ended', healed = ?2, record = '{}', site = '{}'",
        Json::array({id, to_text(proof_to_json(healed))}));
}

std::vector<LedgerEntry> Ledger::entries_where(const std::string& condition, const Json& values) {
    std::vector<LedgerEntry> entries;
    const std::string sql =
        "SELECT id, type, params, record, network, state, boot, due, applied, healed, site, "
        "iif(state = 'healing', lease_end, due) FROM faults WHERE ";
    for (const Json& row : database_->query(sql + condition, values)) {
        const auto* const state = std::ranges::find(fault_state_names, row[5].get<std::string>());
        const Duration left = Duration(row[7].get<std::int64_t>()) - uptime();
        entries.push_back({.id = row[0],
                           .type = row[1],
                           .params = stored_json(row[2]),
                           .record = stored_json(row[3]),
                           .network = row[4],
                           .state = static_cast<FaultState>(state - fault_state_names.begin()),
                           .lease_left = row[6] == boot_ ? std::max(left, 0ms) : 0ms,
                           .applied = proof_from_json(stored_json(row[8])),
                           .healed = proof_from_json(stored_json(row[9])),
                           .site = stored_json(row[10]),
                           .overdue = std::max(uptime() - Duration(row[11].get<std::int64_t>()), 0ms)});
    }
    return entries;
}

std::optional<LedgerEntry> Ledger::find(const std::string& id) {
    auto entries = entries_where("id = ?", Json::array({id}));
    return entries.empty() ? std::nullopt : std::optional(std::move(entries.front()));
}

std::vector<LedgerEntry> Ledger::in_force() {
    return entries_where("state != 'ended' ORDER BY number", Json::array());
}

bool Ledger::add_helper(const std::string& id, const ProcessId& helper) {
    const Json added = database_->query(
        "INSERT INTO helpers SELECT id, ?2, ?3 FROM faults WHERE id = ?1 AND state = 'applying' RETURNING "
        "fault",
        {id, boot_, to_text(helper)});
    return !added.empty();
}

Processes Ledger::helpers(const std::string& id) {
    Processes processes;
    for (const Json& row : database_->query("SELECT process FROM helpers WHERE fault = ? AND boot = ?",
                                            Json::array({id, boot_}))) {
        processes.push_back(stored_json(row[0]));
    }
    return processes;
}

void Ledger::set_hold(const std::string& service, HoldKind kind, const Hold& hold) {
    database_->query("INSERT OR REPLACE INTO holds VALUES (?, ?, ?, ?, ?)",
                     {service, hold_name(kind), hold.fault, boot_, to_text(hold.processes)});
}

void Ledger::drop_hold(const std::string& service, HoldKind kind, const std::string& fault) {
    database_->query("DELETE FROM holds WHERE service = ? AND kind = ? AND fault = ?",
                     {service, hold_name(kind), fault});
}

std::vector<Hold> Ledger::holds(const std::string& service, HoldKind kind) {
    std::vector<Hold> holds;
    for (const Json& row :
         database_->query("SELECT fault, processes FROM holds WHERE service = ? AND kind = ? AND boot = ?",
                          {service, hold_name(kind), boot_})) {
        holds.push_back({row[0], stored_json(row[1])});
    }
    return holds;
}

bool Ledger::take_claim(const Claim& claim, Duration lease) {
    const Json taken = database_->query(
        "INSERT INTO claim VALUES (1, ?1, ?2, ?3, ?5) "
        "ON CONFLICT (one) DO UPDATE SET token = ?1, owner = ?2, boot = ?3, due = ?5 "
        "WHERE token = ?1 OR boot != ?3 OR due <= ?4 RETURNING one",
        {claim.token, claim.owner, boot_, due_after(0ms), due_after(lease)});
    return !taken.empty();
}

void Ledger::release_claim(const std::string& token) {
    database_->query("DELETE FROM claim WHERE token = ?", Json::array({token}));
}

std::optional<Claim> Ledger::claim() {
    const Json rows = database_->query("SELECT token, owner FROM claim WHERE boot = ? AND due > ?",
                                       Json::array({boot_, due_after(0ms)}));
    return rows.empty() ? std::nullopt : std::optional(Claim{rows[0][0], rows[0][1]});
}

}  // namespace failover
