// The /jmx pages of Hadoop's and HBase's servers. Each object belongs to one thread at a time.
#pragma once

#include <failover/core/cluster_checker.hpp>
#include <failover/hadoop/session.hpp>

namespace failover {

// What one server answered.
struct Bean {
    std::string node;
    std::string error;  // why there is none
    Json attributes = Json::object();

    bool up() const { return error.empty(); }
    // Empty, or 0, if the attribute is absent or of another type.
    std::string text(const std::string& name) const;
    std::int64_t number(const std::string& name) const;
};

// The first bean of a /jmx page.
Bean parse_bean(std::string page);

class Daemon {
public:
    Daemon(const Endpoint& endpoint, const ClientOptions& options, const std::shared_ptr<Kerberos>& kerberos);

    // `name` is a bean's, or "BEAN::Attribute" to spare the server the rest. Ends within client.timeout.
    Bean ask(const std::string& name);

private:
    std::string node_;
    ClientOptions options_;
    HadoopSession session_;
};

// All servers of one service.
class Daemons {
public:
    Daemons(std::string service, const std::vector<Endpoint>& endpoints, const ClientOptions& options,
            const std::shared_ptr<Kerberos>& kerberos);

    Daemon& operator[](std::size_t index) { return daemons_.at(index); }
    std::size_t size() const { return daemons_.size(); }

    // Side by side, and in the endpoints' order.
    std::vector<Bean> ask(const std::string& name);
    // Adds a member for each server, up if it answers, and with no role.
    void add_members(Members& members);
    // A sentence about the first that did not answer, or empty.
    std::string first_silence(const std::vector<Bean>& beans) const;

private:
    std::string service_;
    std::vector<Daemon> daemons_;
};

// The index of the bean that `claims` to be active and became so last, since one that was cut off has not
// noticed that it was replaced. The size of `beans` if none claims it.
std::size_t latest_active(const std::vector<Bean>& beans, bool (*claims)(const Bean&),
                          const std::string& since);

// Asking a dozen JVMs as often as a checker is polled would itself be load.
class LookPacer {
public:
    void await_turn();

private:
    Instant next_;
};

}  // namespace failover
