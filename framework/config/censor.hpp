// Keeps a configuration's secrets out of what is shown, even where a server has echoed one into its log or
// an error. It leaves names alone; see public_words.hpp. Never changes once made, so threads may share it.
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
    // For a message of the program's, which may quote others. The program's own words stay.
    std::string censored(std::string_view text) const;
    // For text that only a server or a script wrote. Only the configuration's names stay.
    std::string censored_output(std::string_view text) const;

private:
    enum class Author { program, other };

    struct Secret {
        std::string value;
        std::string reference;
        Strings names;  // the public names that hold `value`

        // Whether `value`, which stands in `text` at `at`, is part of a name or a word there.
        bool is_public(std::string_view text, std::size_t at, Author author) const;
    };

    void learn(const Config& config);
    void learn(const Config& config, const Element& element);
    void learn(const Config& config, const std::string& name, const std::string& text, const Origin& origin);
    void remember(std::string secret, std::string reference);
    void learn_names(const Config& config);
    void apply(Json& data, Author author) const;
    std::string censored(std::string_view text, Author author) const;

    std::vector<Secret> secrets_;  // the longest first
};

}  // namespace failover
