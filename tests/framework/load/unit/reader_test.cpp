#include <fmt/core.h>

#include <failover/base/random.hpp>
#include <failover/load/engine/reply_reader.hpp>

#include "plans.hpp"

namespace failover::load {
namespace {

using namespace std::string_literals;

struct Example {
    std::string sampler;  // an element, without its end
    std::string stream;   // after which the server closes
    std::string outcome;
};

const std::string http = R"(<http url="http://h/")";
const std::string tcp = R"(<tcp address="h:1")";
const std::string ok_line = "HTTP/1.1 200 OK\r\n";

Sampler sampler_for(const Example& example) {
    return sampler_of(example.sampler + R"( contains="x">)" +
                      (example.sampler.starts_with("<redis") ? "PING" : "") + "</" +
                      example.sampler.substr(1, example.sampler.find(' ') - 1) + ">");
}

// "STATUS [BODY] +LEFTOVER", or the kind of failure. `cuts` are rising offsets.
std::string outcome_of(ReplyReader& reader, std::string_view stream, std::vector<std::size_t> cuts) {
    cuts.push_back(stream.size());
    reader.start();
    try {
        std::size_t from = 0;
        for (const std::size_t cut : cuts) {
            from += reader.complete() ? 0 : reader.feed(stream.substr(from, cut - from));
        }
        if (!reader.complete()) {
            reader.end_of_stream();
        }
        const Answer& answer = reader.answer();
        return fmt::format("{}{} [{}] +{}{}", answer.status, answer.error, answer.body,
                           stream.size() - answer.size, answer.closes ? " closes" : "");
    } catch (const RequestFailed& failure) {
        return failure_names.at(static_cast<std::size_t>(failure.kind()));
    }
}

std::vector<Example> examples() {
    const std::string prefixed = tcp + R"( frame="length-prefix")";
    const std::string redis = R"(<redis address="h")";
    const std::string chunked = ok_line + "Transfer-Encoding: Chunked\r\n\r\n";
    return {
        {tcp + R"( frame="fixed" length="5")", "12345ab", "0 [12345] +2"},
        {tcp + R"( frame="fixed" length="5")", "1234", "reset"},
        {tcp, "one\ntwo\n", "0 [one] +4"},
        {tcp + R"( delimiter="aab")", "xaaaabaab", "0 [xaa] +3"},
        {tcp + R"( delimiter="\r\n.\r\n")", "a\r\n.b\r\n\r\n.\r\n", "0 [a\r\n.b\r\n] +0"},
        {tcp + R"( reply.limit="4")", "abc\nd", "0 [abc] +1"},
        {tcp + R"( reply.limit="4")", "abcd\n", "oversized"},
        {prefixed, "\0\0\0\3abcd"s, "0 [abc] +1"},
        {prefixed, "\0\0\0\0z"s, "0 [] +1"},
        {prefixed + R"( prefix.width="2" prefix.order="little")", "\2\0xyz"s, "0 [xy] +1"},
        {prefixed + R"( prefix.width="1" prefix.inclusive="true")", "\3xyz", "0 [xy] +1"},
        {prefixed + R"( prefix.inclusive="true")", "\0\0\0\3xyz"s, "bad_reply"},
        {prefixed + R"( prefix.width="8")", std::string(9, '\xff'), "oversized"},
        {tcp + R"( frame="close")", "all of it", "0 [all of it] +0 closes"},
        {tcp + R"( frame="close" reply.limit="4")", "12345", "oversized"},
        {http, ok_line + "content-LENGTH:  2 \r\n\r\nokzz", "200 [ok] +2"},
        {http, ok_line + "Content-Length: 3\r\n\r\nok", "reset"},
        {http, ok_line + "Content-Length: 0\nConnection: close\n\n", "200 [] +0 closes"},
        {http, "HTTP/1.0 200 OK\r\n\r\nto the end", "200 [to the end] +0 closes"},
        {http, "HTTP/1.0 200\r\nConnection: Keep-Alive\r\nContent-Length: 0\r\n\r\n", "200 [] +0"},
        {http, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 None\r\n\r\n", "204 [] +0"},
        {http + R"( method="HEAD")", ok_line + "Content-Length: 9\r\n\r\n", "200 [] +0"},
        {http, chunked + "2;x=y\r\nab\r\nA\r\n0\r\n\r\n56789\r\n0\r\nSum: 1\r\n\r\nz",
         "200 [ab0\r\n\r\n56789] +1"},
        {http, chunked + "1\r\nab\r\n", "bad_reply"},
        {http, chunked + "ffffffffffff\r\n", "oversized"},
        {http, ok_line + "Content-Length: -1\r\n\r\n", "bad_reply"},
        {http, ok_line + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "bad_reply"},
        {http, "SSH-2.0-OpenSSH\r\n", "bad_reply"},
        {redis, "+OK\r\n+", "0 [OK] +1"},
        {redis, "-READONLY no\r\n", "0READONLY no [READONLY no] +0"},
        {redis, "$4\r\na\r\nb\r\n", "0 [a\r\nb] +0"},
        {redis, "*4\r\n:1\r\n*2\r\n$0\r\n\r\n$-1\r\n*0\r\n+z\r\n:", "0 [1\n\n\n\nz] +1"},
        {redis, "$1\r\nab\r\n", "bad_reply"},
        {redis, "*9223372036854775807\r\n", "oversized"},
    };
}

TEST(LoadReaders, GiveOneAnswerWhereverAReplyIsCut) {
    for (const Example& example : examples()) {
        SCOPED_TRACE(example.sampler + " " + example.stream);
        const Sampler sampler = sampler_for(example);
        const auto reader = make_reader(sampler);
        std::vector<std::size_t> every_byte;
        for (std::size_t first = 0; first <= example.stream.size(); ++first) {
            for (std::size_t second = first; second <= example.stream.size(); ++second) {
                ASSERT_EQ(outcome_of(*reader, example.stream, {first, second}), example.outcome)
                    << first << ' ' << second;
            }
            every_byte.push_back(first);
        }
        EXPECT_EQ(outcome_of(*reader, example.stream, every_byte), example.outcome);
    }
}

TEST(LoadReaders, GiveOneAnswerForDamagedRepliesToo) {
    Random random(1);
    for (const Example& example : examples()) {
        const Sampler sampler = sampler_for(example);
        const auto reader = make_reader(sampler);
        for (int round = 0; round < 60; ++round) {
            std::string stream = example.stream;
            stream[random.below(stream.size())] =
                round % 2 == 0 ? static_cast<char>(random.next()) : stream[random.below(stream.size())];
            const std::string whole = outcome_of(*reader, stream, {});
            for (std::size_t cut = 1; cut < stream.size(); ++cut) {
                ASSERT_EQ(outcome_of(*reader, stream, {cut}), whole)
                    << example.sampler << ' ' << stream << ' ' << cut;
            }
        }
    }
}

TEST(LoadReaders, RefuseAReplyThatNeverEnds) {
    const std::vector<std::array<std::string, 3>> endless{
        {tcp, "", "x"},
        {tcp + R"( frame="close")", "", "x"},
        {http, "", "x"},
        {http, ok_line, "A: b\r\n"},
        {http, "", "HTTP/1.1 100 Continue\r\n\r\n"},
        {http, ok_line + "\r\n", "x"},
        {http, ok_line + "Transfer-Encoding: chunked\r\n\r\n", "1\r\nx\r\n"},
        {R"(<redis address="h")", "", "*1\r\n"}};
    for (const auto& [element, start, repeated] : endless) {
        const Sampler sampler = sampler_for({element + R"( reply.limit="100k")"});
        std::string stream = start;
        while (stream.size() < 110'000) {
            stream += repeated;
        }
        EXPECT_EQ(outcome_of(*make_reader(sampler), stream, {4096}), "oversized") << element << repeated;
    }
}

}  // namespace
}  // namespace failover::load
