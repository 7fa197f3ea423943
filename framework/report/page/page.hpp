// The page that draws a run, finished or live: one HTML file with its data, style and scripts inside.
#pragma once

#include <failover/base/config.hpp>
#include <failover/page/chronicle.hpp>

namespace failover {

// The properties as written, so with each secret as its reference.
Json shown_properties(const Config& config);

// What assets/data.d.ts calls PageData, without its optional parts. `result` is a Tally's.
Json page_data(const Chronicle& chronicle, Json result, Json properties);

std::string page_html(const Json& data);
// Any page whose `{{data}}` stands in a script element.
std::string with_data(std::string html, const Json& data);

}  // namespace failover
