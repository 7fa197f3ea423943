#include <algorithm>

#include <openssl/evp.h>

#include <failover/transport/base64.hpp>

namespace failover {

std::string to_base64(const std::string& text) {
    std::string encoded((text.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                    reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
    return encoded;
}

std::string from_base64(const std::string& encoded) {
    std::string text(encoded.size(), '\0');
    const int padded = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                       reinterpret_cast<const unsigned char*>(encoded.data()),
                                       static_cast<int>(encoded.size()));
    text.resize(std::max<std::ptrdiff_t>(padded - std::ranges::count(encoded, '='), 0));
    return text;
}

}  // namespace failover
