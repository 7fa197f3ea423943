#include <cstring>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>

#include <failover/history/writer.hpp>

namespace failover::history {
namespace {

// One line, spelt as to_text() would spell it. The JSON library allocates for each field, and this does not.
class CallLine {
public:
    CallLine(const Call& call, std::string_view type, const std::optional<Time>& time, const Json& value,
             std::string_view error) {
        raw("{");
        if (!error.empty()) {
            raw(R"("error":)").string(error).raw(",");
        }
        raw(R"("f":)").string(call.f()).raw(call.final ? R"(,"final":true)" : "");
        if (!call.key.is_null()) {
            raw(R"(,"key":)").json(call.key);
        }
        if (!call.node.empty()) {
            raw(R"(,"node":)").string(call.node);
        }
        raw(R"(,"process":)").json(call.process);
        if (time) {
            raw(R"(,"time":)").number(time->count());
        }
        raw(R"(,"type":")").raw(type).raw(R"(","value":)").json(value).raw("}\n");
    }

    std::string_view text() const { return {bytes_.data(), bytes_.size()}; }

private:
    [[gnu::always_inline]] CallLine& raw(std::string_view part) {
        const std::size_t size = bytes_.size();
        bytes_.resize(size + part.size());
        std::memcpy(bytes_.data() + size, part.data(), part.size());
        return *this;
    }

    CallLine& number(std::int64_t value) {
        const fmt::format_int digits(value);
        return raw({digits.data(), digits.size()});
    }

    CallLine& string(std::string_view value) {
        static constexpr auto needs_care = [] {
            std::array<bool, 256> table{};
            for (std::size_t byte = 0; byte < table.size(); ++byte) {
                table[byte] = byte < ' ' || byte > '~' || byte == '"' || byte == '\\';
            }
            return table;
        }();
        const bool plain = std::ranges::none_of(value, [](unsigned char byte) { return needs_care[byte]; });
        return plain ? raw("\"").raw(value).raw("\"") : raw(to_text(value));
    }

    CallLine& json(const Json& value) {
        if (value.is_string()) {
            return string(value.get_ref<const std::string&>());
        }
        if (value.type() == Json::value_t::number_integer) {
            return number(value.get<std::int64_t>());
        }
        if (!value.is_array() || value.empty()) {
            return value.is_null() ? raw("null") : raw(to_text(value));
        }
        std::string_view separator = "[";
        for (const Json& element : value) {
            raw(std::exchange(separator, ",")).json(element);
        }
        return raw("]");
    }

    fmt::memory_buffer bytes_;
};

}  // namespace

Writer::Writer(const fs::path& path, std::int64_t limit)
    : file_(open_file(path, O_WRONLY | O_CREAT | O_TRUNC)), limit_(limit) {}

void Writer::add(Json line) {
    if (size_ == 0) {
        line["format"] = format_version;
    }
    add_text(to_text(line) + '\n');
}

void Writer::add_invocation(const Call& call) {
    if (size_ == 0) {
        add(invocation_line(call));
    } else if (!truncated_) {
        static const Json none;
        const bool value_is_result = call.function == Function::read || call.function == Function::next;
        add_text(CallLine(call, "invoke", call.began, value_is_result ? none : call.value, {}).text());
    }
}

void Writer::add_completion(const Call& call) {
    if (!truncated_) {
        add_text(CallLine(call, to_string(call.completion), call.ended, call.value, call.error).text());
    }
}

void Writer::add_text(std::string_view line) {
    constexpr std::size_t buffer_size = std::size_t{32} << 10;
    truncated_ = truncated_ || size_ + std::ssize(line) > limit_;
    if (truncated_) {
        return;
    }
    if (buffer_.size() >= buffer_size) {
        write_all(file_.get(), buffer_);
        buffer_.clear();
    }
    buffer_ += line;
    size_ += std::ssize(line);
}

void Writer::close(const Faults& faults) {
    if (!buffer_.empty() && !faults.empty()) {
        Json list = Json::array();
        for (const Fault& fault : faults) {
            list.push_back({{"description", fault.description},
                            {"from", fault.span.from.count()},
                            {"to", fault.span.to.count()}});
        }
        buffer_.insert(buffer_.rfind('}'), ",\"faults\":" + to_text(list));
    }
    write_all(file_.get(), buffer_);
    buffer_.clear();
    file_.close();
}

}  // namespace failover::history
