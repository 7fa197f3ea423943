// Each request has the oldest version that gives what is needed, and that Kafka 3 and 4 both accept.
#include <librdkafka/rdkafka.h>

#include <failover/kafka/server.hpp>

namespace failover {
namespace {

constexpr int topic_resource = 2;
constexpr int broker_resource = 4;

// `harmless` is an error code that counts as success too.
void require_no_error(int code, const std::string& detail = "", int harmless = 0) {
    if (code != 0 && code != harmless) {
        throw KafkaError(detail.empty() ? rd_kafka_err2str(static_cast<rd_kafka_resp_err_t>(code))
                                        : printable(detail));
    }
}

// Reads an error code and the message after it.
// Returns the error code, which is 0 or `harmless`.
int read_outcome(WireReader& answer, int harmless = 0) {
    const int code = answer.int16();
    require_no_error(code, answer.text(), harmless);
    return code;
}

// Reads up to the fields of the one partition of the one topic that was asked for.
void enter_partition(WireReader& answer) {
    answer.count();
    answer.text();
    answer.count();
    answer.int32();
}

std::vector<int> read_ids(WireReader& answer) {
    std::vector<int> ids;
    for (std::size_t left = answer.count(); left > 0; --left) {
        ids.push_back(answer.int32());
    }
    return ids;
}

// The settings of one resource in an answer to DescribeConfigs, which was asked for no synonyms.
std::map<std::string, std::string> read_config(WireReader& answer) {
    std::map<std::string, std::string> config;
    for (std::size_t left = answer.count(); left > 0; --left) {
        const std::string name = answer.text();
        config[name] = answer.text();
        answer.take(3);  // read-only, source, sensitive
        answer.count();
    }
    return config;
}

}  // namespace

WireReader KafkaServer::exchange(Api api, const WireWriter& body, Instant deadline) {
    constexpr std::size_t size_field = 4;
    constexpr int largest_answer = 16 << 20;
    WireWriter request;
    request.int16(api.key).int16(api.version).int32(0).text("failover");
    request.raw(WireWriter(body.form()).no_tags().bytes()).raw(body.bytes());
    stream_->send(WireWriter().count(request.bytes().size()).raw(request.bytes()).bytes(), deadline);

    std::string bytes;
    while (bytes.size() < size_field) {
        bytes += stream_->receive(deadline);
    }
    const int size = WireReader(bytes.substr(0, size_field)).int32();
    if (size < 0 || size > largest_answer) {
        throw KafkaError("it does not answer in Kafka's protocol; check the port and client.tls");
    }
    while (bytes.size() < size_field + static_cast<std::size_t>(size)) {
        bytes += stream_->receive(deadline);
    }
    WireReader answer(std::move(bytes), body.form());
    answer.take(size_field + 4);  // and the correlation id
    answer.skip_tags();
    return answer;
}

void KafkaServer::log_in(Instant deadline) {
    constexpr Api handshake{17, 1};
    constexpr Api authenticate{36, 0};
    if (exchange(handshake, WireWriter().text("PLAIN"), deadline).int16() != 0) {
        throw KafkaError("its listener does not offer the SASL mechanism PLAIN");
    }
    const std::string token = '\0' + options_.client.user + '\0' + options_.client.password;
    WireReader answer = exchange(authenticate, WireWriter().count(token.size()).raw(token), deadline);
    read_outcome(answer);
}

WireReader KafkaServer::call(Api api, const WireWriter& body) {
    const Instant deadline = Clock::now() + options_.client.timeout;
    try {
        if (!stream_) {
            stream_.emplace(endpoint_, options_.client, deadline);
            if (!options_.client.user.empty()) {
                log_in(deadline);
            }
        }
        return exchange(api, body, deadline);
    } catch (const std::runtime_error& error) {
        stream_.reset();
        throw KafkaError(error.what());
    }
}

// No request tells a broker's id, and its advertised host need not be the campaign's name for it. But a
// broker describes only its own settings.
int KafkaServer::id() {
    if (id_) {
        return *id_;
    }
    int refusal = 0;
    for (const int candidate : metadata().brokers) {
        WireWriter request;
        request.count(1)
            .int8(broker_resource)
            .text(std::to_string(candidate))
            .count(1)
            .text("node.id")
            .int8(0);
        WireReader answer = call({32, 1}, request);
        answer.take(4 + 4);  // throttle time, count
        refusal = answer.int16();
        if (refusal == 0) {
            id_ = candidate;
            return candidate;
        }
    }
    require_no_error(refusal, "", RD_KAFKA_RESP_ERR_INVALID_REQUEST);
    throw KafkaError("it is fenced");
}

KafkaMetadata KafkaServer::metadata() {
    WireReader answer = call({3, 7}, WireWriter().count(1).text(options_.topic).int8(0));
    KafkaMetadata metadata;
    answer.int32();  // throttle time
    for (std::size_t left = answer.count(); left > 0; --left) {
        metadata.brokers.push_back(answer.int32());
        answer.text();   // host
        answer.int32();  // port
        answer.text();   // rack
    }
    answer.text();       // cluster
    answer.take(4 + 4);  // any broker as the controller, count
    require_no_error(answer.int16(), "", RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
    answer.text();
    answer.take(1);  // internal
    for (std::size_t left = answer.count(); left > 0; --left) {
        answer.int16();  // an error, which the leader -1 shows as well
        PartitionState& partition = metadata.partitions[answer.int32()];
        partition = {answer.int32(), answer.int32(), read_ids(answer), read_ids(answer)};
        read_ids(answer);  // offline
    }
    return metadata;
}

std::optional<KafkaQuorum> KafkaServer::quorum() {
    WireWriter request(WireForm::flexible);
    request.count(1).text("__cluster_metadata").count(1).int32(0).no_tags().no_tags().no_tags();
    WireReader answer = call({55, 0}, request);
    require_no_error(answer.int16());
    enter_partition(answer);
    const int code = answer.int16();
    require_no_error(code, "", RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION);
    if (code != 0) {
        return std::nullopt;
    }
    KafkaQuorum quorum{answer.int32(), answer.int32(), answer.int64()};
    for (std::size_t left = answer.count(); left > 0; --left) {
        const int voter = answer.int32();
        quorum.voters[voter] = answer.int64();
        answer.skip_tags();
    }
    return quorum;
}

std::int64_t KafkaServer::offset(int partition, LogBound bound) {
    constexpr int consumer = -1;
    constexpr int debugger = -2;  // whom a follower answers too
    constexpr int latest = -1;
    constexpr int earliest = -2;
    WireWriter request;
    request.int32(bound == LogBound::committed ? consumer : debugger).int8(0).count(1).text(options_.topic);
    request.count(1).int32(partition).int64(bound == LogBound::start ? earliest : latest);
    WireReader answer = call({2, 2}, request);
    answer.int32();  // throttle time
    enter_partition(answer);
    require_no_error(answer.int16());
    answer.int64();  // timestamp
    return answer.int64();
}

std::string KafkaServer::fetch(int partition, std::int64_t offset) {
    constexpr int most_bytes = 1 << 20;
    constexpr int longest_wait_ms = 50;
    WireWriter request;
    request.int32(-1).int32(longest_wait_ms).int32(1).int32(most_bytes).int8(0);
    request.int32(0).int32(-1);  // no session
    request.count(1).text(options_.topic).count(1).int32(partition).int32(-1).int64(offset).int64(-1);
    request.int32(most_bytes).count(0).text("");
    WireReader answer = call({1, 11}, request);
    answer.int32();  // throttle time
    require_no_error(answer.int16());
    answer.int32();  // session
    enter_partition(answer);
    require_no_error(answer.int16(), "", RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE);
    answer.take(8 + 8 + 8);            // three offsets
    answer.take(answer.count() * 16);  // aborted transactions
    answer.int32();                    // preferred replica
    return std::string(answer.take(answer.count()));
}

void KafkaServer::create_topic() {
    WireWriter request;
    request.count(1).text(options_.topic).int32(options_.partitions).int16(options_.replicas).count(0);
    request.count(options_.topic_config.size());
    for (const auto& [name, value] : options_.topic_config) {
        request.text(name).text(value);
    }
    WireReader answer = call({19, 4}, request.int32(options_.client.timeout.count()).int8(0));
    answer.take(4 + 4);  // throttle time, count
    answer.text();
    const int code = answer.int16();
    const std::string detail = answer.text();
    if (code == RD_KAFKA_RESP_ERR_INVALID_CONFIG) {
        throw InputError("Kafka refuses kafka.topic.config: " + printable(detail));
    }
    require_no_error(code, detail, RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS);
}

std::map<std::string, std::string> KafkaServer::topic_config() {
    WireReader answer =
        call({32, 1}, WireWriter().count(1).int8(topic_resource).text(options_.topic).int32(-1).int8(0));
    answer.take(4 + 4);  // throttle time, count
    read_outcome(answer);
    answer.take(1);  // the kind of resource
    answer.text();
    return read_config(answer);
}

void KafkaServer::reorder_replicas(int partition, const std::vector<int>& replicas) {
    WireWriter request(WireForm::flexible);
    request.int32(options_.client.timeout.count()).count(1).text(options_.topic).count(1).int32(partition);
    request.count(replicas.size());
    for (const int replica : replicas) {
        request.int32(replica);
    }
    WireReader answer = call({45, 0}, request.no_tags().no_tags().no_tags());
    answer.int32();  // throttle time
    read_outcome(answer);
    enter_partition(answer);
    read_outcome(answer);
}

bool KafkaServer::elect_preferred_leader(int partition) {
    WireWriter request;
    request.int8(0).count(1).text(options_.topic).count(1).int32(partition);
    WireReader answer = call({43, 1}, request.int32(options_.client.timeout.count()));
    answer.int32();  // throttle time
    require_no_error(answer.int16());
    enter_partition(answer);
    return read_outcome(answer, RD_KAFKA_RESP_ERR_ELECTION_NOT_NEEDED) == 0;
}

std::vector<KafkaServer> kafka_servers(const Context& context, std::string_view service) {
    const KafkaOptions options = KafkaOptions::from(context);
    std::vector<KafkaServer> servers;
    for (const Endpoint& endpoint : context.topology.endpoints(service)) {
        servers.emplace_back(endpoint, options);
    }
    return servers;
}

}  // namespace failover
