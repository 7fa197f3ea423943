// Keeps a configuration's secrets out of what is shown, even where a server has echoed one into its log or
// an error. Never changes once made, so threads may share it.
#pragma once

#include <failover/base/config.hpp>
#include <failover/base/json.hpp>

namespace failover {

class Censor {
public:
    // Learns the value of each `${env.X}`, and the content of each password or token file, that is here to
    // read. Those of its action file count too.
    explicit Censor(const Config& config);

    // Replaces each secret in the strings of `data` by its reference.
    void apply(Json& data) const;
    std::string censored(std::string_view text) const;

private:
    void learn(const Config& config);
    void learn(const Config& config, const Element& element);
    void learn(const Config& config, const std::string& name, const std::string& text, const Origin& origin);
    void remember(std::string secret, std::string reference);

    // Secret and reference, the longest secret first.
    std::vector<std::pair<std::string, std::string>> secrets_;
};

}  // namespace failover
