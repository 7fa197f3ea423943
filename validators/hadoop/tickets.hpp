// One Kerberos login, held in memory: a ticket-granting ticket and the service tickets got with it. It
// belongs to one thread at a time. A call may wait for the KDC, and throws std::runtime_error with Kerberos's
// own words.
#pragma once

#include <map>
#include <memory>

#include <gssapi/gssapi.h>
#include <krb5.h>

#include <failover/base/files.hpp>
#include <failover/base/time.hpp>

namespace failover {

class Tickets {
public:
    // An empty `principal` is the keytab's first.
    static std::unique_ptr<Tickets> from_keytab(const fs::path& keytab, const std::string& principal);
    // A copy of the named ticket cache; with no name, of the user's. With `renew`, a renewal of its ticket.
    static std::unique_ptr<Tickets> from_cache(const std::string& name, bool renew);

    Tickets();
    Tickets(const Tickets&) = delete;
    Tickets& operator=(const Tickets&) = delete;
    ~Tickets();

    const std::string& cache_name() const { return cache_name_; }
    // When the first of its tickets ends.
    Instant end() const { return end_; }
    // A new SPNEGO token for HTTP/host. Only the first for a host asks the KDC.
    std::string token_for(const std::string& host);

private:
    void check(krb5_error_code code) const;
    void finish_login();
    void note_ends();

    std::unique_ptr<std::remove_pointer_t<krb5_context>, void (*)(krb5_context)> context_{nullptr,
                                                                                          krb5_free_context};
    krb5_ccache cache_ = nullptr;
    std::string cache_name_;
    gss_cred_id_t credential_ = GSS_C_NO_CREDENTIAL;
    std::map<std::string, gss_name_t> services_;  // kept, since making one asks the name server
    Instant end_;
};

}  // namespace failover
