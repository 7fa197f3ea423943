#include <fmt/core.h>

#include <failover/hadoop/installation.hpp>

namespace failover {

Declarations site_file_settings() {
    return {
        {"hadoop.conf.dir", SettingType::path, "",
         "The directory of an existing cluster's core-site.xml, hdfs-site.xml and hbase-site.xml."},
        {"hbase.conf.dir", SettingType::path, "",
         "The directory of hbase-site.xml, if that is not hadoop.conf.dir."},
    };
}

Declarations hadoop_settings() {
    return site_file_settings() +
           Declarations{
               {"hdfs.dir", SettingType::text, "/tmp",
                "The HDFS directory in which the validators make their own directory, called failover."},
               {"hdfs.nameservice", SettingType::text, "",
                "The nameservice to test. By default, the one of fs.defaultFS, or the one to which a "
                "viewfs:// mount table leads hdfs.dir."},
               {"kerberos.keytab", SettingType::secret_path, "",
                "The keytab for a secured Hadoop. Without it, the user's ticket cache is used."},
               {"kerberos.principal", SettingType::text, "",
                "The principal in kerberos.keytab. By default, its first."}};
}

std::optional<SiteFiles> site_files_of(const Settings& settings) {
    const Strings names{"core-site.xml", "hdfs-site.xml", "hbase-site.xml"};
    std::vector<fs::path> files;
    for (const Setting& key : site_file_settings()) {
        if (!settings.given(key.name)) {
            continue;
        }
        const fs::path directory = settings.path(key.name);
        if (std::ranges::none_of(names, [&](const auto& name) { return fs::exists(directory / name); })) {
            settings.reject(key.name, fmt::format("{} holds none of {}", directory.string(), join(names)));
        }
        for (const std::string& name : names) {
            files.push_back(directory / name);
        }
    }
    if (files.empty()) {
        return std::nullopt;
    }
    return SiteFiles(files);
}

Endpoint site_endpoint(const Topology& topology, const SiteFiles& site, const std::string& key,
                       const std::string& address) {
    const std::size_t colon = address.rfind(':');
    const int port = parse_number<std::uint16_t>(address.substr(colon + 1)).value_or(0);
    if (colon == std::string::npos || colon == 0 || port == 0 || address.find('$') != std::string::npos) {
        site.reject(key, fmt::format("gives '{}', which is not HOST:PORT", address));
    }
    std::string host = address.substr(0, colon);
    std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
    const auto node = std::ranges::find_if(topology.nodes, [&](const Node& one) {
        return one.address == host || one.name == host || one.name == host.substr(0, host.find('.'));
    });
    return {node == topology.nodes.end() ? host : node->name, host, port};
}

std::vector<Endpoint> endpoints_or_none(const Topology& topology, const std::string& service, int port) {
    std::vector<Endpoint> endpoints;
    if (const Service* const found = find_named(topology.services, service)) {
        for (const std::string& node : found->nodes) {
            endpoints.push_back(topology.endpoint(node, found->port == 0 ? port : found->port));
        }
    }
    return endpoints;
}

}  // namespace failover
