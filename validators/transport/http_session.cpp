#include <curl/curl.h>

#include <failover/transport/http_session.hpp>

namespace failover {
namespace {

constexpr std::size_t largest_answer = std::size_t{64} << 20;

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

HttpSession::HttpSession(const Endpoint& endpoint, const ClientOptions& options) : HttpSession("", options) {
    url_ = [endpoint, options] { return base_url(endpoint, options); };
}

HttpSession::HttpSession(std::string url, const ClientOptions& options)
    : url_([url = std::move(url)] { return url; }), handle_(make_curl_handle(options)) {
    curl_easy_setopt(handle_.get(), CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle_.get(), CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle_.get(), CURLOPT_WRITEFUNCTION, collect_body);
    curl_easy_setopt(handle_.get(), CURLOPT_PREREQFUNCTION, allow_one_attempt);
}

HttpAnswer HttpSession::post(const std::string& path, const std::string& body, const Strings& headers,
                             Instant deadline) {
    return send({"POST", path, body, headers}, deadline);
}

HttpAnswer HttpSession::send(const HttpRequest& request, Instant deadline) {
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> lines(nullptr, curl_slist_free_all);
    for (const std::string& header : request.headers) {
        lines.reset(curl_slist_append(lines.release(), header.c_str()));
    }
    HttpAnswer answer;
    CURL* const curl = handle_.get();
    curl_easy_setopt(curl, CURLOPT_URL,
                     (request.target.starts_with('/') ? url_() + request.target : request.target).c_str());
    if (request.method == "GET" || request.method == "DELETE") {
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    } else {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines.get());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, milliseconds_until(deadline));
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, &answer);
    if (const CURLcode code = curl_easy_perform(curl); code == CURLE_OK) {
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
        const char* location = nullptr;
        curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
        answer.location = location == nullptr ? "" : location;
        curl_header* challenge = nullptr;
        if (curl_easy_header(curl, "WWW-Authenticate", 0, CURLH_HEADER, -1, &challenge) == CURLHE_OK) {
            answer.challenge = challenge->value;
        }
    } else {
        answer.error = code == CURLE_ABORTED_BY_CALLBACK ? "connection lost" : curl_easy_strerror(code);
    }
    return answer;
}

std::string url_encoded(std::string_view text) {
    const std::string terminated(text);
    const std::unique_ptr<char, void (*)(void*)> encoded(curl_easy_escape(nullptr, terminated.c_str(), 0),
                                                         curl_free);
    return encoded.get();
}

}  // namespace failover
