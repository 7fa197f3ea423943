#include <failover/load/plan/attributes.hpp>

namespace failover::load {
namespace {

constexpr double most_connections = 1e6;
constexpr double highest_rate = 1e7;
constexpr double gibibyte = 1 << 30;

Declarations timeout_attributes() {
    return {{.name = "timeout", .type = SettingType::duration, .fallback = "5s", .min = 1, .max = 3'600'000},
            {.name = "connect.timeout",
             .type = SettingType::duration,
             .fallback = "2s",
             .min = 1,
             .max = 3'600'000}};
}

Declarations common_attributes() {
    return timeout_attributes() +
           Declarations{{.name = "name"},
                        {.name = "weight", .type = SettingType::number, .fallback = "1", .max = 1e9},
                        {.name = "contains"},
                        {.name = "reply.limit",
                         .type = SettingType::bytes,
                         .fallback = "16m",
                         .min = 1,
                         .max = gibibyte}};
}

Declarations socket_attributes() {
    return {{.name = "address", .type = SettingType::list},
            {.name = "balance",
             .type = SettingType::choice,
             .fallback = "failover",
             .choices = {"failover", "spread"}},
            {.name = "reuse", .type = SettingType::boolean, .fallback = "true"},
            {.name = "no.delay", .type = SettingType::boolean, .fallback = "true"},
            {.name = "linger", .type = SettingType::duration, .fallback = "1s", .max = 60'000},
            {.name = "tls.verify", .type = SettingType::boolean, .fallback = "true"},
            {.name = "tls.ca", .type = SettingType::path},
            {.name = "tls.cert", .type = SettingType::path},
            {.name = "tls.key", .type = SettingType::secret_path}};
}

Declarations protocol_attributes(std::string_view element) {
    const Setting tls{.name = "tls", .type = SettingType::boolean};
    if (element == "http") {
        return socket_attributes() +
               Declarations{{.name = "url"},
                            {.name = "method", .type = SettingType::name, .fallback = "GET"},
                            {.name = "status", .type = SettingType::list, .fallback = "200-399"},
                            {.name = "body.file", .type = SettingType::path}};
    }
    if (element == "tcp") {
        return socket_attributes() +
               Declarations{tls,
                            {.name = "format",
                             .type = SettingType::choice,
                             .fallback = "text",
                             .choices = {"text", "hex"}},
                            {.name = "frame",
                             .type = SettingType::choice,
                             .fallback = "delimiter",
                             .choices = {"fixed", "delimiter", "length-prefix", "close"}},
                            {.name = "length", .type = SettingType::bytes, .min = 1},
                            {.name = "delimiter"},
                            {.name = "prefix.width",
                             .type = SettingType::integer,
                             .fallback = "4",
                             .min = 1,
                             .max = 8},
                            {.name = "prefix.order",
                             .type = SettingType::choice,
                             .fallback = "big",
                             .choices = {"big", "little"}},
                            {.name = "prefix.inclusive", .type = SettingType::boolean}};
    }
    if (element == "redis") {
        return socket_attributes() +
               Declarations{
                   tls, {.name = "user"}, {.name = "password.file", .type = SettingType::secret_path}};
    }
    return {{.name = "operation",
             .type = SettingType::choice,
             .fallback = "write",
             .choices = {"write", "read", "remove", "next"}},
            {.name = "node", .type = SettingType::name},
            {.name = "key"},
            {.name = "value"}};
}

}  // namespace

Declarations load_attributes() {
    return timeout_attributes() +
           Declarations{
               {.name = "connections",
                .type = SettingType::integer,
                .fallback = "8",
                .min = 1,
                .max = most_connections},
               {.name = "threads", .type = SettingType::integer, .fallback = "1", .min = 1, .max = 256},
               {.name = "rate", .type = SettingType::number, .min = 0.001, .max = highest_rate},
               {.name = "duration", .type = SettingType::duration, .fallback = "10s", .min = 1},
               {.name = "ramp", .type = SettingType::duration},
               {.name = "think", .type = SettingType::duration},
               {.name = "order",
                .type = SettingType::choice,
                .fallback = "weighted",
                .choices = {"weighted", "sequence"}},
               {.name = "batch", .type = SettingType::boolean, .fallback = "true"},
               {.name = "seed", .type = SettingType::integer, .fallback = "1"}};
}

Declarations stage_attributes() {
    return {{.name = "duration", .type = SettingType::duration, .min = 1, .required = true},
            {.name = "ramp", .type = SettingType::duration},
            {.name = "rate", .type = SettingType::number, .max = highest_rate},
            {.name = "connections", .type = SettingType::integer, .max = most_connections}};
}

Declarations worker_attributes() {
    return {{.name = "name", .type = SettingType::name},
            {.name = "node", .type = SettingType::name},
            {.name = "ssh"},
            {.name = "salt", .type = SettingType::name},
            {.name = "command"},
            {.name = "address"},
            {.name = "port", .type = SettingType::integer, .max = 65535},
            {.name = "program"},
            {.name = "jtl"}};
}

Declarations sampler_attributes(std::string_view element) {
    return common_attributes() + protocol_attributes(element);
}

}  // namespace failover::load
