// The agent's file: its keys and its <service> elements. Every error is an InputError with its origin.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

Declarations agent_keys(const Families& families);
ListenAddress read_listen_address(const Settings& settings);
Lifelines read_lifelines(const Settings& settings);
std::unique_ptr<HostService> read_service(const Host& host, const Element& element);

}  // namespace failover
