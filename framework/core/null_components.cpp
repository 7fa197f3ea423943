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

template <typename Null, typename Interface>
void add_null(Catalog<Component<Interface>>& catalog, const char* name, const char* help) {
    catalog.add({.name = name,
                 .help = help,
                 .make = [](const Context&) { return std::make_unique<Null>(); },
                 .inert = true});
}

}  // namespace

void register_null_components(Registry& registry) {
    add_null<NullActionProvider>(registry.providers, "NullActionProvider", "Offers nothing.");
    add_null<NullDataValidator>(registry.validators, "NullDataValidator", "Checks no data.");
    add_null<NullClusterChecker>(registry.checkers, "NullClusterChecker", "Checks no health.");
    add_null<NullExternalTool>(registry.tools, "NullExternalTool", "Does nothing.");
}

}  // namespace failover
