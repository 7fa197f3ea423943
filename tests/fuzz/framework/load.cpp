#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/load/engine/reply_reader.hpp>
#include <failover/load/plan/csv.hpp>
#include <failover/load/plan/payload.hpp>
#include <tests/fuzz/framework/trials.hpp>

namespace failover::fuzz {
namespace {

using namespace load;

// "http", "head", "redis", "greeted", "close", "fixed N", "prefix N", "inclusive N" or "until DELIMITER".
std::optional<Sampler> sampler_called(const std::string& name) {
    Strings words = split(name, ' ');
    words.resize(2);
    const std::size_t number = parse_number<std::uint8_t>(words[1]).value_or(0);
    Sampler sampler{.destination{Protocol::tcp}, .reply_limit = 300, .must_contain{{"keep the content"}}};
    if (name == "http" || name == "head") {
        sampler.destination.protocol = Protocol::http;
        sampler.head_only = name == "head";
    } else if (name == "redis" || name == "greeted") {
        sampler.destination.protocol = Protocol::redis;
    } else if (name == "close") {
        sampler.framing = {FrameKind::close};
    } else if (words[0] == "fixed" && number > 0) {
        sampler.framing = {FrameKind::fixed, number};
    } else if ((words[0] == "prefix" || words[0] == "inclusive") && number > 0 && number <= 8) {
        const bool inclusive = words[0] == "inclusive";
        sampler.framing = {FrameKind::length_prefix, 0, "", number, inclusive, inclusive};
    } else if (words[0] == "until" && !words[1].empty()) {
        sampler.framing = {FrameKind::delimiter, 0, words[1]};
    } else {
        return std::nullopt;
    }
    return sampler;
}

// Everything that the reader says of `stream` when it comes in pieces, and the server then closes.
std::string outcome_of(ReplyReader& reader, bool greeted, std::string_view stream, std::size_t piece) {
    reader.start(greeted);
    std::size_t used = 0;
    try {
        for (std::size_t from = 0; from < stream.size() && !reader.complete(); from += piece) {
            // A copy that ends with its allocation, so that a look past the piece, or back at it, is caught.
            const std::string_view part = stream.substr(from, piece);
            const std::vector<char> bytes(part.begin(), part.end());
            used += reader.feed({bytes.data(), bytes.size()});
            require(reader.complete() || used == from + part.size(), "an unfinished reply takes every byte");
        }
        if (!reader.complete()) {
            reader.end_of_stream();
        }
    } catch (const RequestFailed& failure) {
        return failure_names.at(static_cast<std::size_t>(failure.kind()));
    }
    const load::Answer& answer = reader.answer();
    require(answer.size == used && answer.body.size() <= used, "a reply is as long as what was read");
    return fmt::format("{}|{}|{}|{}|{}|{}", used, answer.status, answer.closes, answer.error, answer.headers,
                       answer.body);
}

void try_url(std::string_view text) {
    const Url url = parse_url(text);
    require(url.path.starts_with('/') &&
                std::ranges::all_of(url.path, [](unsigned char byte) { return std::isgraph(byte) != 0; }),
            "a path is one word of a request line");
    require(parse_url("http://host" + url.path).path == url.path, "a path is encoded only once");
}

void try_address(std::string_view text) {
    const Address address = parse_address(text, 0);
    require(parse_address(fmt::format("[{}]:{}", address.host, address.port), 0) == address,
            "an address is written as it is read");
}

void try_command(std::string_view text) {
    const Strings words = split_command(text);
    require(words.size() <= text.size() && join(words, "").size() <= text.size(), "words come from the text");
}

void try_escapes(std::string_view text) {
    const std::string bytes = unescape(text);
    std::string escaped;
    for (const unsigned char byte : bytes) {
        escaped += fmt::format("\\x{:02x}", byte);
    }
    require(bytes.size() <= text.size() && unescape(escaped) == bytes, "any bytes can be written as escapes");
}

void try_hex(std::string_view text) {
    const auto digits = std::ranges::count_if(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
    require(std::ssize(from_hex(text)) * 2 == digits, "two digits make a byte");
}

void try_csv(std::string_view text) {
    const std::vector<Strings> rows = parse_csv(text);
    for (const Strings& row : rows) {
        require(row.size() == rows.front().size(), "rows are equally long");
    }
}

}  // namespace

bool try_reply(std::string_view input) {
    const std::string name = take_first_line(input);
    const std::optional<Sampler> sampler = sampler_called(name);
    if (!sampler) {
        return false;
    }
    // One reader serves throughout, as on a connection, so whatever it fails to forget shows too.
    const std::unique_ptr<ReplyReader> reader = make_reader(*sampler);
    const std::string whole = outcome_of(*reader, name == "greeted", input, input.size());
    const bool accepted = reader->complete();
    require(reader->answer().size <= sampler->reply_limit, "no more is read than the limit");
    for (const std::size_t piece : {1, 2, 7, 50}) {
        require(outcome_of(*reader, name == "greeted", input, piece) == whole,
                "the answer is the same however the reply is cut");
    }
    return accepted;
}

bool try_payload(std::string_view input) {
    static const std::map<std::string, void (*)(std::string_view)> kinds{
        {"url", try_url},         {"address", try_address}, {"command", try_command},
        {"escapes", try_escapes}, {"hex", try_hex},         {"csv", try_csv}};
    const auto kind = kinds.find(take_first_line(input));
    if (kind == kinds.end()) {
        return false;
    }
    try {
        kind->second(input);
    } catch (const InputError&) {
        return false;
    }
    return true;
}

}  // namespace failover::fuzz
