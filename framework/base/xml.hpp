// XML files as plain values that remember where they were written.
#pragma once

#include <failover/base/settings.hpp>

namespace failover {

struct Element {
    std::string name;
    std::map<std::string, std::string> attributes;
    std::string text;  // all of its own text and CDATA, untrimmed
    std::vector<Element> children;
    Origin origin;

    // Throws InputError if a child has any other name.
    void allow_children(const Strings& names) const;
};

// The root element of a file of at most 4 MiB that nests at most 16 deep. Throws InputError.
Element read_xml(const fs::path& file);

// A whole document that read_xml reads back as `root`.
std::string to_xml(const Element& root);

}  // namespace failover
