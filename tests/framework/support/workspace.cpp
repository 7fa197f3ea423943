#include <tests/framework/support/workspace.hpp>

namespace failover {

std::vector<Json> records_in(const fs::path& file, const std::string& kind) {
    std::vector<Json> records;
    for (const std::string& line : split(fs::exists(file) ? read_file(file) : "", '\n')) {
        const Json record = Json::parse(line, nullptr, false);
        if (record.is_object() && record.at("event") == kind) {
            records.push_back(record);
        }
    }
    return records;
}

fs::path Workspace::configure(const std::string& content) const {
    write_file(*this / "Failover.xml", "<configuration>\n" + content + "\n</configuration>\n");
    return *this / "Failover.xml";
}

FinishedRun Workspace::run(Strings arguments) {
    const fs::path dir = *this / ("run" + std::to_string(++runs_));
    arguments.insert(arguments.end(), {"--out", dir});
    return {run_failover(std::move(arguments), 280s), dir};
}

fs::path example_file(const std::string& name) {
    return source_path("conf/examples") / name / "Failover.xml";
}

std::string single_redis_lab() {
    return R"(
  <property name="system" value="redis"/>
  <property name="rounds" value="1"/>
  <property name="task.period" value="0"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="var.appendonly" value="yes"/>
  <cluster lab="true">
    <service name="redis" nodes="n1" port="6379">
      <file path="redis.conf">
        bind ${node.address}
        protected-mode no
        appendonly ${var.appendonly}
        appendfsync always
      </file>
      <start>redis-server ${service.dir}/redis.conf</start>
    </service>
  </cluster>
)";
}

}  // namespace failover
