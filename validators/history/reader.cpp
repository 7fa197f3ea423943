#include <cmath>

#include <fmt/format.h>
#include <simdjson.h>

#include <failover/base/error.hpp>
#include <failover/history/lines.hpp>
#include <failover/history/reader.hpp>

namespace failover::history {
namespace {

using Node = simdjson::dom::element;

// A field that is null counts as absent.
struct Fields {
    std::optional<Node> process, type, function, key, value, time, node, format, faults;

    explicit Fields(simdjson::dom::object object) {
        for (const auto& [name, content] : object) {
            if (content.is_null()) {
                continue;
            }
            if (name == "process") {
                process = content;
            } else if (name == "type") {
                type = content;
            } else if (name == "f") {
                function = content;
            } else if (name == "key") {
                key = content;
            } else if (name == "value") {
                value = content;
            } else if (name == "time") {
                time = content;
            } else if (name == "node") {
                node = content;
            } else if (name == "format") {
                format = content;
            } else if (name == "faults") {
                faults = content;
            }
        }
    }
};

std::string_view required_word(const std::optional<Node>& field, std::string_view name) {
    if (!field || !field->is_string()) {
        throw InputError(fmt::format("\"{}\" is {}", name, field ? "not a string" : "missing"));
    }
    return field->get_string().value_unsafe();
}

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

std::string foreign_word(std::string_view word) {
    return printable(word.substr(0, 40));
}

// Pairs invocations with completions.
class Assembler {
public:
    explicit Assembler(Model model) : saved_{.history{model}} {}

    void add(simdjson::dom::object object, Position line) {
        const Fields fields(object);
        read_extras(fields);
        if (!fields.process) {
            throw InputError("\"process\" is missing");
        }
        if (fields.process->is_string()) {
            const std::string_view name = fields.process->get_string().value_unsafe();
            if (name == "nemesis" || name == ":nemesis") {
                return;
            }
        } else if (!fields.process->is_number()) {
            throw InputError("\"process\" is neither a number nor a string");
        }
        const Symbol process = symbol(history_.names, fields.process);
        open_.resize(history_.names.size());
        const std::string_view type = required_word(fields.type, "type");
        if (type == "invoke") {
            invoke(fields, process, line);
        } else if (const auto completion = enum_named<Completion>(completion_names, type)) {
            complete(fields, process, *completion, line);
        } else {
            throw InputError(
                fmt::format("\"type\" is '{}', not invoke, ok, fail or info", foreign_word(type)));
        }
    }

    void warn(std::string warning) { saved_.warnings.push_back(std::move(warning)); }
    SavedHistory take() { return std::move(saved_); }

private:
    Symbol symbol(Symbols& symbols, const std::optional<Node>& node) {
        if (!node || node->is_null()) {
            return null_symbol;
        }
        if (node->is_string()) {
            scratch_.assign(1, string_mark);
            return symbols.from_spelling(scratch_.append(node->get_string().value_unsafe()));
        }
        if (const auto whole = whole_number(*node)) {
            const fmt::format_int digits(*whole);
            return symbols.from_spelling({digits.data(), digits.size()});
        }
        return symbols.from_json(parse_json(simdjson::minify(*node), "the value"));
    }

    // 3.0 and 3 are the same value. Left as calls, simdjson's accessors here take a tenth of all the time.
    [[gnu::flatten]] static std::optional<std::int64_t> whole_number(Node node) {
        if (node.type() == simdjson::dom::element_type::INT64) {
            return node.get_int64().value_unsafe();
        }
        if (node.type() == simdjson::dom::element_type::DOUBLE) {
            const double number = node.get_double().value_unsafe();
            if (std::trunc(number) == number && std::abs(number) < 0x1p63) {
                return static_cast<std::int64_t>(number);
            }
        }
        return std::nullopt;
    }

    Function function_of(const Fields& fields) const {
        const std::string_view name = required_word(fields.function, "f");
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

    Time time_of(const Fields& fields, Position line) {
        if (!fields.time) {
            return Operation::no_time;
        }
        const auto nanoseconds = whole_number(*fields.time);
        if (!nanoseconds) {
            throw InputError("\"time\" is not a whole number of nanoseconds");
        }
        const Time time(*nanoseconds);
        if (time < latest_ && !std::exchange(warned_of_order_, true)) {
            warn(
                fmt::format("\"time\" goes back at line {}; the order of the lines is what is judged", line));
        }
        latest_ = time;
        return time;
    }

    void invoke(const Fields& fields, Symbol process, Position line) {
        if (open_[process] != nullptr) {
            throw InputError(
                fmt::format("the process invokes again before its operation of line {} completes",
                            open_[process]->invoked));
        }
        Operation operation{.began = time_of(fields, line),
                            .invoked = line,
                            .process = process,
                            .key = symbol(history_.names, fields.key),
                            .function = function_of(fields)};
        read_argument(fields, operation);
        read_node(fields, operation);
        open_[process] = &history_.operations.emplace_back(operation);
    }

    void read_argument(const Fields& fields, Operation& operation) {
        const std::optional<Node>& value = fields.value;
        if (operation.function == Function::cas) {
            if (!value || !value->is_array() || value->get_array().size() != 2) {
                throw InputError("the \"value\" of a cas is not [old, new]");
            }
            operation.expected = symbol(history_.values, value->at(0).value_unsafe());
            operation.value = symbol(history_.values, value->at(1).value_unsafe());
        } else if (operation.function == Function::append && (!value || !value->is_string())) {
            throw InputError("the \"value\" of an append is not a string");
        } else if (operation.function == Function::add && !value) {
            throw InputError("an add has no \"value\"");
        } else if (takes_one_value(operation.function)) {
            operation.value = symbol(history_.values, value);
        }
    }

    static bool takes_one_value(Function function) {
        return function == Function::write || function == Function::append || function == Function::add;
    }

    void complete(const Fields& fields, Symbol process, Completion completion, Position line) {
        Operation* const operation = std::exchange(open_[process], nullptr);
        if (operation == nullptr) {
            throw InputError("it completes an operation that its process has not invoked");
        }
        const auto require_same = [&](bool same, std::string_view field) {
            if (!same) {
                throw InputError(fmt::format("\"{}\" differs from that of the invocation on line {}", field,
                                             operation->invoked));
            }
        };
        require_same(function_of(fields) == operation->function, "f");
        require_same(!fields.key || symbol(history_.names, fields.key) == operation->key, "key");
        operation->completion = completion;
        operation->completed = line;
        operation->ended = time_of(fields, line);
        read_node(fields, *operation);
        if (operation->ok() && takes_one_value(operation->function)) {
            require_same(!fields.value || symbol(history_.values, fields.value) == operation->value, "value");
        } else if (operation->ok()) {
            read_result(fields.value, *operation);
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
                list.push_back(symbol(history_.values, element));
            }
        } else if (operation.function == Function::next && (!value || !value->is_number())) {
            throw InputError("the \"value\" of a next is not a number");
        } else if (operation.function == Function::read || operation.function == Function::next) {
            operation.value = symbol(history_.values, value);
        }
    }

    void read_node(const Fields& fields, Operation& operation) {
        if (fields.node && fields.node->is_string()) {
            operation.node = symbol(history_.names, fields.node);
        }
    }

    // Another tool may use these names for something else, so what has another shape is ignored.
    void read_extras(const Fields& fields) {
        if (const auto format = fields.format ? whole_number(*fields.format) : std::nullopt;
            format > format_version) {
            throw InputError(fmt::format("the history has format {}, and this version reads up to format {}",
                                         *format, format_version));
        }
        if (!fields.faults || !fields.faults->is_array()) {
            return;
        }
        const simdjson::dom::array faults = fields.faults->get_array().value_unsafe();
        for (const Node fault : faults) {
            std::string_view description;
            std::int64_t from = 0;
            std::int64_t to = 0;
            if (!fault["description"].get(description) && !fault["from"].get(from) && !fault["to"].get(to)) {
                history_.faults.push_back({std::string(description), {Time(from), Time(to)}});
            }
        }
    }

    SavedHistory saved_;
    History& history_ = saved_.history;
    std::vector<Operation*> open_;  // by process
    std::string scratch_;
    Time latest_ = Time::min();
    bool warned_of_order_ = false;
};

bool holds_rounded_integer(const Json& value) {
    if (value.is_structured()) {
        return std::any_of(value.begin(), value.end(), holds_rounded_integer);
    }
    return value.is_number_float() && std::abs(value.get<double>()) >= 0x1p63;
}

// simdjson refuses a whole line for one integer past 64 bits, even in a field that is ignored. Returns the
// line without those fields, or nothing if such an integer matters.
std::optional<std::string> without_ignored_fields(std::string_view line) {
    const Json whole = Json::accept(line) ? parse_json(line, "the line") : Json();
    const bool nemesis = whole.contains("process") && contains(Json{"nemesis", ":nemesis"}, whole["process"]);
    Json kept = Json::object();
    for (const std::string name :
         {"process", "type", "f", "key", "value", "time", "node", "format", "faults"}) {
        if (whole.contains(name) && (name != "value" || !nemesis)) {
            kept[name] = whole[name];
        }
    }
    return kept.empty() || holds_rounded_integer(kept) ? std::nullopt : std::optional(to_text(kept));
}

std::string why_no_object(std::string_view line, simdjson::error_code error) {
    if (line.substr(0, 2).find('\0') != std::string_view::npos) {
        return "it holds NUL bytes, as UTF-16 does; save the file as UTF-8";
    }
    if (error == simdjson::DEPTH_ERROR) {
        return fmt::format("it nests more than {} deep", simdjson::DEFAULT_MAX_DEPTH);
    }
    if (line.find("}\r{") != std::string_view::npos) {
        return "lines end with CR alone; save the file with LF or CRLF";
    }
    if (line.starts_with('[') || line.starts_with("{:")) {
        return "a history has one on each line, and is neither an array nor EDN";
    }
    return simdjson::error_message(error);
}

// `number` follows the line being read, for the caller's error message.
SavedHistory read_lines(const fs::path& path, Model model, Position& number) {
    LineSource source(path, simdjson::SIMDJSON_PADDING);
    Assembler assembler(model);
    simdjson::dom::parser parser;
    Position cut_line = 0;
    for (number = 1; number <= max_lines; ++number) {
        const std::optional<std::string_view> line = source.next();
        if (!line) {
            return assembler.take();
        }
        if (line->empty()) {
            continue;
        }
        if (cut_line != 0) {
            number = cut_line;
            throw InputError("the line is not JSON: it is cut off, and is not the last");
        }
        simdjson::dom::object object;
        simdjson::error_code error = parser.parse(line->data(), line->size(), false).get(object);
        if (const auto shorter =
                error == simdjson::NUMBER_ERROR ? without_ignored_fields(*line) : std::nullopt) {
            error = parser.parse(*shorter).get(object);
        }
        if (error == simdjson::SUCCESS) {
            assembler.add(object, number);
        } else if (is_cut_off(*line)) {
            cut_line = number;
            assembler.warn(fmt::format("line {} is cut off; the history is judged up to there", number));
        } else {
            throw InputError(fmt::format("the line is not a JSON object: {}", why_no_object(*line, error)));
        }
    }
    throw InputError(fmt::format("a history must have fewer than {} lines", max_lines));
}

}  // namespace

SavedHistory read_history(const fs::path& path, Model model) {
    Position number = 0;
    try {
        return read_lines(path, model, number);
    } catch (const InputError& error) {
        const std::string line = number == 0 ? "" : fmt::format(": line {}", number);
        throw InputError(fmt::format("{}{}: {}", path.string(), line, error.what()));
    } catch (const std::bad_alloc&) {
        throw InputError(
            fmt::format("{}: line {}: the history does not fit into memory", path.string(), number));
    }
}

}  // namespace failover::history
