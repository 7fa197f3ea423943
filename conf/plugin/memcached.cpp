// Adds the system `memcached`, with its data validators, and the workload `counter`.
#include <failover/core/plugin.hpp>
#include <failover/transport/stream.hpp>
#include <failover/workload/workload.hpp>

using namespace failover;

class MemcachedClient final : public Client {
public:
    MemcachedClient(const Context& context, const std::string& /*node*/)
        : server_(context.topology.endpoints("memcached").front()),
          options_(ClientOptions::from(context.settings)) {}
    Reply invoke(const Request& request) override {
        const std::string key = request.key, value = request.f == "write" ? request.value : "";
        return ask(request.f == "write"  ? "ms " + key + " " + std::to_string(value.size()) + "\r\n" + value
                   : request.f == "read" ? "mg " + key + " v"
                                         : (request.f == "delete" ? "md " : "ma ") + key);
    }

private:
    Reply ask(const std::string& command) {
        const Instant deadline = Clock::now() + options_.timeout;
        const std::string line = command + "\r\nmn\r\n";  // `mn` makes the server end its answer with MN
        std::string text;
        try {
            (stream_ ? *stream_ : stream_.emplace(server_, options_, deadline)).send(line, deadline);
            while (!text.ends_with("MN\r\n")) {
                text += stream_->receive(deadline);
            }
        } catch (const StreamError& error) {
            // Without a connection nothing was sent. With one, the operation may have happened.
            return {std::exchange(stream_, std::nullopt) ? Outcome::info : Outcome::fail, {}, error.what()};
        }
        const Strings lines = split(text, '\n');
        if (lines[0].starts_with("VA ") || lines[0] == "HD" || lines[0] == "EN") {
            return {Outcome::ok, lines[0].starts_with("VA ") ? std::optional(lines[1]) : std::nullopt};
        }
        return {lines[0] == "NF" ? Outcome::fail : Outcome::info, {}, lines[0]};  // NF: no such key
    }

    Endpoint server_;
    ClientOptions options_;
    std::optional<Stream> stream_;
};

WorkloadType counter_workload();  // in counter.cpp
FAILOVER_PLUGIN(registry) {
    System memcached{.name = "memcached", .title = "Memcached", .service = "memcached"};
    memcached.client = [](auto&... given) { return std::make_unique<MemcachedClient>(given...); };
    memcached.operations = {"delete", "increment"};
    register_system(registry, memcached);
    registry.workloads.add(counter_workload());
}
