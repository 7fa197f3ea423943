// HDFS's client and checker against a real KDC, and a stand-in NameNode that checks each login.
#include <fmt/core.h>
#include <gssapi/gssapi.h>

#include <failover/base/base64.hpp>
#include <failover/core/unobservable.hpp>
#include <failover/hdfs/hdfs.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover {
namespace {

bool accepts_login(const std::string& request) {
    constexpr std::string_view header = "Authorization: Negotiate ";
    const std::size_t at = request.find(header);
    if (at == std::string::npos) {
        return false;
    }
    std::string token =
        from_base64(request.substr(at + header.size(), request.find('\r', at) - at - header.size()));
    gss_buffer_desc given{token.size(), token.data()};
    gss_buffer_desc answer{};
    gss_ctx_id_t exchange = GSS_C_NO_CONTEXT;
    OM_uint32 minor = 0;
    const OM_uint32 major =
        gss_accept_sec_context(&minor, &exchange, GSS_C_NO_CREDENTIAL, &given, GSS_C_NO_CHANNEL_BINDINGS,
                               nullptr, nullptr, &answer, nullptr, nullptr, nullptr);
    gss_release_buffer(&minor, &answer);
    gss_delete_sec_context(&minor, &exchange, GSS_C_NO_BUFFER);
    return major == GSS_S_COMPLETE;
}

class SecuredHdfs : public testing::Test {
protected:
    static constexpr Duration ticket_life = 9s;

    void SetUp() override {
        register_hdfs(registry);
        const int port = load::unused_port();
        write_file(dir / "krb5.conf", fmt::format(R"([libdefaults]
            default_realm = LAB
            dns_canonicalize_hostname = false
            dns_lookup_kdc = false
            qualify_shortname = ""
            clockskew = 1
            udp_preference_limit = 1
            [realms]
            LAB = {{
                kdc = 127.0.0.1:{1}
                kdc_listen = 127.0.0.1:{1}
                kdc_tcp_listen = 127.0.0.1:{1}
                database_name = {0}/db
                key_stash_file = {0}/stash
                max_life = {2}s
                max_renewable_life = 1h
            }})",
                                                  dir.path().string(), port, ticket_life / 1s));
        for (const auto& [name, file] : std::map<const char*, std::string>{{"KRB5_CONFIG", "krb5.conf"},
                                                                           {"KRB5_KDC_PROFILE", "krb5.conf"},
                                                                           {"KRB5_KTNAME", "server.keytab"},
                                                                           {"KRB5CCNAME", "cache"},
                                                                           {"KRB5RCACHEDIR", ""}}) {
            setenv(name, (dir / file).c_str(), 1);
        }
        shell(
            "kdb5_util create -s -P master\n"
            "for name in tester HTTP/127.0.0.1; do kadmin.local addprinc -randkey +requires_preauth $name; "
            "done\n"
            "kadmin.local ktadd -k old.keytab tester; kadmin.local ktadd -k tester.keytab tester\n"
            "kadmin.local ktadd -k server.keytab HTTP/127.0.0.1");
        kdc.emplace(Command{.argv = {"krb5kdc", "-n"}});
        load::await_port(port);
    }

    void shell(const std::string& script) const {
        Command command = shell_command("set -e; PATH=$PATH:/usr/sbin\n" + script);
        command.directory = dir.path();
        const CommandResult result = run_command(command, 60s);
        ASSERT_TRUE(result.ok()) << result.describe();
    }

    void connect(const std::string& keytab) {
        const Strings address = split(namenode.address(), ':');
        topology = {.nodes = {{"n1", address[0]}}, .services = {{"namenode", {"n1"}, std::stoi(address[1])}}};
        config =
            Config::from_overrides({"client.timeout=30s", "client.user=other",
                                    "kerberos.keytab=" + (keytab.empty() ? "" : (dir / keytab).string())});
        settings = config.settings(registry.settings());
        client = nullptr;
        checker = nullptr;
        checker = make_hdfs_checker(context);
        client = make_hdfs_client(context, "");
    }

    void expect_to_outlast_two_tickets() {
        int sent = 0;
        for (const Instant end = Clock::now() + ticket_life * 2 + 1s; Clock::now() < end; ++sent) {
            ASSERT_EQ(checker->check().problem, "");
            const Reply reply = client->remove("key");
            ASSERT_EQ(reply.outcome, Outcome::ok) << reply.error;
        }
        EXPECT_EQ(deletes, sent) << "none was sent twice";
    }

    void answer(load::TcpServer::Peer& peer, const std::string& request) {
        deletes += request.starts_with("DELETE") ? 1 : 0;
        std::string status = "200 OK";
        std::string body = R"({"boolean":true})";
        if (request.starts_with("GET /jmx")) {
            body =
                R"({"beans":[{"State":"active","SecurityEnabled":true,"FSState":"Operational","NumLiveDataNodes":1,
                                 "NumDeadDataNodes":1,"NumInMaintenanceDeadDataNodes":1}]})";
        } else if (!accepts_login(request) || request.find("user.name") != std::string::npos) {
            status = "401 Unauthorized\r\nWWW-Authenticate: Negotiate";
        } else if (request.find("/observed") != std::string::npos) {
            status = "403 Forbidden";
            body = R"({"RemoteException":{"exception":"ObserverRetryOnActiveException"}})";
        }
        peer.write(fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n{}", status, body.size(), body));
    }

    TempDir dir;
    std::optional<Subprocess> kdc;
    std::atomic<int> deletes = 0;
    load::TcpServer namenode{[this](load::TcpServer::Peer& peer) {
        for (std::string request; !(request = peer.read()).empty();) {
            answer(peer, request);
        }
    }};
    Config config;
    Settings settings;
    Topology topology;
    Registry registry;
    NullEventSink events;
    Context context{config, settings, topology, registry, events};
    std::unique_ptr<ClusterChecker> checker;
    std::unique_ptr<Client> client;
};

TEST_F(SecuredHdfs, AKeytabOutlastsItsTicketsUntilTheKdcIsLost) {
    connect("tester.keytab");
    EXPECT_EQ(client->remove("key").outcome, Outcome::ok) << "even before any check";
    deletes = 0;
    expect_to_outlast_two_tickets();
    EXPECT_EQ(client->remove("observed").outcome, Outcome::fail);

    kdc.reset();
    const auto check_for_a_while = [&] {
        wait_for([&] { return !checker->check().healthy(); }, ticket_life);
    };
    EXPECT_THROW(check_for_a_while(), Unobservable) << "the cluster is not blamed";
}

TEST_F(SecuredHdfs, TheUsersTicketIsRenewed) {
    shell("kinit -r 1h -k -t tester.keytab tester");
    connect("");
    expect_to_outlast_two_tickets();
}

TEST_F(SecuredHdfs, AWrongLoginIsNamedByTheFirstCheck) {
    write_file(dir / "text.keytab", "not a keytab");
    const std::map<std::string, std::string> causes{{"old.keytab", "old.keytab: Preauthentication failed"},
                                                    {"none.keytab", "none.keytab' not found"},
                                                    {"text.keytab", "Unsupported key table format"},
                                                    {"", "run `kinit`, or set kerberos.keytab"}};
    for (const auto& [keytab, cause] : causes) {
        connect(keytab);
        EXPECT_THAT(input_error_of([&] { checker->check(); }), HasSubstr(cause));
    }
    shell("kadmin.local cpw -randkey HTTP/127.0.0.1");
    connect("tester.keytab");
    EXPECT_THAT(input_error_of([&] { checker->check(); }), HasSubstr("127.0.0.1 refuses the Kerberos login"));
    EXPECT_EQ(deletes, 0);
}

}  // namespace
}  // namespace failover
