// The faults that stop every packet of some traffic. They differ only in which traffic that is.
#include <failover/base/error.hpp>
#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/table_fault.hpp>

namespace failover::network {
namespace {

class Cut : public TableFault {
protected:
    virtual Verdict verdict(const Settings& params) const {
        return params.text("mode") == "reject" ? Verdict::reject : Verdict::drop;
    }

    void install(Injection& injection, const Table& table, const Traffic& traffic) const final {
        within_network(injection, [&] {
            table.create(traffic, Hook::cut, {verdict(injection.params())}, injection.entry().lease_left);
        });
    }

    Proof observe(const Settings& /*params*/, const ProbePath& path) const final { return observe_cut(path); }
    bool observes_every_peer() const final { return true; }
};

class Partition final : public Cut {
    Traffic traffic(const Injection& injection) const override {
        Traffic chosen = read_traffic(injection);
        chosen.directions = directions_named(injection.params().text("direction"));
        return chosen;
    }
};

class NetworkDown final : public Cut {
    Traffic traffic(const Injection& injection) const override { return read_traffic(injection); }
    Verdict verdict(const Settings& /*params*/) const override { return Verdict::drop; }
};

class BlockPort final : public Cut {
    Traffic traffic(const Injection& injection) const override {
        std::int64_t port = injection.params().integer("port");
        if (port == 0 && injection.has_service()) {
            port = injection.service().port();
        }
        if (port == 0) {
            throw InputError("BlockPort needs 'port', or a service that declares its port");
        }
        Traffic chosen = read_traffic(injection);
        chosen.ports = {static_cast<std::uint16_t>(port)};
        chosen.port_end = PortEnd::destination;
        chosen.directions = {Direction::in};
        return chosen;
    }
};

class DnsFailure final : public Cut {
    Traffic traffic(const Injection& injection) const override {
        Traffic chosen = read_traffic(injection);
        chosen.ports = {53, 853};
        chosen.includes_loopback = true;  // where a stub resolver listens
        // A resolver learns at once that its query was dropped, so to make it wait, the answer is dropped.
        const bool refuse = verdict(injection.params()) == Verdict::reject;
        chosen.port_end = refuse ? PortEnd::destination : PortEnd::source;
        chosen.directions = {refuse ? Direction::out : Direction::in};
        return chosen;
    }
};

}  // namespace

FaultPointer make_partition() {
    return std::make_shared<Partition>();
}

FaultPointer make_network_down() {
    return std::make_shared<NetworkDown>();
}

FaultPointer make_block_port() {
    return std::make_shared<BlockPort>();
}

FaultPointer make_dns_failure() {
    return std::make_shared<DnsFailure>();
}

}  // namespace failover::network
