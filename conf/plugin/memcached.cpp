// Adds the system `memcached`, with its data validators.
#include <fmt/core.h>

#include <failover/core/plugin.hpp>
#include <failover/transport/stream.hpp>
#include <failover/workload/workload.hpp>

using namespace failover;

class MemcachedClient final : public Client {
public:
    MemcachedClient(const Context& context, const std::string& /*node*/)
        : server_(context.topology.endpoints("memcached").front()),
          options_(ClientOptions::from(context.settings)) {}

    Reply write(const std::string& key, const std::string& value) override {
        return ask(fmt::format("ms {} {}\r\n{}\r\n", key, value.size(), value));
    }
    Reply read(const std::string& key) override { return ask(fmt::format("mg {} v\r\n", key)); }
    Reply remove(const std::string& key) override { return ask(fmt::format("md {}\r\n", key)); }

private:
    Reply ask(const std::string& request) {
        const Instant deadline = Clock::now() + options_.timeout;
        std::string text;
        try {
            // `mn` makes the server mark the end of its answer.
            (stream_ ? *stream_ : stream_.emplace(server_, options_, deadline))
                .send(request + "mn\r\n", deadline);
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
        return {lines[0] == "NF" ? Outcome::fail : Outcome::info, {}, lines[0]};  // NF: nothing to delete
    }

    Endpoint server_;
    ClientOptions options_;
    std::optional<Stream> stream_;
};

FAILOVER_PLUGIN(registry) {
    const auto client = [](auto&... given) { return std::make_unique<MemcachedClient>(given...); };
    register_system(registry,
                    {.name = "memcached", .title = "Memcached", .service = "memcached", .client = client});
}
