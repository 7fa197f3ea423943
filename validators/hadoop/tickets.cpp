#include <array>

#include <gssapi/gssapi_ext.h>

#include <failover/hadoop/tickets.hpp>

namespace failover {
namespace {

template <typename Release>
class AtExit {
public:
    explicit AtExit(Release release) : release_(std::move(release)) {}
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;
    ~AtExit() { release_(); }

private:
    Release release_;
};

// The minor status has Kerberos's own reason.
void check_gss(OM_uint32 major, OM_uint32 minor) {
    if (GSS_ERROR(major) == 0) {
        return;
    }
    OM_uint32 ignored = 0;
    OM_uint32 more = 0;
    gss_buffer_desc text{};
    gss_display_status(&ignored, minor != 0 ? minor : major, minor != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE,
                       GSS_C_NO_OID, &more, &text);
    const AtExit release([&] { gss_release_buffer(&ignored, &text); });
    throw std::runtime_error(std::string(static_cast<const char*>(text.value), text.length));
}

}  // namespace

Tickets::Tickets() {
    krb5_context context = nullptr;
    check(krb5_init_context(&context));
    context_.reset(context);
    check(krb5_cc_new_unique(context, "MEMORY", nullptr, &cache_));
    cache_name_ = std::string("MEMORY:") + krb5_cc_get_name(context, cache_);
}

Tickets::~Tickets() {
    OM_uint32 ignored = 0;
    for (auto& [host, name] : services_) {
        gss_release_name(&ignored, &name);
    }
    gss_release_cred(&ignored, &credential_);
    krb5_cc_destroy(context_.get(), cache_);
}

void Tickets::check(krb5_error_code code) const {
    if (code != 0) {
        const char* const message = krb5_get_error_message(context_.get(), code);
        const AtExit release([&] { krb5_free_error_message(context_.get(), message); });
        throw std::runtime_error(message);
    }
}

std::unique_ptr<Tickets> Tickets::from_keytab(const fs::path& keytab, const std::string& principal) {
    auto tickets = std::make_unique<Tickets>();
    auto* const context = tickets->context_.get();
    krb5_keytab keys = nullptr;
    tickets->check(krb5_kt_resolve(context, ("FILE:" + keytab.string()).c_str(), &keys));
    krb5_keytab_entry entry{};
    krb5_get_init_creds_opt* options = nullptr;
    krb5_creds ticket{};
    const AtExit release([&] {
        krb5_free_cred_contents(context, &ticket);
        krb5_get_init_creds_opt_free(context, options);
        krb5_free_keytab_entry_contents(context, &entry);
        krb5_kt_close(context, keys);
    });
    if (principal.empty()) {
        krb5_kt_cursor cursor = nullptr;
        tickets->check(krb5_kt_start_seq_get(context, keys, &cursor));
        const AtExit end([&] { krb5_kt_end_seq_get(context, keys, &cursor); });
        tickets->check(krb5_kt_next_entry(context, keys, &entry, &cursor));
    } else {
        tickets->check(krb5_parse_name(context, principal.c_str(), &entry.principal));
    }
    tickets->check(krb5_get_init_creds_opt_alloc(context, &options));
    tickets->check(krb5_get_init_creds_opt_set_out_ccache(context, options, tickets->cache_));
    tickets->check(krb5_get_init_creds_keytab(context, &ticket, entry.principal, keys, 0, nullptr, options));
    tickets->finish_login();
    return tickets;
}

std::unique_ptr<Tickets> Tickets::from_cache(const std::string& name, bool renew) {
    auto tickets = std::make_unique<Tickets>();
    auto* const context = tickets->context_.get();
    krb5_ccache source = nullptr;
    tickets->check(name.empty() ? krb5_cc_default(context, &source)
                                : krb5_cc_resolve(context, name.c_str(), &source));
    krb5_principal owner = nullptr;
    krb5_creds ticket{};
    const AtExit release([&] {
        krb5_free_cred_contents(context, &ticket);
        krb5_free_principal(context, owner);
        krb5_cc_close(context, source);
    });
    tickets->check(krb5_cc_get_principal(context, source, &owner));
    tickets->check(krb5_cc_initialize(context, tickets->cache_, owner));
    if (renew) {
        tickets->check(krb5_get_renewed_creds(context, &ticket, owner, source, nullptr));
        tickets->check(krb5_cc_store_cred(context, tickets->cache_, &ticket));
    } else {
        tickets->check(krb5_cc_copy_creds(context, source, tickets->cache_));
    }
    tickets->finish_login();
    return tickets;
}

void Tickets::finish_login() {
    OM_uint32 minor = 0;
    OM_uint32 seconds = 0;
    gss_key_value_element_desc cache{"ccache", cache_name_.c_str()};
    const gss_key_value_set_desc store{1, &cache};
    OM_uint32 major = gss_acquire_cred_from(&minor, GSS_C_NO_NAME, GSS_C_INDEFINITE, GSS_C_NO_OID_SET,
                                            GSS_C_INITIATE, &store, &credential_, nullptr, nullptr);
    check_gss(major, minor);
    major = gss_inquire_cred(&minor, credential_, nullptr, &seconds, nullptr, nullptr);
    if (GSS_ERROR(major) != 0 || seconds == 0) {
        throw std::runtime_error("the ticket has expired");
    }
    end_ = Clock::now() + std::chrono::seconds(seconds);
}

// A service's ticket may end before the login does.
void Tickets::note_ends() {
    auto* const context = context_.get();
    krb5_timestamp now = 0;
    check(krb5_timeofday(context, &now));
    krb5_cc_cursor cursor = nullptr;
    check(krb5_cc_start_seq_get(context, cache_, &cursor));
    for (krb5_creds ticket{}; krb5_cc_next_cred(context, cache_, &cursor, &ticket) == 0;
         krb5_free_cred_contents(context, &ticket)) {
        const krb5_data& service = ticket.server->data[0];
        if (std::string_view(service.data, service.length) == "HTTP" && ticket.times.endtime > now) {
            end_ = std::min(end_, Clock::now() + std::chrono::seconds(ticket.times.endtime - now));
        }
    }
    krb5_cc_end_seq_get(context, cache_, &cursor);
}

std::string Tickets::token_for(const std::string& host) {
    OM_uint32 minor = 0;
    gss_name_t& service = services_[host];
    const bool is_new = service == GSS_C_NO_NAME;
    if (is_new) {
        std::string name = "HTTP@" + host;
        gss_buffer_desc text{name.size(), name.data()};
        const OM_uint32 major = gss_import_name(&minor, &text, GSS_C_NT_HOSTBASED_SERVICE, &service);
        check_gss(major, minor);
    }
    gss_ctx_id_t exchange = GSS_C_NO_CONTEXT;
    gss_buffer_desc token{};
    const AtExit release([&] {
        OM_uint32 ignored = 0;
        gss_release_buffer(&ignored, &token);
        gss_delete_sec_context(&ignored, &exchange, GSS_C_NO_BUFFER);
    });
    std::array<char, 6> spnego_id{0x2b, 0x06, 0x01, 0x05, 0x05, 0x02};
    gss_OID_desc spnego{spnego_id.size(), spnego_id.data()};
    const OM_uint32 major =
        gss_init_sec_context(&minor, credential_, &exchange, service, &spnego, 0, GSS_C_INDEFINITE,
                             GSS_C_NO_CHANNEL_BINDINGS, GSS_C_NO_BUFFER, nullptr, &token, nullptr, nullptr);
    check_gss(major, minor);
    if (is_new) {
        note_ends();
    }
    return {static_cast<const char*>(token.value), token.length};
}

}  // namespace failover
