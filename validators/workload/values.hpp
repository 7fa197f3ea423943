// Values of any size that check themselves. A value is a label such as v12, then filler that follows from the
// label and from the key's folder. Workloads and histories hold only its short form: "v12~1024" for 1024
// bytes, and "v12" for a label alone. Everything here is thread-safe.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <failover/history/call.hpp>

namespace failover::workload {

// The short form of the value with `label`, whose size is one of `sizes` and depends only on the label. A
// label is one lower-case letter, a digit, and then digits or '-'. It is never cut to fit a size.
std::string sized_value(std::string label, const std::vector<std::size_t>& sizes);

// The bytes to store under `key` for a short form, or for several that were appended to each other.
std::string full_value(std::string_view key, std::string_view short_form);

// The reverse of full_value(). Other bytes give a text that is no value's short form, and that shows how far
// they were right: "v12~76 and 948 other bytes: ...".
std::string short_value(std::string_view key, std::string_view bytes);

// How the value that `read` got differs from those that `calls` wrote, such as "v12 was cut to 8 of its 64
// bytes". Empty if it is one of them, or resembles none.
std::string describe_damage(const history::Call& read, const std::vector<history::Call>& calls);

}  // namespace failover::workload
