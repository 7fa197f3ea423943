#include <failover/core/registry.hpp>

namespace failover {
namespace {

class NullActionProvider final : public ActionProvider {
public:
    std::vector<Offer> offers() override { return {}; }
};

class NullDataValidator final : public DataValidator {
public:
    void start(std::int64_t /*task*/) override {}
    bool await_successes(Duration /*timeout*/, const std::stop_token& /*stop*/) override { return true; }
    void stop() override {}
    Judgement verdict(const Timeline& /*timeline*/, const std::stop_token& /*stop*/) override { return {}; }
};

class NullClusterChecker final : public ClusterChecker {
public:
    Members members() override { return {}; }
    Health check() override { return {}; }
};

class NullExternalTool final : public ExternalTool {
public:
    bool judges() const override { return false; }
    void start() override {}
    Judgement finish(const std::stop_token& /*stop*/) override { return {}; }
};

template <typename Null>
std::unique_ptr<Null> make_null(const Context& /*context*/) {
    return std::make_unique<Null>();
}

}  // namespace

void register_null_components(Registry& registry) {
    registry.providers.add({"NullActionProvider", "Offers nothing.", {}, make_null<NullActionProvider>});
    registry.validators.add({"NullDataValidator", "Checks no data.", {}, make_null<NullDataValidator>});
    registry.checkers.add({"NullClusterChecker", "Checks no health.", {}, make_null<NullClusterChecker>});
    registry.tools.add({"NullExternalTool", "Does nothing.", {}, make_null<NullExternalTool>});
}

}  // namespace failover
