// A libcurl handle set up for a system under test. Belongs to one thread.
#pragma once

#include <memory>

#include <failover/core/client.hpp>
#include <failover/core/topology.hpp>

namespace failover {

// libcurl's CURL, whose header stays out of this one.
using CurlHandle = std::unique_ptr<void, void (*)(void*)>;

// With the options' certificates, and no proxy.
CurlHandle make_curl_handle(const ClientOptions& options);

// "https://n1:2379", or "http://..." without TLS.
std::string base_url(const Endpoint& endpoint, const ClientOptions& options);

// At least 1, since 0 would tell libcurl to wait for ever.
long milliseconds_until(Instant deadline);

}  // namespace failover
