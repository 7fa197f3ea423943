// Where the HTTP ports of an HBase cluster are. A plain value.
#pragma once

#include <failover/core/client.hpp>
#include <failover/core/context.hpp>
#include <failover/hadoop/kerberos.hpp>

namespace failover {

struct HBaseLayout {
    struct Gateway {
        std::string node;  // empty if only its URL is known
        std::string url;
    };

    ClientOptions options;
    std::shared_ptr<Kerberos> kerberos;
    std::string table;
    std::vector<Endpoint> masters;  // none of the three lists is empty
    std::vector<Endpoint> regionservers;
    std::vector<Gateway> gateways;

    // From the cluster's services, with the site files' ports where they give none. Throws InputError.
    static HBaseLayout from(const Context& context);
};

}  // namespace failover
