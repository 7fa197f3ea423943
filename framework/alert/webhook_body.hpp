// What is posted for an alert, in the form that each receiver's maker documents.
#pragma once

#include <failover/alert/alerter.hpp>

namespace failover {

Declarations webhook_body_settings();

// Reads the template or the routing key now, and throws InputError if the keys do not add up. The function
// that it returns is thread-safe.
std::function<Json(const Alert&)> webhook_body(const Settings& settings);

}  // namespace failover
