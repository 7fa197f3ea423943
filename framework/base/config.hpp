// A <configuration> file, as both programs read it: properties, includes, `${...}` and the other elements.
// A Config never changes once loaded, so threads may share it. Every error is an InputError with its origin.
#pragma once

#include <failover/base/expansion.hpp>

namespace failover {

class Config {
public:
    // `overrides` are "key=value" and outrank the file. Of two properties with one name, the later holds.
    static Config load(const fs::path& file, const Strings& overrides = {});
    // Properties alone, with no file.
    static Config from_overrides(const Strings& overrides);

    const fs::path& file() const { return file_; }
    // Not expanded.
    const GivenValues& properties() const { return properties_; }
    // Every top-level element but properties, with includes replaced by their content.
    const std::vector<Element>& elements() const { return elements_; }
    // Throws if a top-level element has any other name.
    void allow_elements(Strings names) const;

    // The properties, expanded and checked. Keys under `var.` are always allowed, and expanded only on use.
    Settings settings(const Declarations& declarations) const;
    // An element's attributes, expanded and checked.
    Settings attributes(const Element& element, const Declarations& declarations,
                        const Variables& variables = {}) const;

    std::string expand(std::string_view text, const Origin& origin, const Variables& variables = {}) const;
    // For text that will be stored or shown: leaves `${env.X}` and `$${` for a later expand().
    std::string expand_but_secrets(std::string_view text, const Origin& origin) const;

private:
    struct Reading;

    void read(const fs::path& file, Reading& reading);
    void add_property(const Element& element);
    void apply(const Strings& overrides);

    fs::path file_;
    GivenValues properties_;
    std::vector<Element> elements_;
};

}  // namespace failover
