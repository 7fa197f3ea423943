// What load to apply, as plain values that hold every file's content and can be sent to a worker.
#pragma once

#include <failover/base/config.hpp>
#include <failover/load/plan/profile.hpp>
#include <failover/load/plan/template.hpp>

namespace failover::load {

enum class Protocol { http, tcp, redis, client };

struct Address {
    std::string host;  // with port 0, the path of a local socket
    int port = 0;
    std::string tls_name;                 // what the server's certificate must be for
    std::function<std::string()> locate;  // of a node that may move: its IP address now, from any thread

    bool operator==(const Address& other) const {
        return std::tie(host, port, tls_name) == std::tie(other.host, other.port, other.tls_name);
    }
};

struct Tls {
    bool enabled = false;
    bool verify = true;
    std::string ca;  // these three are paths on the machine that sends
    std::string cert;
    std::string key;

    bool operator==(const Tls&) const = default;
};

// Where requests go, and how. Samplers with equal destinations share their connections.
struct Destination {
    Protocol protocol = Protocol::http;
    std::vector<Address> addresses;
    bool spread = false;  // connections begin at different addresses, and not all at the first
    Tls tls;
    std::string greeting;  // a Redis command that precedes each connection's first request
    bool reuse = true;
    bool no_delay = true;
    Duration linger{};
    Duration connect_timeout{};

    bool operator==(const Destination&) const = default;
};

enum class FrameKind { fixed, delimiter, length_prefix, close };

// How a raw TCP reply ends.
struct Framing {
    FrameKind kind = FrameKind::delimiter;
    std::size_t length = 0;
    std::string delimiter;
    std::size_t prefix_width = 4;
    bool little_endian = false;
    bool prefix_counts_itself = false;
};

// Takes a variable's value from a reply: from a header, from a JSON pointer, or from between two texts.
struct Extraction {
    std::size_t variable = 0;
    std::string header;
    std::string json;
    std::string after;
    std::string before;
};

struct Sampler {
    std::string name;
    std::string target;  // the URL or address as written, so with no secret in it
    double weight = 1;
    Destination destination;
    Duration timeout{};
    std::size_t reply_limit = 0;

    // HTTP: the head without its length and its empty line, then the body if there is one.
    // Redis: each argument. Otherwise the payload.
    std::vector<Template> request;
    bool head_only = false;
    Framing framing;

    std::vector<std::pair<int, int>> statuses;  // the acceptable HTTP statuses, as inclusive ranges
    Template must_contain;
    std::vector<Extraction> extractions;
};

enum class VariableKind { counter, random, column, extracted };

struct Variable {
    std::string name;
    VariableKind kind = VariableKind::counter;
    std::int64_t min = 0;
    std::int64_t max = 0;
    Strings values;  // a column's rows, or the one value that stands until an extraction
};

// Where a part of the load is sent from. One of node, ssh, salt and command is set.
struct Worker {
    std::string name;
    std::string node;
    std::string ssh;
    std::string salt;
    std::string command;
    std::string address;  // with Salt, where the controller reaches the minion
    int port = 0;
    std::string program;
    std::string sample_log;
};

struct Plan {
    std::size_t connections = 1;
    std::size_t threads = 1;  // of each worker
    bool paced = false;       // the stages' levels are rates, and not numbers of connections
    std::vector<Stage> stages;
    Duration duration{};  // 0: until stopped
    Duration think{};
    Duration timeout{};
    bool in_sequence = false;
    bool batch = true;  // has no effect; a worker of release 0.1.0 expects it
    std::uint64_t seed = 0;
    std::vector<Variable> variables;
    std::vector<Sampler> samplers;
    std::vector<Worker> workers;
};

// The configuration's one <load>. Throws InputError if it has none, or several.
const Element& load_element(const Config& config);

// Reads and checks a <load>, and the files that it names. Throws InputError.
Plan read_plan(const Config& config, const Element& load);

}  // namespace failover::load
