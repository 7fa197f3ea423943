#include <failover/hadoop/installation.hpp>
#include <failover/hbase/layout.hpp>
#include <failover/transport/handle.hpp>

namespace failover {

HBaseLayout HBaseLayout::from(const Context& context) {
    const SiteFiles site = site_files_of(context.settings).value_or(SiteFiles({}));
    const auto endpoints = [&](const char* name, const char* port_key, int usual_port) {
        const Service& service = context.topology.service(name);
        return endpoints_or_none(context.topology, name,
                                 service.port == 0 ? site.port(port_key, usual_port) : service.port);
    };
    HBaseLayout layout{.options = ClientOptions::from(context.settings),
                       .kerberos = Kerberos::of(context.settings, site),
                       .table = context.settings.text("hbase.table"),
                       .masters = endpoints("master", "hbase.master.info.port", 16010),
                       .regionservers = endpoints("regionserver", "hbase.regionserver.info.port", 16030)};
    ClientOptions of_gateway = layout.options;
    of_gateway.tls = of_gateway.tls || lower(site.text("hbase.rest.ssl.enabled")) == "true";
    layout.options.tls = layout.options.tls || lower(site.text("hbase.ssl.enabled")) == "true";

    for (const std::string& url : context.settings.list("hbase.rest.url")) {
        if (!url.starts_with("http://") && !url.starts_with("https://")) {
            context.settings.reject("hbase.rest.url", "must begin with http:// or https://");
        }
        layout.gateways.push_back({.url = url.substr(0, url.find_last_not_of('/') + 1)});
    }
    if (layout.gateways.empty()) {
        for (const Endpoint& endpoint : endpoints("rest", "hbase.rest.port", 8080)) {
            layout.gateways.push_back({endpoint.node, base_url(endpoint, of_gateway)});
        }
    }
    return layout;
}

}  // namespace failover
