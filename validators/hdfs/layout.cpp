#include <fmt/core.h>

#include <failover/hadoop/installation.hpp>
#include <failover/hdfs/layout.hpp>

namespace failover {
namespace {

// "ns" of "hdfs://ns/path".
std::string authority_in(const std::string& uri) {
    const std::size_t begin = uri.find("://");
    return begin == std::string::npos ? "" : uri.substr(begin + 3, uri.find('/', begin + 3) - begin - 3);
}

// The nameservice to which a viewfs:// cluster's mount table leads `directory`, or empty.
std::string mounted_nameservice(const SiteFiles& site, fs::path directory) {
    const std::string table = authority_in(site.text("fs.defaultFS"));
    const std::string prefix = fmt::format("fs.viewfs.mounttable.{}.link", table.empty() ? "default" : table);
    for (; directory.has_relative_path(); directory = directory.parent_path()) {
        if (const std::string target = site.text(prefix + '.' + directory.string()); !target.empty()) {
            return authority_in(target);
        }
    }
    return authority_in(site.text(prefix + "Fallback", site.text(prefix + "MergeSlash")));
}

// What follows a key's name for each NameNode: ".ns.nn1", or ".ns" or "" without high availability.
Strings namenode_suffixes(const SiteFiles& site, const Settings& settings) {
    const Strings nameservices = site.list("dfs.nameservices");
    if (nameservices.empty()) {
        return {""};
    }
    std::string nameservice = nameservices.size() == 1 ? nameservices.front() : "";
    for (const char* const key : {"fs.defaultFS", "hbase.rootdir"}) {
        const std::string named = authority_in(site.text(key));
        nameservice = contains(nameservices, named) ? named : nameservice;
    }
    if (settings.given("hdfs.nameservice")) {
        nameservice = settings.text("hdfs.nameservice");
        if (!contains(nameservices, nameservice)) {
            settings.reject("hdfs.nameservice", unknown_name("nameservice", nameservice, nameservices));
        }
    }
    nameservice = nameservice.empty() ? mounted_nameservice(site, settings.text("hdfs.dir")) : nameservice;
    if (!contains(nameservices, nameservice)) {
        site.reject("dfs.nameservices",
                    "lists several, and fs.defaultFS names none of them; choose one with hdfs.nameservice");
    }
    Strings suffixes;
    for (const std::string& id : site.list("dfs.ha.namenodes." + nameservice)) {
        suffixes.push_back(fmt::format(".{}.{}", nameservice, id));
    }
    return suffixes.empty() ? Strings{"." + nameservice} : suffixes;
}

Endpoint site_namenode(const Topology& topology, const SiteFiles& site, const std::string& suffix, bool tls) {
    const std::string general = tls ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
    const std::string key = site.text(general + suffix).empty() ? general : general + suffix;
    std::string address = site.text(key, tls ? "0.0.0.0:9871" : "0.0.0.0:9870");
    // The wildcard says only where it listens, so the host is that of its RPC address.
    if (address.starts_with("0.0.0.0:")) {
        const std::string rpc_key = "dfs.namenode.rpc-address" + suffix;
        const std::string rpc =
            site.text(rpc_key, suffix.empty() ? authority_in(site.text("fs.defaultFS")) : "");
        if (rpc.empty()) {
            site.reject(rpc_key, fmt::format("is not set, and {} names no host either", key));
        }
        address.replace(0, address.find(':'), rpc.substr(0, rpc.rfind(':')));
    }
    Endpoint endpoint = site_endpoint(topology, site, key, address);
    const Service* const service = find_named(topology.services, "namenode");
    if (service != nullptr && !contains(service->nodes, endpoint.node)) {
        site.reject(key, fmt::format("gives {}, which is the name or address of no node of service namenode",
                                     endpoint.host));
    }
    return endpoint;
}

}  // namespace

HdfsLayout HdfsLayout::from(const Context& context) {
    const Topology& topology = context.topology;
    const std::optional<SiteFiles> site = site_files_of(context.settings);
    HdfsLayout layout{ClientOptions::from(context.settings), Kerberos::of(context.settings, site)};
    const bool tls = layout.options.tls || (site && lower(site->text("dfs.http.policy")) == "https_only");
    layout.options.tls = tls;
    const auto endpoints = [&](const std::string& service, int usual_port) {
        const std::string scheme = tls ? "https" : "http";
        const std::string key = service == "datanode" ? fmt::format("dfs.datanode.{}.address", scheme)
                                                      : fmt::format("dfs.{}.{}-address", service, scheme);
        const bool set =
            site && find_named(topology.services, service) != nullptr && !site->text(key).empty();
        return endpoints_or_none(
            topology, service,
            set ? site_endpoint(topology, *site, key, site->text(key)).port : usual_port + (tls ? 1 : 0));
    };
    layout.datanodes = endpoints("datanode", 9864);
    layout.journalnodes = endpoints("journalnode", 8480);
    if (!site) {
        layout.namenodes = endpoints(topology.service("namenode").name, 9870);
        return layout;
    }
    for (const std::string& suffix : namenode_suffixes(*site, context.settings)) {
        layout.namenodes.push_back(site_namenode(topology, *site, suffix, tls));
    }
    return layout;
}

}  // namespace failover
