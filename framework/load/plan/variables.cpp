#include <array>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/pinned_inputs.hpp>
#include <failover/base/random.hpp>
#include <failover/load/plan/csv.hpp>
#include <failover/load/plan/variables.hpp>

namespace failover::load {
namespace {

constexpr std::size_t most_variables = 100;
// A mark is the marker, two digits for the variable, and one for its suffix.
constexpr std::array suffixes{"", ".raw", ".url", ".json", ".base64"};

const Setting variable_name{.name = "name", .type = SettingType::name, .required = true};

const Declarations extract_attributes{variable_name,     {.name = "header"}, {.name = "json"},
                                      {.name = "after"}, {.name = "before"}, {.name = "default"}};

}  // namespace

VariableTable::VariableTable(const Config& config, const Element& load)
    : config_(config), marker_("v" + random_token(8)) {
    for (const Element& child : load.children) {
        if (child.name == "counter" || child.name == "random") {
            add_range(child);
        } else if (child.name == "csv") {
            add_columns(child);
        }
        for (const Element& grandchild : child.children) {
            if (grandchild.name == "extract") {
                add_extracted(grandchild);
            }
        }
    }
}

void VariableTable::add(Variable variable, const Origin& origin) {
    if (marks_.contains(variable.name) || config_.properties().contains(variable.name)) {
        origin.reject(fmt::format("there is already a variable or property called '{}'", variable.name));
    }
    if (variables_.size() == most_variables) {
        origin.reject(fmt::format("more variables than the limit of {}", most_variables));
    }
    for (std::size_t suffix = 0; suffix < suffixes.size(); ++suffix) {
        marks_[variable.name + suffixes[suffix]] =
            fmt::format("{}{:02}{}", marker_, variables_.size(), suffix);
    }
    variables_.push_back(std::move(variable));
}

void VariableTable::add_range(const Element& element) {
    const bool counter = element.name == "counter";
    const Settings given = config_.attributes(
        element, {variable_name,
                  {.name = "min", .type = SettingType::integer, .fallback = "1", .min = -1e18, .max = 1e18},
                  {.name = "max",
                   .type = SettingType::integer,
                   .fallback = "1000000000000000000",
                   .min = -1e18,
                   .max = 1e18,
                   .required = !counter}});
    if (given.integer("max") < given.integer("min")) {
        given.reject("max", "is less than min");
    }
    add({given.text("name"), counter ? VariableKind::counter : VariableKind::random, given.integer("min"),
         given.integer("max")},
        element.origin);
}

void VariableTable::add_columns(const Element& element) {
    const Settings given =
        config_.attributes(element, {{.name = "file", .type = SettingType::path, .required = true}});
    std::vector<Strings> rows;
    try {
        rows = parse_csv(read_input(given.path("file")));
    } catch (const InputError& error) {
        element.origin.reject(fmt::format("{}: {}", given.text("file"), error.what()));
    }
    if (rows.size() < 2) {
        element.origin.reject(given.text("file") + " needs a row of names and at least one row of values");
    }
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
        Variable variable{.name = rows[0][column], .kind = VariableKind::column};
        for (std::size_t row = 1; row < rows.size(); ++row) {
            variable.values.push_back(std::move(rows[row][column]));
        }
        // Spreadsheets add nameless columns at the right.
        if (!variable.name.empty()) {
            add(std::move(variable), element.origin);
        }
    }
}

void VariableTable::add_extracted(const Element& element) {
    const Settings given = config_.attributes(element, extract_attributes);
    const Variable* const earlier = find_named(variables_, given.text("name"));
    if (earlier == nullptr || earlier->kind != VariableKind::extracted) {
        add({.name = given.text("name"), .kind = VariableKind::extracted, .values = {given.text("default")}},
            element.origin);
    }
}

Extraction VariableTable::extraction(const Element& extract) const {
    const Settings given = config_.attributes(extract, extract_attributes);
    // Spaces count in a boundary, and Settings would trim them.
    const auto boundary = [&](const std::string& name) {
        const auto found = extract.attributes.find(name);
        return found == extract.attributes.end() ? "" : config_.expand(found->second, extract.origin);
    };
    Extraction extraction{
        .variable = static_cast<std::size_t>(find_named(variables_, given.text("name")) - variables_.data()),
        .header = lower(given.text("header")),
        .json = given.text("json"),
        .after = boundary("after"),
        .before = boundary("before")};
    if (given.given("json") && (!extraction.json.starts_with('/') || given.given("header"))) {
        given.reject("json", "expected a pointer into the body, such as /items/0/id");
    }
    return extraction;
}

std::string VariableTable::mark(std::string_view text, const Origin& origin) const {
    return config_.expand(text, origin, marks_);
}

bool VariableTable::has_marks(std::string_view marked) const {
    return marked.find(marker_) != std::string_view::npos;
}

Template VariableTable::to_template(std::string_view marked, Encoding usual, Encoding least) const {
    const std::array encodings{usual, least, Encoding::url, least == Encoding::word ? usual : Encoding::json,
                               Encoding::base64};
    Template pieces;
    for (auto at = marked.find(marker_); at != std::string_view::npos; at = marked.find(marker_)) {
        const std::string_view digits = marked.substr(at + marker_.size(), 3);
        pieces.push_back({std::string(marked.substr(0, at)), parse_number<int>(digits.substr(0, 2)).value(),
                          encodings.at(digits[2] - '0')});
        marked.remove_prefix(at + marker_.size() + digits.size());
    }
    if (!marked.empty()) {
        pieces.push_back({std::string(marked)});
    }
    return pieces;
}

}  // namespace failover::load
