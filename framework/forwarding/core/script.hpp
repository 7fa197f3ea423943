// The first release installed this header. Its content is now in the one below.
#pragma once

#include <failover/script/script.hpp>
