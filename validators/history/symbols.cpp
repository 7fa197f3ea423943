#include <failover/history/symbols.hpp>

namespace failover::history {

Symbols::Symbols() : slots_(16) {
    from_spelling("null");
}

Symbol Symbols::from_spelling(std::string_view text) {
    // Values are mostly counted up. Those that differ only in the last byte share a cache line or two this
    // way.
    const std::size_t stem = std::hash<std::string_view>()(text.substr(0, text.size() - 1));
    const auto hash = static_cast<std::uint32_t>(stem + static_cast<unsigned char>(text.back()));
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = hash & mask;
    for (; slots_[index].symbol != vacant; index = (index + 1) & mask) {
        if (slots_[index].hash == hash && spelling(slots_[index].symbol) == text) {
            return slots_[index].symbol;
        }
    }
    const auto symbol = static_cast<Symbol>(size());
    slots_[index] = {hash, symbol};
    bytes_ += text;
    starts_.push_back(bytes_.size());
    if (size() * 2 > slots_.size()) {
        grow();
    }
    return symbol;
}

void Symbols::grow() {
    std::vector<Slot> larger(slots_.size() * 2);
    const std::size_t mask = larger.size() - 1;
    for (const Slot& slot : slots_) {
        if (slot.symbol != vacant) {
            std::size_t index = slot.hash & mask;
            while (larger[index].symbol != vacant) {
                index = (index + 1) & mask;
            }
            larger[index] = slot;
        }
    }
    slots_ = std::move(larger);
}

Symbol Symbols::from_json(const Json& value) {
    return from_spelling(value.is_string() ? string_mark + value.get<std::string>() : to_text(value));
}

Json Symbols::to_json(Symbol symbol) const {
    const std::string_view text = spelling(symbol);
    return is_string(symbol) ? Json(text.substr(1)) : Json::parse(text);
}

}  // namespace failover::history
