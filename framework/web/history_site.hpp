// The pages of `failover serve`. Thread-safe: each request reads the store through a connection of its own.
#pragma once

#include <failover/web/server.hpp>

namespace failover {

WebReply answer_from_history(const fs::path& store_file, const WebRequest& request);

}  // namespace failover
