// A Host read from a file in a temporary directory, with the process and machine faults.
#pragma once

#include <machine-failover/faults/machine/family.hpp>
#include <machine-failover/faults/process/family.hpp>
#include <tests/support/testing.hpp>

namespace failover {

class NodeFiles : public testing::Test {
protected:
    std::unique_ptr<Host> load(const std::string& elements) const {
        write_file(dir / "agent.xml", "<configuration><property name=\"state.dir\" value=\"state\"/>\n" +
                                          elements + "</configuration>");
        return std::make_unique<Host>(dir / "agent.xml", families);
    }

    TempDir dir;
    Families families{process_family(), machine_family()};
};

}  // namespace failover
