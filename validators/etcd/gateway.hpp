// Calls to one etcd member, logged in if there is a user. Belongs to one thread.
#pragma once

#include <failover/base/json.hpp>
#include <failover/etcd/hash.hpp>
#include <failover/etcd/watch_stream.hpp>
#include <failover/transport/http_session.hpp>

namespace failover {

struct EtcdAnswer {
    Outcome outcome = Outcome::info;
    Json body;  // when ok: an object with a `header`, except from a defragmentation
    std::string error;
    bool answered = false;  // the error is etcd's own
};

// A learner serves only its status and serializable reads.
bool is_learners_refusal(const std::string& error);

// The gateway gives a 64-bit number as text, and leaves out a zero.
std::int64_t number_in(const Json& object, const char* field);
// The `range_end` that takes in every key with that prefix, which is not empty.
std::string end_of_prefix(std::string prefix);

class EtcdGateway {
public:
    EtcdGateway(const Endpoint& endpoint, const ClientOptions& options);

    const std::string& node() const { return endpoint_.node; }
    // `method` is the path below /v3, such as "/kv/put". Ends within client.timeout.
    EtcdAnswer call(const std::string& method, const Json& request) {
        return call(method, request, Clock::now() + options_.timeout);
    }
    EtcdAnswer call(const std::string& method, const Json& request, Instant deadline);
    // Opens a watch, with the login of the last call().
    std::unique_ptr<WatchStream> watch(const Json& request) const {
        return std::make_unique<WatchStream>(base_url(endpoint_, options_) + prefix_ + "/watch", options_,
                                             token_, request);
    }
    // As ask_etcd_hash(), with the login of the last call().
    Fingerprints hash(std::uint64_t revision, Instant deadline) const {
        return ask_etcd_hash(endpoint_, options_, token_, revision, deadline);
    }

private:
    EtcdAnswer post(const std::string& method, const Json& request, Instant deadline);

    Endpoint endpoint_;
    ClientOptions options_;
    HttpSession session_;
    std::string token_;
    std::string prefix_ = "/v3";
};

}  // namespace failover
