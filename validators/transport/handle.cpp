#include <curl/curl.h>

#include <failover/transport/handle.hpp>

namespace failover {

CurlHandle make_curl_handle(const ClientOptions& options) {
    CurlHandle handle(curl_easy_init(), curl_easy_cleanup);
    curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
    // Or a name server that hangs would be waited for past the time-out.
    curl_easy_setopt(handle.get(), CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_PROXY, "");
    if (!options.ca.empty()) {
        curl_easy_setopt(handle.get(), CURLOPT_CAINFO, options.ca.c_str());
    }
    if (!options.cert.empty()) {
        curl_easy_setopt(handle.get(), CURLOPT_SSLCERT, options.cert.c_str());
    }
    if (!options.key.empty()) {
        curl_easy_setopt(handle.get(), CURLOPT_SSLKEY, options.key.c_str());
    }
    return handle;
}

std::string base_url(const Endpoint& endpoint, const ClientOptions& options) {
    return (options.tls ? "https://" : "http://") + endpoint.authority();
}

long milliseconds_until(Instant deadline) {
    return std::max(between(Clock::now(), deadline), 1ms).count();
}

}  // namespace failover
