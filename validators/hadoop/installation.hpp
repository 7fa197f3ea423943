// What the user's own site files say of an existing cluster. Pure functions that throw InputError.
#pragma once

#include <failover/core/client.hpp>
#include <failover/core/context.hpp>
#include <failover/hadoop/site_files.hpp>

namespace failover {

Declarations site_file_settings();
// Those, and the other keys that HDFS and HBase share.
Declarations hadoop_settings();

// Nothing if no key names a directory.
std::optional<SiteFiles> site_files_of(const Settings& settings);

// "host:port" or "[::1]:port", set by `key`. The node is the one of that name or address, or else the host.
Endpoint site_endpoint(const Topology& topology, const SiteFiles& site, const std::string& key,
                       const std::string& address);

// The service's endpoints, with `port` if it gives none itself. None if there is no such service.
std::vector<Endpoint> endpoints_or_none(const Topology& topology, const std::string& service, int port);

}  // namespace failover
