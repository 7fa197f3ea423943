// A run as JUnit XML: one case for the campaign's verdict, and one for each task.
#pragma once

#include <failover/base/json.hpp>

namespace failover {

// `data` is a page's, with its `replay` command.
std::string junit_xml(const Json& data);

}  // namespace failover
