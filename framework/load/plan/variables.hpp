// The variables that a <load> declares, and the templates that use them. Used by one thread, while reading.
#pragma once

#include <failover/load/plan/plan.hpp>

namespace failover::load {

// A configuration's `${...}` is expanded once, but a load's variables change with each request. So they
// expand to markers, which survive until the text around them has been taken apart.
class VariableTable {
public:
    // Reads the <counter>, <random> and <csv> children of `load`, and each sampler's <extract>.
    VariableTable(const Config& config, const Element& load);

    const std::vector<Variable>& variables() const { return variables_; }
    Extraction extraction(const Element& extract) const;

    // `text` with properties expanded and variables marked.
    std::string mark(std::string_view text, const Origin& origin) const;
    bool has_marks(std::string_view marked) const;
    // `${x}` gets the encoding `usual`, and `${x.raw}` the least that the place can bear.
    Template to_template(std::string_view marked, Encoding usual, Encoding least) const;

private:
    void add(Variable variable, const Origin& origin);
    void add_range(const Element& element);
    void add_columns(const Element& element);
    void add_extracted(const Element& element);

    const Config& config_;
    std::string marker_;
    std::vector<Variable> variables_;
    Variables marks_;
};

}  // namespace failover::load
