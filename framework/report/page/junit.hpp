// A run as JUnit XML: one case for the campaign's verdict, and one for each task.
#pragma once

#include <failover/record/result.hpp>

namespace failover {

// `data` is a page's.
std::string junit_xml(const Json& data, const RunResult& result, const ReplayCommand& replay);

}  // namespace failover
