#include <failover/page/reports.hpp>
#include <failover/report/summary.hpp>

#include "commands.hpp"

namespace failover {

Subcommand report_command(CLI::App& app) {
    auto given = std::make_shared<std::string>();
    CLI::App* const parser = app.add_subcommand(
        "report", "Rebuild a run's result.json, report.html and junit.xml from its events");
    parser->add_option("RUN_DIR", *given, "The run's directory")->required();
    return {parser, [given] {
                const fs::path run_dir = fs::weakly_canonical(fs::absolute(*given));
                const auto [result, lab] = rebuild_reports(run_dir, program_invocation_name);
                std::cout << summary_text(result, run_dir, program_invocation_name, lab);
                return 0;
            }};
}

}  // namespace failover
