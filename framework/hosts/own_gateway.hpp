// The gateway that a campaign with ssh= or salt= nodes runs for itself, on loopback. It ends with this object
// or this process, and ignores SIGINT and SIGTERM so that it is still there for the heal.
#pragma once

#include <failover/base/subprocess.hpp>
#include <failover/base/xml.hpp>
#include <machine-failover/client/client.hpp>

namespace failover {

class OwnGateway {
public:
    // The campaign's keys that only this gateway reads.
    static Declarations settings();
    // The <property> elements of its file.
    static std::vector<Element> properties(const Settings& settings);

    // `file` is a gateway's <configuration>, without listen, token.file and state.dir. Throws InputError.
    explicit OwnGateway(const Element& file);
    OwnGateway(const OwnGateway&) = delete;
    OwnGateway& operator=(const OwnGateway&) = delete;
    ~OwnGateway();

    AgentEndpoint endpoint(const std::string& node, const std::string& cluster) const;

private:
    Descriptor lifeline_;  // its standard input
    std::optional<Subprocess> process_;
    std::string url_;
    std::string token_;
};

}  // namespace failover
