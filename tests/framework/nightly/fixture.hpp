// A one-Redis lab with short tasks, its output.dir, and servers that receive alerts.
#pragma once

#include <failover/store/store.hpp>

#include "running.hpp"

namespace failover {

class Receivers {
public:
    Receivers() {
        Command certify = shell_command(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out "
            "cert.pem "
            "-subj /CN=receivers -addext subjectAltName=IP:127.0.0.1");
        certify.directory = dir_.path();
        EXPECT_TRUE(run_command(certify, 60s).ok());
        write_file(dir_ / "password", "\xEF\xBB\xBFsw0rdfish\r\n");
        servers_.emplace(Command{
            .argv = {"/usr/bin/python3", source_path("tests/framework/nightly/receivers.py"), dir_.path()}});
        EXPECT_TRUE(wait_for([&] { return fs::exists(dir_ / "ports.json"); }, 60s));
    }

    // `server` is one of those in receivers.py.
    std::string url(const std::string& scheme, const std::string& server) const {
        return scheme + "://127.0.0.1:" + to_text(Json::parse(read_file(dir_ / "ports.json")).at(server));
    }

    // The keys for mail to `server`, with a login.
    Strings mail_keys(const std::string& server) const {
        return {"alert.smtp.url=" + url(server == "smtps" ? "smtps" : "smtp", server),
                "alert.smtp.user=robot",
                "alert.smtp.password.file=" + (dir_ / "password").string(),
                "alert.tls.ca=" + (dir_ / "cert.pem").string(),
                "alert.email.from=Failover <failover@example.org>",
                "alert.email.to=ops@example.org, dev@example.org"};
    }

    std::string webhook_key(const std::string& path = "/") const {
        return "alert.webhook.url=" + url("http", "webhook") + path;
    }
    std::vector<Json> got(const std::string& kind) const { return records_in(dir_ / "received.jsonl", kind); }
    bool await(const std::string& kind, std::size_t count) const {
        return wait_for([&] { return got(kind).size() >= count; }, 120s);
    }

private:
    TempDir dir_;
    std::optional<Subprocess> servers_;
};

inline Strings operator+(Strings first, const Strings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline Strings with_keys(Strings arguments, const Strings& keys) {
    for (const std::string& key : keys) {
        arguments.insert(arguments.end(), {"-D", key});
    }
    return arguments;
}

// "RUN TIMESTAMP VERDICT" of every task in a store.
inline Strings tasks_in(const fs::path& output_dir) {
    Strings tasks;
    for (const Json& row : Store(output_dir / store_name)
                               .database()
                               .query("SELECT run || ' ' || time || ' ' || verdict FROM tasks ORDER BY 1")) {
        tasks.push_back(row[0]);
    }
    return tasks;
}

class Nightly : public testing::Test {
protected:
    static constexpr const char* brief_pause =
        R"(<action type="PauseProcess" target="n1" duration="100ms"/>)";
    static constexpr const char* long_pause = R"(<action type="PauseProcess" target="n1" duration="10m"/>)";
    static constexpr const char* data_loss = R"(<property name="var.appendonly" value="no"/>
        <action type="KillProcess" target="n1" duration="100ms"/>)";

    Nightly() {
        setenv("no_proxy", "127.0.0.1", 1);
        setenv("XDG_STATE_HOME", (workspace / "state").c_str(), 1);
    }

    // The arguments of `failover` for a campaign.
    Strings campaign(const std::string& content, const Strings& keys = {},
                     const char* command = "run") const {
        return with_keys({command, workspace.configure(single_redis_lab() + content)},
                         Strings{"output.dir=" + runs.string(), "http.port=-1"} + keys);
    }

    Json result() const { return Json::parse(read_file(latest / "result.json")); }
    std::vector<Json> events(const std::string& kind) const {
        return records_in(latest / "events.jsonl", kind);
    }
    bool await_events(const std::string& kind, std::size_t count) const {
        return wait_for([&] { return events(kind).size() >= count; }, 120s);
    }

    Workspace workspace;
    const fs::path runs = workspace / "the runs";
    const fs::path latest = runs / "latest";
};

}  // namespace failover
