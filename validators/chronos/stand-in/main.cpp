// A stand-in for a Chronos server, which has no packaged build. It has the same configuration file, wire
// protocol and znodes. It is for trying failover, and for nothing else.
#include <csignal>
#include <iostream>
#include <thread>

#include <fmt/core.h>
#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/server/TThreadedServer.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TServerSocket.h>

#include <failover/base/error.hpp>

#include "office.hpp"

namespace failover {
namespace {

namespace thrift = apache::thrift;
namespace wire = thrift::protocol;

class TimestampService final : public thrift::TProcessor {
public:
    explicit TimestampService(Office& office) : office_(office) {}

    bool process(std::shared_ptr<wire::TProtocol> in, std::shared_ptr<wire::TProtocol> out,
                 void* /*connection*/) override {
        std::string method;
        wire::TMessageType message{};
        std::int32_t sequence = 0;
        in->readMessageBegin(method, message, sequence);
        const std::int32_t range = read_range(*in);
        try {
            if (method != "getTimestamp" && method != "getTimestamps") {
                throw std::runtime_error("no such method");
            }
            const std::int64_t first = office_.reserve(method == "getTimestamp" ? 1 : range);
            out->writeMessageBegin(method, wire::T_REPLY, sequence);
            out->writeFieldBegin("success", wire::T_I64, 0);
            out->writeI64(first);
            out->writeFieldStop();
        } catch (const std::runtime_error& error) {
            out->writeMessageBegin(method, wire::T_EXCEPTION, sequence);
            thrift::TApplicationException(error.what()).write(out.get());
        }
        out->getTransport()->flush();
        return true;
    }

private:
    static std::int32_t read_range(wire::TProtocol& in) {
        std::int32_t range = 0;
        std::string name;
        wire::TType type{};
        std::int16_t field = 0;
        for (in.readFieldBegin(name, type, field); type != wire::T_STOP;
             in.readFieldBegin(name, type, field)) {
            field == 1 && type == wire::T_I32 ? in.readI32(range) : in.skip(type);
        }
        return range;
    }

    Office& office_;
};

// Thrift calls this between opening the port and accepting the first connection, which is where a backup
// waits.
class ElectionGate final : public thrift::server::TServerEventHandler {
public:
    explicit ElectionGate(Office& office) : office_(office) {}

    void preServe() override {
        or_exit([this] { office_.await_election(); });
        std::cout << "the stand-in is now the master\n" << std::flush;
        std::thread([this] { or_exit([this] { office_.hold(); }); }).detach();
    }

private:
    // As Chronos does, it leaves with status 0 and counts on a supervisor.
    static void or_exit(const std::function<void()>& step) {
        try {
            step();
        } catch (const std::exception& error) {
            std::cerr << error.what() << '\n';
            std::_Exit(0);
        }
    }

    Office& office_;
};

// Keys that only the real server needs are passed over.
Settings read_configuration(const fs::path& file) {
    const Declarations keys{
        {.name = "zkQuorum", .required = true},
        {"clusterName", SettingType::name, "default-cluster"},
        {"sessionTimeout", SettingType::duration, "3000", "", {}, 100},
        {.name = "serverHost", .required = true},
        {"serverPort", SettingType::integer, "7911", "", {}, 1, 65535},
        {"zkAdvanceTimestamp", SettingType::integer, "26214400000", "", {}, 1, 1e15},
    };
    std::string text = read_file(file);
    text.erase(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    GivenValues values;
    for (const std::string& line : split(text, '\n')) {
        if (const Strings parts = split(line, '='); parts.size() == 2 && find_setting(keys, parts[0])) {
            values[parts[0]] = {parts[1]};
        }
    }
    return {keys, std::move(values), "key"};
}

void serve(const Strings& arguments) {
    const bool no_lease = arguments.size() == 2 && arguments[0] == "--no-lease";
    if (arguments.size() != (no_lease ? 2 : 1) || arguments.back().starts_with('-')) {
        throw InputError("usage: chronos-stand-in [--no-lease] chronos.cfg");
    }
    const Settings settings = read_configuration(arguments.back());
    const std::string host = settings.text("serverHost");
    const auto port = static_cast<int>(settings.integer("serverPort"));
    Office office({.quorum = settings.text("zkQuorum"),
                   .base = "/chronos/" + settings.text("clusterName"),
                   .host_port = fmt::format("{}_{}", host, port),
                   .session_timeout = settings.duration("sessionTimeout"),
                   .advance = settings.integer("zkAdvanceTimestamp"),
                   .no_lease = no_lease});

    constexpr int longest_text = 4096;
    constexpr int idle_ms = 3000;
    constexpr int javas_backlog = 50;
    const auto listener = std::make_shared<thrift::transport::TServerSocket>(host, port);
    listener->setRecvTimeout(idle_ms);
    listener->setAcceptBacklog(javas_backlog);
    thrift::server::TThreadedServer server(
        std::make_shared<TimestampService>(office), listener,
        std::make_shared<thrift::transport::TBufferedTransportFactory>(),
        std::make_shared<wire::TBinaryProtocolFactory>(longest_text, longest_text, /*strict_read=*/true,
                                                       /*strict_write=*/false));
    server.setServerEventHandler(std::make_shared<ElectionGate>(office));
    server.serve();
}

}  // namespace
}  // namespace failover

int main(int count, char** arguments) {
    std::signal(SIGPIPE, SIG_IGN);
    try {
        failover::serve({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        std::cerr << "chronos-stand-in: " << error.what() << '\n';
    }
    return 3;
}
