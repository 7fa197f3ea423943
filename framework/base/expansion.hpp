// The `${...}` syntax of a configuration. Every error is an InputError with its origin. The functions keep no
// state; an ExpansionTotal belongs to one thread.
#pragma once

#include <failover/base/xml.hpp>

namespace failover {

// Names that `${...}` knows in one place only, such as node.name.
using Variables = std::map<std::string, std::string>;

// `kept` leaves `${env.X}` and the escapes for a later expansion, in text that will be stored or shown.
enum class Secrets { expanded, kept };

std::string expand_text(std::string_view text, const Origin& origin, const GivenValues& properties,
                        const Variables& variables, Secrets secrets);
// The names that `text` itself refers to, as views into it.
std::vector<std::string_view> names_used_by(std::string_view text);
// Text that expands to `text`.
std::string escape_expansion(std::string_view text);

// Adds up the text that expanding everything would go through, since many expansions that each keep their own
// limit could fill the memory together. It leaves every other mistake for expand_text() to name.
class ExpansionTotal {
public:
    // `properties` must outlive this object.
    explicit ExpansionTotal(const GivenValues& properties) : properties_(properties) {}

    void add(std::string_view text, const Origin& origin);
    void add(const Element& element);

private:
    std::size_t cost_of(std::string_view text, std::size_t depth);

    const GivenValues& properties_;
    std::map<std::string_view, std::size_t> costs_;
    std::size_t total_ = 0;
};

}  // namespace failover
