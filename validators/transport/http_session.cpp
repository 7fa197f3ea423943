#include <curl/curl.h>

#include <failover/transport/http_session.hpp>

namespace failover {
namespace {

constexpr std::size_t largest_answer = std::size_t{16} << 20;

std::size_t collect_body(char* bytes, std::size_t /*one*/, std::size_t count, void* answer) {
    std::string& body = static_cast<HttpAnswer*>(answer)->body;
    body.append(bytes, count);
    return body.size() <= largest_answer ? count : 0;
}

// When a kept connection dies, libcurl sends the request again on a new one. The first may have arrived.
int allow_one_attempt(void* answer, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) {
    return std::exchange(static_cast<HttpAnswer*>(answer)->sent, true) ? CURL_PREREQFUNC_ABORT
                                                                       : CURL_PREREQFUNC_OK;
}

}  // namespace

HttpSession::HttpSession(const Endpoint& endpoint, const ClientOptions& options)
    : url_(base_url(endpoint, options)), handle_(make_curl_handle(options)) {
    curl_easy_setopt(handle_.get(), CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle_.get(), CURLOPT_WRITEFUNCTION, collect_body);
    curl_easy_setopt(handle_.get(), CURLOPT_PREREQFUNCTION, allow_one_attempt);
}

HttpAnswer HttpSession::post(const std::string& path, const std::string& body, const Strings& headers,
                             Instant deadline) {
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> lines(nullptr, curl_slist_free_all);
    for (const std::string& header : headers) {
        lines.reset(curl_slist_append(lines.release(), header.c_str()));
    }
    HttpAnswer answer;
    CURL* const curl = handle_.get();
    curl_easy_setopt(curl, CURLOPT_URL, (url_ + path).c_str());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines.get());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, milliseconds_until(deadline));
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, &answer);
    if (const CURLcode code = curl_easy_perform(curl); code == CURLE_OK) {
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
    } else {
        answer.error = code == CURLE_ABORTED_BY_CALLBACK ? "connection lost" : curl_easy_strerror(code);
    }
    return answer;
}

}  // namespace failover
