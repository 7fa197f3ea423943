#include <map>

#include <curl/curl.h>
#include <fmt/core.h>

#include <failover/etcd/hash.hpp>
#include <failover/transport/handle.hpp>

namespace failover {
namespace {

// A gRPC message follows a flag byte and its length in four bytes.
constexpr std::size_t frame_header = 5;

// The request has one field, the revision, as a protobuf varint.
std::string hash_request(std::uint64_t revision) {
    std::string message = "\x08";
    for (; revision >= 0x80; revision >>= 7) {
        message += static_cast<char>((revision & 0x7f) | 0x80);
    }
    message += static_cast<char>(revision);
    return std::string(frame_header - 1, '\0') + static_cast<char>(message.size()) + message;
}

std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; !bytes.empty() && shift < 64; shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        number |= std::uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return number;
}

// A protobuf message's numbers, by field. The answer's only other field, its header, is skipped.
std::map<std::uint64_t, std::uint64_t> numbers_in(std::string_view message) {
    std::map<std::uint64_t, std::uint64_t> numbers;
    while (!message.empty()) {
        const std::uint64_t tag = take_varint(message);
        const std::uint64_t number = take_varint(message);
        if (tag % 8 == 0) {
            numbers[tag / 8] = number;
        } else {
            message.remove_prefix(std::min<std::uint64_t>(number, message.size()));
        }
    }
    return numbers;
}

std::size_t collect_hash_answer(char* bytes, std::size_t /*one*/, std::size_t count, void* answer) {
    constexpr std::size_t longest_answer = 4096;
    return static_cast<std::string*>(answer)->append(bytes, count).size() <= longest_answer ? count : 0;
}

}  // namespace

Fingerprints ask_etcd_hash(const Endpoint& member, const ClientOptions& options, const std::string& token,
                           std::uint64_t revision, Instant deadline) {
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
    for (const std::string& line :
         Strings{"Content-Type: application/grpc", "TE: trailers", "token: " + token}) {
        headers.reset(curl_slist_append(headers.release(), line.c_str()));
    }
    const std::string request = hash_request(revision);
    std::string answer;
    const CurlHandle handle = make_curl_handle(options);
    CURL* const curl = handle.get();
    curl_easy_setopt(curl, CURLOPT_URL,
                     (base_url(member, options) + "/etcdserverpb.Maintenance/HashKV").c_str());
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.size()));
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, milliseconds_until(deadline));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect_hash_answer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
    const CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_OPERATION_TIMEDOUT || code == CURLE_COULDNT_CONNECT) {
        return {.error = curl_easy_strerror(code)};
    }
    // A refusal has no message, and a port that serves only the gateway does not answer in gRPC.
    if (code != CURLE_OK || answer.size() <= frame_header || answer[0] != '\0') {
        return {};
    }
    constexpr std::uint64_t hash_field = 2;
    constexpr std::uint64_t compacted_field = 3;
    auto numbers = numbers_in(std::string_view(answer).substr(frame_header));
    // The hash covers the history since the last compaction, which members make at different moments.
    const auto compacted = static_cast<std::int64_t>(numbers[compacted_field]);
    const std::string position = compacted > 0
                                     ? fmt::format("revision {}, compacted at {}", revision, compacted)
                                     : fmt::format("revision {}", revision);
    return {.values = {{"hash", position, std::to_string(numbers[hash_field])}}};
}

}  // namespace failover
