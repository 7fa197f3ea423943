// The actions that TableAdmin.java performs.
#include <fmt/core.h>

#include <failover/hbase/admin.hpp>
#include <failover/hbase/hbase.hpp>

namespace failover {
namespace {

struct TableOperation {
    std::string type;
    std::string operation;
    std::string doing;  // "{}" stands for the target
    std::string help;
    std::string undo;  // the operation that heals it, if it leaves something that would pile up
    Declarations params;
};

Declarations value_among(Strings choices) {
    return {{"value", SettingType::choice, "", "By default, the one after the table's present one.",
             std::move(choices)}};
}

std::vector<TableOperation> all_table_operations() {
    return {
        {"MoveRegion", "move", "moving a region to or from {}",
         "Moves a region of the test's table to the target, or away if the target has them all."},
        {"UnbalanceRegions", "unbalance", "moving every region to {}",
         "Moves every region of the test's table to the target."},
        {"BalanceRegions", "balance", "balancing the regions",
         "Deals the regions of the test's table out evenly, and leaves other tables alone."},
        {"FlushTable", "flush", "flushing the table", "Flushes the test's table."},
        {"CompactTable", "compact", "compacting the table", "Runs a major compaction of the test's table."},
        {"SplitRegion", "split", "splitting a region",
         "Splits the widest region of the test's table, after a merge if none is wide enough."},
        {"MergeRegions", "merge", "merging two regions",
         "Merges two neighbouring regions of the test's table, after a split if there is only one."},
        {"SnapshotTable", "snapshot", "taking a snapshot",
         "Takes a snapshot of the test's table. Healing deletes it.", "drop-snapshot"},
        {"AddColumnFamily", "add-family", "adding a column family",
         "Adds a column family to the test's table. Healing deletes it.", "drop-family"},
        {"ChangeEncoding", "encoding", "changing the block encoding",
         "Changes the data block encoding of the test's table.", "",
         value_among({"NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"})},
        {"ChangeCompression", "compression", "changing the compression",
         "Changes the compression of the test's table.", "", value_among({"NONE", "GZ"})},
        {"ChangeBloomFilter", "bloom", "changing the bloom filter",
         "Changes the bloom filter of the test's table.", "", value_among({"NONE", "ROW", "ROWCOL"})},
        {"ChangeVersions", "versions", "changing the number of versions",
         "Changes how many versions of a cell the test's table keeps.", "",
         value_among({"1", "2", "3", "4", "5"})},
    };
}

class TableAction final : public Action {
public:
    TableAction(TableOperation operation, std::shared_ptr<TableAdmin> admin, ActionCall call)
        : operation_(std::move(operation)), admin_(std::move(admin)), call_(std::move(call)) {}

    std::string doing(const std::string& whom) const override {
        return fmt::format(fmt::runtime(operation_.doing), whom);
    }

    Proof inject(const std::stop_token& stop) override {
        const Node& node = call_.context.topology.node(call_.nodes.front());
        Json request{{"operation", operation_.operation}, {"hosts", Strings{node.name, node.address}}};
        if (!operation_.params.empty()) {
            request["choices"] = call_.params.given("value") ? Strings{call_.params.text("value")}
                                                             : operation_.params[0].choices;
        }
        return admin_->run(call_.context, std::move(request), call_.timeout, stop);
    }

    Proof heal() override {
        return operation_.undo.empty()
                   ? Proof{.proven = true}
                   : admin_->run(call_.context, {{"operation", operation_.undo}}, call_.timeout, {});
    }

private:
    TableOperation operation_;
    std::shared_ptr<TableAdmin> admin_;
    ActionCall call_;
};

}  // namespace

std::vector<ActionType> table_operations(const std::shared_ptr<TableAdmin>& admin) {
    const auto obstacle = [admin](const Context& context, const auto&...) -> std::string {
        if (context.settings.text("system") != "hbase") {
            return "it needs system=hbase";
        }
        return context.cluster == nullptr ? "" : admin->obstacle(context);
    };
    std::vector<ActionType> types;
    for (const TableOperation& operation : all_table_operations()) {
        types.push_back({.name = operation.type,
                         .help = "HBase: " + operation.help,
                         .kind = ActionClass::operation,
                         .lasts = false,
                         .needs_service = false,
                         .default_target = "role:regionserver",
                         .params = operation.params,
                         .obstacle = obstacle,
                         .make = [operation, admin](const ActionCall& call) {
                             return std::make_unique<TableAction>(operation, admin, call);
                         }});
    }
    return types;
}

}  // namespace failover
