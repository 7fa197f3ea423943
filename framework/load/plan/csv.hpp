// Comma-separated values, as spreadsheets read and write them. Pure functions.
#pragma once

#include <failover/base/text.hpp>

namespace failover::load {

// The rows that are not blank. Fields are separated by whichever of comma, semicolon and tab comes first,
// and are trimmed unless quoted. Throws InputError, naming the row, unless all rows are equally long.
std::vector<Strings> parse_csv(std::string_view text);

// One field, which a spreadsheet shows as text and never runs as a formula.
std::string csv_text(std::string_view text);

}  // namespace failover::load
