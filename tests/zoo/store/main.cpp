// zoo_store BUG OWN_ADDRESS ADDRESS...: a replica of a small store with time-outs of milliseconds, which
// failover can test as if it were etcd. It keeps its files in the current directory.
#include <iostream>

#include "gateway.hpp"

namespace failover::zoo {
namespace {

[[noreturn]] void serve(Bug bug, const std::string& own, const Strings& addresses) {
    Peers peers(addresses);
    Gateway gateway;
    Replica replica(static_cast<int>(std::ranges::find(addresses, own) - addresses.begin()), peers, bug,
                    std::bind_front(&Gateway::answer, &gateway));
    for (Duration idle{};;) {
        gateway.wait(peers.descriptor(), idle);
        idle = replica.work();
        gateway.serve(replica);
    }
}

}  // namespace
}  // namespace failover::zoo

int main(int argc, char** argv) {
    using namespace failover;
    try {
        if (argc < 4 || !zoo::bugs_by_name.contains(argv[1])) {
            throw std::invalid_argument("usage: zoo_store BUG OWN_ADDRESS ADDRESS...");
        }
        zoo::serve(zoo::bugs_by_name.at(argv[1]), argv[2], Strings(argv + 3, argv + argc));
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
