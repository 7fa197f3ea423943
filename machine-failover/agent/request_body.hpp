// The JSON object that comes with a request, read strictly. Every error is an InputError.
#pragma once

#include <machine-failover/protocol/messages.hpp>

namespace failover {

class RequestBody {
public:
    // No text is an empty object. A field that `known` does not list is an error.
    RequestBody(std::string_view text, const Strings& known);

    bool has(const std::string& field) const { return fields_.contains(field); }
    // Empty if it is absent.
    std::string text(const std::string& field) const;
    Duration lease(Duration longest) const;
    // Numbers and booleans become text, and arrays become comma-separated lists.
    FaultParameters params() const;

private:
    Json fields_;
};

}  // namespace failover
