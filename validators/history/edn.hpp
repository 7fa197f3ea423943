// Translates EDN, as Clojure prints it, into JSON. Thread-safe.
//
// Keywords, symbols, characters and numbers that JSON lacks become strings; a keyword loses its colon. Lists,
// vectors and sets become arrays, a set's in sorted order. A map's key that is no string becomes the string
// of its JSON text. A tag is dropped, and what it marks is kept.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace failover::history {

constexpr int max_edn_depth = 128;

// Replaces `json` with the map that `text` begins with, keeping only the keys in `fields`. A form that `#_`
// discards leaves `json` empty. Returns the bytes of `text` that were used, or nothing if `text` ends too
// early. Throws InputError.
std::optional<std::size_t> translate_edn_map(std::string_view text, std::span<const std::string_view> fields,
                                             std::string& json);

}  // namespace failover::history
