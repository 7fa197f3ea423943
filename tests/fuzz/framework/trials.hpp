// The trials of the framework's parsers.
#pragma once

#include <tests/fuzz/trial.hpp>

namespace failover::fuzz {

bool try_quantity(std::string_view input);
bool try_hours(std::string_view input);
bool try_selectors(std::string_view input);
// The first line is the text; each other line is a property, as "name=value".
bool try_expansion(std::string_view input);
bool try_task_records(std::string_view input);
bool try_history(std::string_view input);
// A history in EDN or in a JSON array.
bool try_history_forms(std::string_view input);
// A history of list-append, bank, mutex or log.
bool try_models(std::string_view input);
// The first line is the protocol or framing, and the rest is what the server sends.
bool try_reply(std::string_view input);
// The first line says whether the rest is a command, url, address, hex, escapes or csv.
bool try_payload(std::string_view input);

}  // namespace failover::fuzz
