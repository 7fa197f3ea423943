#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/history/entries.hpp>
#include <failover/history/reader.hpp>

namespace failover::history {
namespace {

Model model_of(Function function, Model for_read) {
    switch (function) {
        case Function::read:
            return for_read == Model::monotonic ? Model::linearizable_register : for_read;
        case Function::add:
            return Model::set;
        case Function::next:
            return Model::monotonic;
        default:
            return Model::linearizable_register;
    }
}

// Packs entries into a History.
class Assembler {
public:
    explicit Assembler(History& history) : history_(history) {}

    void add(const Entry& entry) {
        open_.resize(history_.names.size());
        if (entry.completion) {
            complete(entry, *open_[entry.process]);
        } else {
            invoke(entry);
        }
    }

private:
    Function function_of(const Entry& entry) const {
        const std::string_view name = required_word(entry.function, "f");
        const auto function = enum_named<Function>(function_names, name);
        if (!function) {
            throw InputError(unknown_name("\"f\"", foreign_word(name),
                                          Strings(function_names.begin(), function_names.end())));
        }
        if (const Model model = model_of(*function, history_.model); model != history_.model) {
            throw InputError(fmt::format("'{}' belongs to the model {}, not to {}", name,
                                         model_names.at(static_cast<std::size_t>(model)),
                                         model_names.at(static_cast<std::size_t>(history_.model))));
        }
        return *function;
    }

    void invoke(const Entry& entry) {
        Operation operation{.began = entry.time.value_or(Operation::no_time),
                            .invoked = entry.position,
                            .process = entry.process,
                            .key = symbol_of(history_.names, entry.key),
                            .function = function_of(entry)};
        read_argument(entry, operation);
        read_node(entry, operation);
        open_[entry.process] = &history_.operations.emplace_back(operation);
    }

    void read_argument(const Entry& entry, Operation& operation) {
        const std::optional<Node>& value = entry.value;
        if (operation.function == Function::cas) {
            if (!value || !value->is_array() || value->get_array().size() != 2) {
                throw InputError("the \"value\" of a cas is not [old, new]");
            }
            operation.expected = symbol_of(history_.values, value->at(0).value_unsafe());
            operation.value = symbol_of(history_.values, value->at(1).value_unsafe());
        } else if (operation.function == Function::append && (!value || !value->is_string())) {
            throw InputError("the \"value\" of an append is not a string");
        } else if (operation.function == Function::add && !value) {
            throw InputError("an add has no \"value\"");
        } else if (takes_one_value(operation.function)) {
            operation.value = symbol_of(history_.values, value);
        }
    }

    static bool takes_one_value(Function function) {
        return function == Function::write || function == Function::append || function == Function::add;
    }

    void complete(const Entry& entry, Operation& operation) {
        entry.require_same(function_of(entry) == operation.function, "f");
        entry.require_same(!entry.key || symbol_of(history_.names, entry.key) == operation.key, "key");
        operation.completion = *entry.completion;
        operation.completed = entry.position;
        operation.ended = entry.time.value_or(Operation::no_time);
        read_node(entry, operation);
        if (operation.ok() && takes_one_value(operation.function)) {
            entry.require_same(!entry.value || symbol_of(history_.values, entry.value) == operation.value,
                               "value");
        } else if (operation.ok()) {
            read_result(entry.value, operation);
        }
    }

    void read_result(const std::optional<Node>& value, Operation& operation) {
        if (history_.model == Model::set) {
            if (!value || !value->is_array()) {
                throw InputError("the \"value\" of a set's read is not an array");
            }
            operation.value = static_cast<Symbol>(history_.lists.size());
            std::vector<Symbol>& list = history_.lists.emplace_back();
            const simdjson::dom::array elements = value->get_array().value_unsafe();
            for (const Node element : elements) {
                list.push_back(symbol_of(history_.values, element));
            }
        } else if (operation.function == Function::next && (!value || !value->is_number())) {
            throw InputError("the \"value\" of a next is not a number");
        } else if (operation.function == Function::read || operation.function == Function::next) {
            operation.value = symbol_of(history_.values, value);
        }
    }

    void read_node(const Entry& entry, Operation& operation) {
        if (entry.node && entry.node->is_string()) {
            operation.node = symbol_of(history_.names, entry.node);
        }
    }

    History& history_;
    std::vector<Operation*> open_;  // by process
};

}  // namespace

SavedHistory read_history(const fs::path& path, Model model) {
    return read_history(path, model, {});
}

SavedHistory read_history(const fs::path& path, Model model, const ReadOptions& options) {
    SavedHistory saved{.history{model}};
    Assembler assembler(saved.history);
    FileNotes notes =
        read_entries(path, options, saved.history.names, [&](const Entry& entry) { assembler.add(entry); });
    saved.history.faults = std::move(notes.faults);
    saved.warnings = std::move(notes.warnings);
    return saved;
}

}  // namespace failover::history
