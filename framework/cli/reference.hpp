// Every component and key, from their declarations.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

struct ReferenceSection {
    std::string name;  // "actions"
    Json entries;      // objects, each with `name` and `help`
};

std::vector<ReferenceSection> reference_sections(const Registry& registry);

std::string reference_text(const std::vector<ReferenceSection>& sections);
std::string reference_markdown(const std::vector<ReferenceSection>& sections);

}  // namespace failover
