// Finds one of a system's services on a host, and says how an agent can find and start it. A signature is a
// <service> of conf/hosts/SYSTEM.xml. Objects are plain values.
#pragma once

#include <failover/discovery/host_view.hpp>

namespace failover {

struct FoundService {
    Element element;  // a <service> without `nodes` and `port`
    int port = 0;
    Strings addresses;  // on which that port is open; none for all
    Strings guesses;    // a sentence for each
};

Declarations signature_attributes();

// What the pattern's last group matched, if the pattern occurs in `text`.
std::optional<std::string> match(const std::string& pattern, const std::string& text);

// Nothing if no process that listens on the host fits the signature.
std::optional<FoundService> recognise(const Settings& signature, HostView& host);

}  // namespace failover
