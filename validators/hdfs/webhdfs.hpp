// WebHDFS operations on one NameNode, and on the DataNodes that it redirects to. Belongs to one thread.
#pragma once

#include <failover/hadoop/session.hpp>

namespace failover {

struct HdfsAnswer {
    Outcome outcome = Outcome::info;
    std::string body;       // when ok
    std::string exception;  // the class that the NameNode threw, without its package
    std::string error;
    bool no_replica = false;  // the NameNode knows the file, and no DataNode that holds its block
    bool not_active = false;  // another NameNode may do better
};

class WebHdfs {
public:
    WebHdfs(const Endpoint& namenode, const ClientOptions& options, std::shared_ptr<Kerberos> kerberos);

    const std::string& node() const { return node_; }
    void try_login(Instant deadline) { session_.try_login(deadline); }
    // `path` is encoded already. `query` begins with the operation: "CREATE&overwrite=true".
    HdfsAnswer call(const std::string& method, const std::string& path, const std::string& query,
                    Instant deadline, const std::string& data = {});

private:
    std::string node_;
    std::string user_;
    HadoopSession session_;
};

}  // namespace failover
