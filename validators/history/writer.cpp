#include <fcntl.h>
#include <fmt/format.h>

#include <failover/history/writer.hpp>

namespace failover::history {
namespace {

void append_number(std::string& line, std::int64_t number) {
    const fmt::format_int digits(number);
    line.append(digits.data(), digits.size());
}

void append_string(std::string& line, const std::string& text) {
    const auto is_plain = [](char letter) {
        return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    };
    if (std::ranges::all_of(text, is_plain)) {
        ((line += '"') += text) += '"';
    } else {
        line += to_text(text);
    }
}

// The library's own serialiser allocates for each value, so the common ones are spelt here.
void append_json(std::string& line, const Json& value) {
    if (value.is_string()) {
        append_string(line, value.get_ref<const std::string&>());
    } else if (value.is_null()) {
        line += "null";
    } else if (value.type() == Json::value_t::number_integer) {
        append_number(line, value.get<std::int64_t>());
    } else if (value.is_array() && !value.empty()) {
        char separator = '[';
        for (const Json& element : value) {
            append_json(line += std::exchange(separator, ','), element);
        }
        line += ']';
    } else {
        line += to_text(value);
    }
}

// The fields that both lines of a call have, in the order in which to_text() gives them.
void append_call(std::string& line, const Call& call, std::string_view type, const std::optional<Time>& time,
                 const Json& value) {
    ((line += R"("f":")") += to_string(call.function)) += '"';
    if (call.final) {
        line += R"(,"final":true)";
    }
    if (!call.key.is_null()) {
        append_json(line += R"(,"key":)", call.key);
    }
    if (!call.node.empty()) {
        append_string(line += R"(,"node":)", call.node);
    }
    append_json(line += R"(,"process":)", call.process);
    if (time) {
        append_number(line += R"(,"time":)", time->count());
    }
    (line += R"(,"type":")") += type;
    append_json(line += R"(","value":)", value);
    line += "}\n";
}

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
        append_call(line_ = '{', call, "invoke", call.began, value_is_result ? none : call.value);
        add_text(line_);
    }
}

void Writer::add_completion(const Call& call) {
    if (truncated_) {
        return;
    }
    line_ = '{';
    if (!call.error.empty()) {
        append_string(line_ += R"("error":)", call.error);
        line_ += ',';
    }
    append_call(line_, call, to_string(call.completion), call.ended, call.value);
    add_text(line_);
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
