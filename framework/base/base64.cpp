#include <algorithm>
#include <cctype>

#include <openssl/evp.h>

#include <failover/base/base64.hpp>

namespace failover {

std::string to_base64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                reinterpret_cast<const unsigned char*>(bytes.data()),
                                static_cast<int>(bytes.size())));
    return text;
}

std::string from_base64(std::string_view text) {
    std::string packed(text);
    std::erase_if(packed, [](unsigned char letter) { return std::isspace(letter) != 0; });
    std::string bytes(packed.size(), '\0');
    const int padded = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                       reinterpret_cast<const unsigned char*>(packed.data()),
                                       static_cast<int>(packed.size()));
    bytes.resize(std::max<std::ptrdiff_t>(padded - std::ranges::count(packed, '='), 0));
    return bytes;
}

}  // namespace failover
