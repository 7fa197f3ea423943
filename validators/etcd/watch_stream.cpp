#include <curl/curl.h>

#include <failover/etcd/watch_stream.hpp>

namespace failover {
namespace {

std::size_t collect_watch_messages(char* bytes, std::size_t /*one*/, std::size_t count, void* unread) {
    constexpr std::size_t most_unread = std::size_t{64} << 20;
    return static_cast<std::string*>(unread)->append(bytes, count).size() <= most_unread ? count : 0;
}

}  // namespace

struct WatchStream::Transfer {
    std::string unread;
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{nullptr, curl_slist_free_all};
    std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
    CurlHandle handle{nullptr, nullptr};
};

WatchStream::WatchStream(const std::string& url, const ClientOptions& options, const std::string& token,
                         const Json& request)
    : transfer_(std::make_unique<Transfer>()) {
    transfer_->handle = make_curl_handle(options);
    if (!token.empty()) {
        transfer_->headers.reset(curl_slist_append(nullptr, ("Authorization: " + token).c_str()));
    }
    CURL* const curl = transfer_->handle.get();
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer_->headers.get());
    curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, to_text(request).c_str());
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options.timeout.count()));
    // Only these end the wait for a server that has vanished.
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect_watch_messages);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer_->unread);
    curl_multi_add_handle(transfer_->multi.get(), curl);
}

WatchStream::~WatchStream() {
    curl_multi_remove_handle(transfer_->multi.get(), transfer_->handle.get());
}

std::optional<Json> WatchStream::next(Instant deadline) {
    CURLM* const multi = transfer_->multi.get();
    std::string& unread = transfer_->unread;
    for (bool looked = false; unread.find('\n') == std::string::npos; looked = true) {
        if (!ending_.empty() || (looked && Clock::now() >= deadline)) {
            return std::nullopt;
        }
        if (looked) {
            curl_multi_poll(multi, nullptr, 0, static_cast<int>(milliseconds_until(deadline)), nullptr);
        }
        int count = 0;
        curl_multi_perform(multi, &count);
        if (const CURLMsg* const done = curl_multi_info_read(multi, &count)) {
            ending_ =
                done->data.result == CURLE_OK ? "the watch ended" : curl_easy_strerror(done->data.result);
        }
    }
    const std::size_t end = unread.find('\n');
    Json message = Json::parse(unread.substr(0, end), nullptr, false);
    unread.erase(0, end + 1);
    return message;
}

}  // namespace failover
