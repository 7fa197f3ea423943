// What a run shows whatever its secrets are: the names in its configuration, and the words of the program's
// own messages. A secret that happens to equal one of them is not replaced there, since a reader knows what
// belongs in that place, and would learn the secret from the gap. An object never changes once filled.
#pragma once

#include <set>

#include <failover/base/config.hpp>

namespace failover {

// Sets the words of the program's own messages, separated by spaces. `words` must live as long as the
// process. Call it while the process has one thread.
void set_own_words(std::string_view words);

// Whether `word` is one of those, or a part of one between punctuation, such as "timeout" of "start.timeout".
bool is_own_word(std::string_view word);

// The names of nodes, services, tasks, actions, components, files and folders in `config`.
std::set<std::string> public_names(const Config& config);

}  // namespace failover
