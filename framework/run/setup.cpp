#include <failover/alert/alerter.hpp>
#include <failover/base/random.hpp>
#include <failover/campaign/campaign.hpp>
#include <failover/hosts/cluster_element.hpp>
#include <failover/run/run_directory.hpp>
#include <failover/run/run_limits.hpp>
#include <failover/run/setup.hpp>
#include <failover/run/size_limits.hpp>
#include <failover/store/collector.hpp>
#include <failover/web/live_page.hpp>

namespace failover {
namespace {

std::unique_ptr<Cluster> make_cluster(const Registry& registry, const Config& config,
                                      const Settings& settings, const fs::path& run_dir) {
    Strings elements{"cluster", "action", "task"};
    for (const auto& tool : registry.tools.all()) {
        if (!tool.element.empty()) {
            elements.push_back(tool.element);
        }
    }
    config.allow_elements(elements);
    check_size_limits(config);
    return chosen_cluster_kind(registry, config).make(config, settings, run_dir);
}

Declarations unattended_settings() {
    return RunLimits::settings() + store_settings() + Alerter::settings() + Collector::settings();
}

}  // namespace

Declarations all_settings(const Registry& registry) {
    return campaign_settings() + output_settings() + LivePage::settings() + unattended_settings() +
           registry.settings();
}

Setup::Setup(const Registry& registry, const fs::path& file, const Strings& overrides, EventSink& events,
             const fs::path& run_dir)
    : config(Config::load(file, overrides)),
      settings(config.settings(all_settings(registry))),
      cluster(make_cluster(registry, config, settings, run_dir)),
      context{config, settings, cluster->topology(), registry, events, nullptr, run_dir, random_token(4)} {
    check_size_limits(config, context.topology.nodes.size());
}

void Setup::validate() const {
    Campaign(context).check_plans();
    const Alerter checked(config, settings);
}

}  // namespace failover
