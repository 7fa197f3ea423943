#include <array>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <failover/hadoop/installation.hpp>
#include <failover/hbase/admin.hpp>
#include <failover/hbase/rest_table.hpp>

namespace failover {

extern const char* const table_admin_source;

namespace {

fs::path admin_log(const Context& context) {
    return context.run_dir / "logs" / "hbase-admin.log";
}

// Empty if the site files are to say.
std::string zookeeper_quorum(const Context& context) {
    Strings servers;
    if (!site_files_of(context.settings)) {
        for (const Endpoint& endpoint : endpoints_or_none(context.topology, "zookeeper", 2181)) {
            servers.push_back(endpoint.authority());
        }
    }
    return join(servers, ",");
}

}  // namespace

std::string TableAdmin::obstacle(const Context& context) {
    std::call_once(looked_, [&] {
        const Descriptor nowhere = open_file("/dev/null", O_WRONLY);
        Command command = shell_command(context.settings.text("hbase.classpath.command"));
        command.errors = nowhere.get();
        const CommandResult result = run_command(command, 1min);
        class_path_ = trim(result.output);
        if (!result.ok() || class_path_.empty()) {
            obstacle_ = "hbase.classpath.command gave no class path: it " + result.describe();
        } else if (!find_program("java") || !find_program("javac")) {
            obstacle_ = "there is no JDK in PATH";
        }
    });
    return obstacle_;
}

void TableAdmin::start(const Context& context) {
    auto jvm = std::make_unique<Jvm>();
    write_file(jvm->directory / "TableAdmin.java", table_admin_source);
    std::string class_path = class_path_;
    for (const Setting& key : site_file_settings()) {
        class_path.insert(
            0, context.settings.given(key.name) ? context.settings.path(key.name).string() + ":" : "");
    }
    fs::create_directories(admin_log(context).parent_path());
    const Descriptor log = open_file(admin_log(context), O_WRONLY | O_CREAT | O_APPEND);
    jvm->process.emplace(Command{
        .argv = {"java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx256m",
                 "--add-opens=java.base/java.nio=ALL-UNNAMED", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                 "-cp", class_path, jvm->directory / "TableAdmin.java", context.settings.text("hbase.table"),
                 std::to_string(table_slices), zookeeper_quorum(context),
                 context.settings.path("kerberos.keytab"), context.settings.text("kerberos.principal")},
        .input = jvm->requests.read.get(),
        .output = jvm->answers.write.get(),
        .errors = log.get()});
    jvm->requests.read.close();
    jvm->answers.write.close();
    jvm_ = std::move(jvm);
}

std::optional<std::string> TableAdmin::await_answer(Instant deadline, const std::stop_token& stop) {
    std::string line;
    std::array<char, 4096> block;
    pollfd answers{.fd = jvm_->answers.read.get(), .events = POLLIN};
    while (!line.ends_with('\n')) {
        if (stop.stop_requested() || Clock::now() >= deadline) {
            return std::nullopt;
        }
        if (poll(&answers, 1, 50) > 0) {
            const ssize_t size = read(answers.fd, block.data(), block.size());
            if (size <= 0) {
                return std::nullopt;
            }
            line.append(block.data(), size);
        }
    }
    return line;
}

Proof TableAdmin::run(const Context& context, Json request, Duration timeout, const std::stop_token& stop) {
    if (const std::string reason = obstacle(context); !reason.empty()) {
        return {false, {{"reason", reason}}};
    }
    const std::scoped_lock lock(mutex_);
    if (!jvm_ || jvm_->process->wait(0ms)) {
        start(context);
    }
    // It gives up a little sooner, so that it can say why.
    request["deadline"] = epoch_ms() + (timeout * 9 / 10).count();
    write_all(jvm_->requests.write.get(), to_text(request) + "\n");
    const std::optional<std::string> line = await_answer(Clock::now() + timeout, stop);
    if (!line) {
        const bool ended = jvm_->process->wait(100ms).has_value();
        jvm_.reset();
        return {
            false,
            {{"reason", ended ? "HBase's Java client ended; its log ends: " + tail_file(admin_log(context), 5)
                              : "HBase's Java client gave no answer in " + format_duration(timeout)}}};
    }
    Json evidence = parse_json(*line, "the answer of HBase's Java client");
    const bool proven = !evidence.contains("reason");
    return {proven, std::move(evidence)};
}

}  // namespace failover
