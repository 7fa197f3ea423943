// Where the HTTP ports of an HDFS cluster are. A plain value.
#pragma once

#include <failover/core/client.hpp>
#include <failover/core/context.hpp>
#include <failover/hadoop/kerberos.hpp>

namespace failover {

struct HdfsLayout {
    ClientOptions options;
    std::shared_ptr<Kerberos> kerberos;
    std::vector<Endpoint> namenodes;  // at least one
    std::vector<Endpoint> datanodes;
    std::vector<Endpoint> journalnodes;

    // From the site files, if there are any, and the cluster's services. Throws InputError.
    static HdfsLayout from(const Context& context);
};

}  // namespace failover
