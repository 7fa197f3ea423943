#include <cmath>

#include <fmt/format.h>

#include <failover/base/error.hpp>
#include <failover/history/entries.hpp>
#include <failover/history/objects.hpp>

namespace failover::history {
namespace {

// A field that is null counts as absent.
struct Fields {
    std::optional<Node> process, type, function, key, value, time, node, format, faults, final;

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
            } else if (name == "final") {
                final = content;
            }
        }
    }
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
    for (const std::string_view name : field_names) {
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
        return "the file began as JSON Lines, and cannot go on as an array or as EDN";
    }
    return simdjson::error_message(error);
}

bool is_pair(const std::optional<Node>& value) {
    return value && value->is_array() && value->get_array().size() == 2;
}

std::optional<Node> unless_null(Node node) {
    return node.is_null() ? std::nullopt : std::optional(node);
}

class EntryReader {
public:
    EntryReader(const ReadOptions& options, Symbols& names, const std::function<void(const Entry&)>& take)
        : options_(options), names_(names), take_(take) {}

    FileNotes read(const fs::path& path) {
        ObjectSource& source = source_.emplace(path, simdjson::SIMDJSON_PADDING);
        while (const std::optional<std::string_view> text = source.next()) {
            if (cut_line_ != 0) {
                throw InputError("the line is not JSON: it is cut off, and is not the last");
            }
            parse(*text);
        }
        if (const Position line = std::max(cut_line_, source.cut_line()); line != 0) {
            notes_.warnings.push_back(
                fmt::format("line {} is cut off; the history is judged up to there", line));
        }
        return std::move(notes_);
    }

    // Where the reader is, for an error message: ": line 7", or nothing before the first line.
    std::string place() const {
        if (!source_ || source_->line() == 0) {
            return "";
        }
        const Position line = cut_line_ != 0 ? cut_line_ : source_->line();
        return source_->position() > source_->line()
                   ? fmt::format(": line {}, entry {}", line, source_->count())
                   : fmt::format(": line {}", line);
    }

private:
    void parse(std::string_view text) {
        simdjson::dom::object object;
        simdjson::error_code error = parser_.parse(text.data(), text.size(), false).get(object);
        if (const auto shorter =
                error == simdjson::NUMBER_ERROR ? without_ignored_fields(text) : std::nullopt) {
            error = parser_.parse(*shorter).get(object);
        }
        if (error == simdjson::SUCCESS) {
            add(Fields(object));
        } else if (source_->form() != FileForm::json_lines) {
            throw InputError(fmt::format("the entry cannot be read: {}", simdjson::error_message(error)));
        } else if (is_cut_off(text)) {
            cut_line_ = source_->line();
        } else {
            throw InputError(fmt::format("the line is not a JSON object: {}", why_no_object(text, error)));
        }
    }

    void add(const Fields& fields) {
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
        Entry entry{
            .function = fields.function,
            .key = fields.key,
            .value = fields.value,
            .node = fields.node,
            .process = symbol_of(names_, fields.process),
            .position = source_->position(),
            .final = fields.final && fields.final->is_bool() && fields.final->get_bool().value_unsafe()};
        pair_up(required_word(fields.type, "type"), entry);
        entry.time = time_of(fields);
        if (options_.independent) {
            split_value(entry);
        } else if (!entry.completion) {
            notice_pair(entry);
        }
        take_(entry);
    }

    void pair_up(std::string_view type, Entry& entry) {
        open_.resize(names_.size());
        Position& open = open_[entry.process];
        if (type == "invoke") {
            if (open != 0) {
                throw InputError(
                    fmt::format("the process invokes again before its operation of line {} completes", open));
            }
            entry.invoked = open = entry.position;
            return;
        }
        entry.completion = enum_named<Completion>(completion_names, type);
        if (!entry.completion) {
            throw InputError(
                fmt::format("\"type\" is '{}', not invoke, ok, fail or info", foreign_word(type)));
        }
        entry.invoked = std::exchange(open, 0);
        if (entry.invoked == 0) {
            throw InputError("it completes an operation that its process has not invoked");
        }
    }

    // A completion that is not `ok` may have anything for a value, such as an error.
    static void split_value(Entry& entry) {
        if (is_pair(entry.value)) {
            const Node pair = *entry.value;
            entry.key = unless_null(pair.at(0).value_unsafe());
            entry.value = unless_null(pair.at(1).value_unsafe());
        } else if (entry.completion.value_or(Completion::ok) == Completion::ok) {
            throw InputError("\"value\" is not a pair [key, value], which --independent asks for");
        }
        if (entry.completion.value_or(Completion::ok) != Completion::ok) {
            entry.key = entry.value = std::nullopt;
        }
    }

    // Judged as one register, a history of pairs would fail for no fault of the system. JSON Lines only get a
    // warning, since their format says that a read's argument is ignored.
    void notice_pair(const Entry& entry) {
        if (warned_of_pairs_ || !is_pair(entry.value) || !entry.value->at(1).is_null() ||
            entry.value->at(0).is_null() || !entry.function || !entry.function->is_string() ||
            entry.function->get_string().value_unsafe() != "read") {
            return;
        }
        const std::string advice =
            "a read is invoked with a pair [key, null]; for Jepsen's pairs, add --independent";
        if (source_->form() != FileForm::json_lines) {
            throw InputError(advice);
        }
        notes_.warnings.push_back(fmt::format("line {}: {}", entry.position, advice));
        warned_of_pairs_ = true;
    }

    std::optional<Time> time_of(const Fields& fields) {
        if (!fields.time) {
            return std::nullopt;
        }
        const auto nanoseconds = whole_number(*fields.time);
        if (!nanoseconds) {
            throw InputError("\"time\" is not a whole number of nanoseconds");
        }
        const Time time(*nanoseconds);
        if (time < latest_ && !std::exchange(warned_of_order_, true)) {
            notes_.warnings.push_back(fmt::format(
                "\"time\" goes back at line {}; the order of the lines is what is judged", source_->line()));
        }
        latest_ = time;
        return time;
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
                notes_.faults.push_back({std::string(description), {Time(from), Time(to)}});
            }
        }
    }

    const ReadOptions& options_;
    Symbols& names_;
    const std::function<void(const Entry&)>& take_;
    std::optional<ObjectSource> source_;
    simdjson::dom::parser parser_;
    FileNotes notes_;
    std::vector<Position> open_;  // by process: where its open operation was invoked, or 0
    Position cut_line_ = 0;
    Time latest_ = Time::min();
    bool warned_of_order_ = false;
    bool warned_of_pairs_ = false;
};

}  // namespace

void Entry::reject_difference(std::string_view field) const {
    throw InputError(fmt::format("\"{}\" differs from that of the invocation on line {}", field, invoked));
}

FileNotes read_entries(const fs::path& path, const ReadOptions& options, Symbols& names,
                       const std::function<void(const Entry&)>& take) {
    EntryReader reader(options, names, take);
    try {
        return reader.read(path);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}{}: {}", path.string(), reader.place(), error.what()));
    } catch (const std::bad_alloc&) {
        throw InputError(
            fmt::format("{}{}: the history does not fit into memory", path.string(), reader.place()));
    }
}

Symbol symbol_of(Symbols& symbols, const std::optional<Node>& node) {
    if (!node || node->is_null()) {
        return null_symbol;
    }
    if (node->is_string()) {
        fmt::memory_buffer spelling;
        spelling.push_back(string_mark);
        spelling.append(node->get_string().value_unsafe());
        return symbols.from_spelling({spelling.data(), spelling.size()});
    }
    if (const auto whole = whole_number(*node)) {
        const fmt::format_int digits(*whole);
        return symbols.from_spelling({digits.data(), digits.size()});
    }
    return symbols.from_json(parse_json(simdjson::minify(*node), "the value"));
}

std::string_view required_word(const std::optional<Node>& field, std::string_view name) {
    if (!field || !field->is_string()) {
        throw InputError(fmt::format("\"{}\" is {}", name, field ? "not a string" : "missing"));
    }
    return field->get_string().value_unsafe();
}

std::string foreign_word(std::string_view word) {
    return printable(word.substr(0, 40));
}

}  // namespace failover::history
