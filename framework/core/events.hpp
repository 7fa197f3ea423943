// How a campaign tells the outside what happens. docs/formats.md lists the events.
#pragma once

#include <failover/base/json.hpp>

namespace failover {

constexpr int events_format = 1;

// Thread-safe. Emitting never waits for a reader and never throws.
class EventSink {
public:
    virtual ~EventSink() = default;

    // Adds `event` (the kind) and `time` (epoch milliseconds) to the object `fields`.
    virtual void emit(std::string_view kind, Json fields) = 0;

    // A sentence for the operator.
    void note(std::string_view message) { emit("note", {{"message", message}}); }
};

class NullEventSink final : public EventSink {
public:
    void emit(std::string_view /*kind*/, Json /*fields*/) override {}
};

}  // namespace failover
