// The figure `headline`, as Judgement describes it. Pure functions.
#pragma once

#include <failover/base/text.hpp>

namespace failover {

// "sent" and "gaps" for "{sent} sent, {gaps:gap}".
inline Strings counts_in_headline(const std::string& headline) {
    Strings names;
    for (std::size_t at = 0; (at = headline.find('{', at)) != std::string::npos;) {
        ++at;
        names.push_back(headline.substr(at, headline.find_first_of(":}", at) - at));
    }
    return names;
}

}  // namespace failover
