// Requests about the validators' topic to one chosen broker or controller. librdkafka picks its broker
// itself, reads only from leaders, and in 2.0 knows neither the controllers' quorum nor elections. An
// instance belongs to one thread. Each request is sent once, takes at most client.timeout, and throws
// KafkaError if it fails.
#pragma once

#include <failover/kafka/kafka.hpp>
#include <failover/kafka/wire.hpp>
#include <failover/transport/stream.hpp>

namespace failover {

// Brokers are named by their ids.
struct PartitionState {
    int leader = -1;
    int epoch = -1;
    std::vector<int> replicas;  // the preferred leader first
    std::vector<int> in_sync;
};

// What one broker believes.
struct KafkaMetadata {
    std::vector<int> brokers;                  // those that are not fenced
    std::map<int, PartitionState> partitions;  // empty if it knows no such topic
};

struct KafkaQuorum {
    int leader = -1;
    int epoch = -1;
    std::int64_t committed = 0;
    std::map<int, std::int64_t> voters;  // how far each has come
};

// Offsets of one replica.
enum class LogBound {
    start,
    end,        // after the last message that it holds
    committed,  // after the last that consumers may see; only the leader answers
};

class KafkaServer {
public:
    KafkaServer(Endpoint endpoint, KafkaOptions options)
        : endpoint_(std::move(endpoint)), options_(std::move(options)) {}

    const std::string& node() const { return endpoint_.node; }
    // The broker's id. It is asked only the first time.
    int id();

    KafkaMetadata metadata();
    // A broker passes this on to the active controller. Another controller refuses, which gives nothing.
    std::optional<KafkaQuorum> quorum();
    std::int64_t offset(int partition, LogBound bound);
    // Record batches from this broker's own copy, as they are stored. The last may be cut short. Empty if the
    // broker does not yet know the offset to be committed.
    std::string fetch(int partition, std::int64_t offset);

    // Does nothing if the topic exists.
    void create_topic();
    std::map<std::string, std::string> topic_config();
    void reorder_replicas(int partition, const std::vector<int>& replicas);
    // Returns false if the active controller finds that the preferred leader leads already.
    bool elect_preferred_leader(int partition);

private:
    struct Api {
        int key;
        int version;
    };

    WireReader call(Api api, const WireWriter& body);
    WireReader exchange(Api api, const WireWriter& body, Instant deadline);
    void log_in(Instant deadline);

    Endpoint endpoint_;
    KafkaOptions options_;
    std::optional<Stream> stream_;
    std::optional<int> id_;
};

// One for each node of the service.
std::vector<KafkaServer> kafka_servers(const Context& context, std::string_view service);

}  // namespace failover
