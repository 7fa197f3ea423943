// libFuzzer's way into the parser that the environment variable PARSER names.
#include <cstdint>
#include <cstdlib>

#include <tests/fuzz/trial.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    static const failover::fuzz::Trial trial = [] {
        const char* const name = std::getenv("PARSER");
        failover::fuzz::require(name != nullptr, "PARSER names a folder of tests/fuzz/corpus");
        return failover::fuzz::trials().at(name);
    }();
    trial({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
