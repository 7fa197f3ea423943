#include <fmt/core.h>
#include <openssl/evp.h>

#include <failover/base/error.hpp>
#include <failover/load/workers/messages.hpp>

template <typename Period>
struct nlohmann::adl_serializer<std::chrono::duration<std::int64_t, Period>> {
    using Time = std::chrono::duration<std::int64_t, Period>;
    static void to_json(json& value, Time time) { value = time.count(); }
    static void from_json(const json& value, Time& time) { time = Time(value.get<std::int64_t>()); }
};

namespace failover::load {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Piece, text, variable, encoding)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stage, duration, ramp, level)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Address, host, port, tls_name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tls, enabled, verify, ca, cert, key)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Destination, protocol, addresses, spread, tls, greeting, reuse, no_delay,
                                   linger, connect_timeout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Framing, kind, length, delimiter, prefix_width, little_endian,
                                   prefix_counts_itself)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extraction, variable, header, json, after, before)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sampler, name, target, weight, destination, timeout, reply_limit, request,
                                   head_only, framing, statuses, must_contain, extractions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, kind, min, max, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, connections, threads, paced, stages, duration, think, timeout,
                                   in_sequence, batch, seed, variables, samplers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Share, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SampleLogOptions, file, limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, plan, share, sample_log)

void to_json(Json& json, const Histogram& histogram) {
    json = {{"buckets", histogram.buckets()}, {"max", histogram.max()}};
}

void from_json(const Json& json, Histogram& histogram) {
    histogram = Histogram(json.at("buckets").get<Histogram::Buckets>(), json.at("max").get<Micros>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RequestCounts, latency, failures, first_error, bytes_sent, bytes_received,
                                   extra_bytes, earliest_due, first_success, last_success, last_failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Strain, cpu, late, connections)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slice, index, samplers, waiting, strain, dropped_samples, problems)

namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t key_size = 32;
constexpr int tag_size = 16;

// AES-256-GCM in place, with the tag at the end. The nonce can be constant because a key is used once.
void apply_cipher(Bytes& bytes, std::string_view key, bool encrypt) {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* const cipher = owner.get();
    const Bytes key_bytes(key.begin(), key.end());
    const std::array<std::uint8_t, 12> nonce{};
    bytes.resize(bytes.size() + (encrypt ? tag_size : 0));
    int size = static_cast<int>(bytes.size()) - tag_size;
    std::uint8_t* const tag = bytes.data() + std::max(size, 0);
    const bool done = size >= 0 && key.size() == key_size &&
                      EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), nullptr, key_bytes.data(), nonce.data(),
                                        encrypt ? 1 : 0) == 1 &&
                      EVP_CipherUpdate(cipher, bytes.data(), &size, bytes.data(), size) == 1 &&
                      (encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, tag_size, tag) == 1) &&
                      EVP_CipherFinal_ex(cipher, tag, &size) == 1 &&
                      (!encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, tag_size, tag) == 1);
    if (!done) {
        throw InputError("the job does not fit this worker's key");
    }
    bytes.resize(bytes.size() - (encrypt ? 0 : tag_size));
}

}  // namespace

Json job_message(const Job& job, std::string_view key) {
    Bytes bytes = Json::to_cbor(job);
    if (!key.empty()) {
        apply_cipher(bytes, key, true);
    }
    return {{"type", "job"}, {"protocol", worker_protocol}, {"job", Json::binary(std::move(bytes))}};
}

Job job_in(const Json& message, std::string_view key) {
    if (message.value("protocol", 0) != worker_protocol) {
        throw InputError(
            fmt::format("this worker speaks protocol {}; install the controller's version", worker_protocol));
    }
    Bytes bytes = static_cast<const Bytes&>(message.at("job").get_binary());
    if (!key.empty()) {
        apply_cipher(bytes, key, false);
    }
    return Json::from_cbor(bytes).get<Job>();
}

std::string make_job_key() {
    return random_token(key_size / 2);
}

Json slice_message(const Slice& slice) {
    Json message = slice;
    message["type"] = "slice";
    if (slice.ended) {
        message["ended"] = *slice.ended;
    }
    return message;
}

Slice slice_in(const Json& message) {
    auto slice = message.get<Slice>();
    if (message.contains("ended")) {
        slice.ended = message["ended"].get<Micros>();
    }
    return slice;
}

}  // namespace failover::load
