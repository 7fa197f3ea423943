#include <cstring>

#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/workload/values.hpp>

namespace failover::workload {
namespace {

// Clients never write this character, so no stored bytes can pass for a short form.
constexpr char size_mark = '~';

std::uint64_t scrambled(std::uint64_t number) {
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
    number = (number ^ number >> 27) * 0x94d049bb133111eb;
    return number ^ number >> 31;
}

std::uint64_t hash_of(std::string_view text, std::uint64_t hash = 0) {
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return scrambled(hash);
}

// Filler has only the letters A to P, so in appended values the next label shows where it ends. The folder
// names the run and the task, whose labels would otherwise be another task's too.
class Filler {
public:
    Filler(std::string_view key, std::string_view label)
        : state_(hash_of(label, hash_of(key.substr(0, key.rfind('/') + 1)))) {}

    void append_to(std::string& text, std::size_t size) {
        const std::size_t end = text.size() + size;
        std::size_t at = text.size();
        for (text.resize(end + sizeof(Block)); at < end; at += sizeof(Block)) {
            const Block block = next_block();
            std::memcpy(&text[at], &block, sizeof block);
        }
        text.resize(end);
    }

    // How many bytes at the start of `text` are this filler.
    std::size_t matching(std::string_view text) {
        for (std::size_t at = 0;; at += sizeof(Block)) {
            const Block block = next_block();
            if (text.size() - at < sizeof block || std::memcmp(&text[at], &block, sizeof block) != 0) {
                const std::string_view wanted(reinterpret_cast<const char*>(&block), sizeof block);
                const auto differing = std::ranges::mismatch(wanted, text.substr(at, sizeof block)).in1;
                return at + static_cast<std::size_t>(differing - wanted.begin());
            }
        }
    }

private:
    using Block = std::uint64_t;

    Block next_block() {
        state_ += 0x9e3779b97f4a7c15;
        return (scrambled(state_) & 0x0f0f0f0f0f0f0f0f) + 0x4141414141414141;
    }

    std::uint64_t state_;
};

// Empty if `text` does not begin with a label.
std::string_view label_at(std::string_view text) {
    constexpr std::size_t longest = 32;
    if (text.size() < 2 || text[0] < 'a' || text[0] > 'z' || text[1] < '0' || text[1] > '9') {
        return {};
    }
    text = text.substr(0, longest);
    return text.substr(0, text.find_first_not_of("0123456789-", 1));
}

// The first value of a short form, and what follows it.
struct Piece {
    std::string_view label;
    std::size_t size = 0;
    std::string_view rest;

    explicit Piece(std::string_view short_form)
        : label(label_at(short_form)), size(label.size()), rest(short_form.substr(label.size())) {
        if (!label.empty() && rest.starts_with(size_mark)) {
            const std::string_view digits = rest.substr(1, rest.find_first_not_of("0123456789", 1) - 1);
            size = std::max(size, parse_number<std::size_t>(digits).value_or(0));
            rest.remove_prefix(1 + digits.size());
        }
    }
};

// The short form that a call stored, or empty.
std::string_view value_written_by(const history::Call& call) {
    const Json& value = call.function == history::Function::cas ? call.value[1] : call.value;
    const bool writes = call.function != history::Function::read && value.is_string();
    return writes ? std::string_view(value.get_ref<const std::string&>()) : std::string_view();
}

std::string damage_between(const Piece& written, const Piece& got) {
    if (got.size < written.size && got.rest.empty()) {
        return fmt::format("{} was cut to {} of its {} bytes", written.label, got.size, written.size);
    }
    if (got.size < written.size) {
        return fmt::format("{} was changed at byte {} of {}", written.label, got.size + 1, written.size);
    }
    // Another label may follow because of an append.
    if (got.size > written.size || (!got.rest.empty() && label_at(got.rest).empty())) {
        return fmt::format("{} was padded beyond its {} bytes", written.label, written.size);
    }
    return {};
}

}  // namespace

std::string sized_value(std::string label, const std::vector<std::size_t>& sizes) {
    const std::size_t size = sizes.empty() ? 0 : sizes[hash_of(label) % sizes.size()];
    if (size > label.size()) {
        label += size_mark;
        label += std::to_string(size);
    }
    return label;
}

std::string full_value(std::string_view key, std::string_view short_form) {
    std::string bytes;
    for (Piece piece(short_form); !piece.label.empty(); piece = Piece(short_form)) {
        bytes += piece.label;
        Filler(key, piece.label).append_to(bytes, piece.size - piece.label.size());
        short_form = piece.rest;
    }
    return bytes.append(short_form);
}

std::string short_value(std::string_view key, std::string_view bytes) {
    constexpr int most_pieces = 256;  // more than are ever appended to one key
    constexpr std::size_t most_shown = 32;
    std::string text;
    for (int piece = 0; piece < most_pieces && !label_at(bytes).empty(); ++piece) {
        const std::string_view label = label_at(bytes);
        const std::size_t size = label.size() + Filler(key, label).matching(bytes.substr(label.size()));
        text += label;
        if (size > label.size()) {
            text += size_mark;
            text += std::to_string(size);
        }
        bytes.remove_prefix(size);
    }
    if (bytes.empty() || (text.empty() && bytes.size() <= most_shown)) {
        return text.append(bytes);
    }
    return fmt::format("{}{}{}: {}{}", text, text.empty() ? "" : " and ",
                       counted(std::ssize(bytes), "other byte"), bytes.substr(0, most_shown),
                       bytes.size() > most_shown ? "..." : "");
}

std::string describe_damage(const history::Call& read, const std::vector<history::Call>& calls) {
    if (read.function != history::Function::read || !read.value.is_string()) {
        return {};
    }
    const auto& shown = read.value.get_ref<const std::string&>();
    const Piece got(shown);
    std::vector<Piece> written;
    for (const history::Call& call : calls) {
        if (const Piece piece(value_written_by(call)); !piece.label.empty()) {
            written.push_back(piece);
        }
    }
    if (const auto same = std::ranges::find(written, got.label, &Piece::label); same != written.end()) {
        return damage_between(*same, got);
    }
    if (written.size() != 1) {
        return {};
    }
    const Piece& only = written.front();
    if (only.label.starts_with(shown)) {
        return fmt::format("{} was cut to {} of its {} bytes", only.label, shown.size(), only.size);
    }
    if (!got.label.empty() && got.rest.empty() &&
        (got.label[0] == only.label[0] || got.size > got.label.size())) {
        return fmt::format("{} was swapped for {}, another write's value", only.label, got.label);
    }
    return fmt::format("{} was changed to other bytes", only.label);
}

}  // namespace failover::workload
