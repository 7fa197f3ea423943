// Three nodes. The first has an agent and suffers the faults; the others and the test itself send it traffic.
#pragma once

#include <tests/machine-failover/network/wire/wire.hpp>
#include <tests/support/testing.hpp>

namespace failover::wire {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;
using ::testing::SizeIs;

class Network : public ::testing::Test {
protected:
    explicit Network(Ip family = Ip::v4) : ip(family) {}

    void SetUp() override {
        node.start_agent(R"(<service name="db" port="7000"><run>exec sleep 600</run></service>)");
        // This also fills the neighbour tables, so that no later packet waits for them.
        for (const End& other : {peer, bystander, outsider}) {
            ASSERT_TRUE(reaches(other, self) && reaches(self, other));
        }
    }

    // Both expect a proof, and return its evidence.
    Json apply(const std::string& id, const std::string& type, const FaultParameters& params = {}) const {
        return proven(node.apply(id, type, params));
    }
    Json heal(const std::string& id) const { return proven(node.agent().heal(id)); }

    std::string tables() const { return node.shell("nft list tables").output; }

    // The least of several, which a busy machine can hardly raise.
    static double transit_ms(const End& from, const End& to, int port = 7100) {
        return percentile(transits_ms(send_datagrams(from, to, {.count = 20, .interval = 2ms, .port = port})),
                          0);
    }

    const Ip ip;
    Testbed bed{3};
    TestNode& node = bed[0];
    const End self = at(node, ip);
    const End peer = at(bed[1], ip);
    const End bystander = at(bed[2], ip);
    const End outsider = client(ip);

private:
    static Json proven(const Proof& proof) {
        EXPECT_TRUE(proof.proven) << proof;
        return proof.evidence;
    }
};

// The same, once over IPv4 and once over IPv6.
class EitherIp : public ::testing::WithParamInterface<Ip>, public Network {
protected:
    EitherIp() : Network(GetParam()) {}
};

}  // namespace failover::wire
