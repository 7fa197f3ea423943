// An action's `target`, parsed. Plain values.
#pragma once

#include <failover/base/text.hpp>

namespace failover {

struct Selector {
    enum class Kind { node, role, same, random, minority, majority, all };

    Kind kind = Kind::node;
    std::string argument;  // the node, the role or the other action's id

    std::string text() const;
    bool operator==(const Selector&) const = default;
};

struct Target {
    std::vector<Selector> selectors;

    // Reads selectors that are separated by commas. Any unknown word is a node's name.
    static Target parse(std::string_view text);
    std::string text() const;

    bool has(Selector::Kind kind) const;
    // Whether the target is this selector alone.
    bool is(const Selector& selector) const { return selectors.size() == 1 && selectors.front() == selector; }
    bool is_leader() const { return is({Selector::Kind::role, "leader"}); }
};

}  // namespace failover
