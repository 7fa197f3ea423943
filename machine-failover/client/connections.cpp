#include <array>

#include <curl/curl.h>
#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <machine-failover/client/connections.hpp>
#include <machine-failover/client/garbled_answer.hpp>

namespace failover {
namespace {

constexpr std::size_t most_idle_connections = 8;
constexpr std::size_t longest_answer = std::size_t{8} << 20;

std::size_t append_to_answer(const char* data, std::size_t /*one*/, std::size_t size, void* answer) {
    auto& body = *static_cast<std::string*>(answer);
    return body.append(data, size).size() > longest_answer ? 0 : size;
}

// What comes before a route such as "/status".
std::string route_prefix(std::string url) {
    if (!url.starts_with("http://") && !url.starts_with("https://")) {
        throw InputError(fmt::format("the agent's URL '{}' must begin with http:// or https://", url));
    }
    url.erase(url.find_last_not_of('/') + 1);
    return url.find("/v1/nodes/") == std::string::npos ? url + "/v1" : url;
}

}  // namespace

// The multi handle owns the socket, and lets a stop request end a wait at once.
class AgentConnections::Connection {
public:
    explicit Connection(const AgentEndpoint& endpoint) : endpoint_(endpoint) {
        for (const std::string& header : Strings{"Authorization: Bearer " + endpoint.token,
                                                 "Content-Type: application/json", "Expect:"}) {
            headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
        }
        set(CURLOPT_HTTPHEADER, headers_.get());
        set(CURLOPT_NOSIGNAL, 1L);
        // Or a name server that hangs would be waited for past the time-out.
        set(CURLOPT_QUICK_EXIT, 1L);
        set(CURLOPT_TCP_NODELAY, 1L);
        set(CURLOPT_PROXY, "");
        set(CURLOPT_ERRORBUFFER, error_.data());
        set(CURLOPT_WRITEFUNCTION, append_to_answer);
        if (!endpoint.ca.empty()) {
            set(CURLOPT_CAINFO, endpoint.ca.c_str());
            set(CURLOPT_CAPATH, nullptr);
        }
        if (!endpoint.cert.empty()) {
            set(CURLOPT_SSLCERT, endpoint.cert.c_str());
            set(CURLOPT_SSLKEY, endpoint.key.c_str());
        }
    }

    Response exchange(const std::string& method, const std::string& url, const std::string& body,
                      const CallLimit& limit) {
        Response answer;
        error_[0] = '\0';
        set(CURLOPT_URL, url.c_str());
        if (body.empty()) {
            set(CURLOPT_HTTPGET, 1L);
        } else {
            set(CURLOPT_POSTFIELDS, body.c_str());
        }
        set(CURLOPT_CUSTOMREQUEST, method.c_str());
        set(CURLOPT_WRITEDATA, &answer.body);
        set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::max(limit.timeout, 1ms).count()));
        if (const CURLcode result = perform(limit.stop); result != CURLE_OK) {
            if (answer.body.size() > longest_answer) {
                throw GarbledAnswer(endpoint_, fmt::format("more than {} MiB", longest_answer >> 20));
            }
            const char* const cause = error_[0] != '\0' ? error_.data() : curl_easy_strerror(result);
            throw AgentUnreachable(fmt::format("no answer to {} {}: {}", method, url,
                                               limit.stop.stop_requested() ? "interrupted" : cause));
        }
        long status = 0;
        curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
        answer.status = static_cast<int>(status);
        return answer;
    }

private:
    template <typename Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(easy_.get(), option, value);
    }

    CURLcode perform(const std::stop_token& stop) {
        const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_.get()); });
        curl_multi_add_handle(multi_.get(), easy_.get());
        int left = 0;
        while (!stop.stop_requested() && curl_multi_perform(multi_.get(), &left) == CURLM_OK && left > 0) {
            curl_multi_poll(multi_.get(), nullptr, 0, 1000, nullptr);
        }
        const CURLMsg* const done = curl_multi_info_read(multi_.get(), &left);
        const CURLcode result = done == nullptr ? CURLE_ABORTED_BY_CALLBACK : done->data.result;
        curl_multi_remove_handle(multi_.get(), easy_.get());
        return result;
    }

    const AgentEndpoint& endpoint_;
    std::array<char, CURL_ERROR_SIZE> error_{};
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
    std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
    std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
};

AgentConnections::AgentConnections(const AgentEndpoint& endpoint)
    : endpoint_(endpoint), prefix_(route_prefix(endpoint.url)) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

AgentConnections::~AgentConnections() = default;

AgentConnections::Response AgentConnections::exchange(const std::string& method, const std::string& route,
                                                      const std::string& body, const CallLimit& limit) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
        idle_.push_back(std::make_unique<Connection>(endpoint_));
    }
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();

    Response answer = connection->exchange(method, prefix_ + route, body, limit);

    lock.lock();
    if (idle_.size() < most_idle_connections) {
        idle_.push_back(std::move(connection));
    }
    return answer;
}

}  // namespace failover
