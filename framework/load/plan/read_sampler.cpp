#include <cctype>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/pinned_inputs.hpp>
#include <failover/load/plan/attributes.hpp>
#include <failover/load/plan/payload.hpp>
#include <failover/load/plan/read_sampler.hpp>

namespace failover::load {
namespace {

void extend(Template& pieces, const Template& more) {
    pieces.insert(pieces.end(), more.begin(), more.end());
}

Template decoded(Template pieces, std::string (*decode)(std::string_view)) {
    for (Piece& piece : pieces) {
        piece.text = decode(piece.text);
    }
    return pieces;
}

bool is_numeric_host(std::string_view host) {
    return contains(host, ':') || host.find_first_not_of("0123456789.") == std::string_view::npos;
}

// One call of read_sampler.
class SamplerReading {
public:
    SamplerReading(const Config& config, const Element& element, const VariableTable& variables)
        : config_(config),
          element_(element),
          variables_(variables),
          given_(settings_of(element, sampler_attributes(element.name))) {}

    Sampler read(const Settings& load) {
        element_.allow_children(element_.name == "http" ? Strings{"header", "extract"} : Strings{"extract"});
        const auto inherited = [&](std::string_view key) {
            return (given_.given(key) ? given_ : load).duration(key);
        };
        sampler_.name = given_.given("name") ? given_.text("name") : element_.name;
        sampler_.target = written(element_.name == "http" ? "url" : "address");
        sampler_.weight = given_.number("weight");
        sampler_.timeout = inherited("timeout");
        sampler_.destination.connect_timeout = inherited("connect.timeout");
        sampler_.reply_limit = given_.bytes("reply.limit");
        sampler_.must_contain = plain_template(marked("contains"));
        if (element_.name == "http") {
            read_http();
        } else if (element_.name == "tcp") {
            read_tcp();
        } else if (element_.name == "redis") {
            read_redis();
        } else {
            read_client();
        }
        for (const Element& child : element_.children) {
            if (child.name == "extract") {
                sampler_.extractions.push_back(variables_.extraction(child));
            }
        }
        return sampler_;
    }

private:
    // Checks every attribute but those that may hold variables, which are read with marked().
    Settings settings_of(Element element, const Declarations& declarations) const {
        for (auto& [key, value] : element.attributes) {
            if (contains(Strings{"url", "contains", "key", "value"}, key)) {
                value.clear();
            }
        }
        return config_.attributes(element, declarations);
    }

    std::string written(const std::string& key) const {
        const auto found = element_.attributes.find(key);
        return found == element_.attributes.end() ? "" : found->second;
    }

    std::string marked(const std::string& key) const {
        return std::string(trim(variables_.mark(written(key), element_.origin)));
    }

    std::string marked_text() const { return variables_.mark(trim(element_.text), element_.origin); }

    Template plain_template(std::string_view text) const {
        return variables_.to_template(text, Encoding::raw, Encoding::raw);
    }

    // Adds the file and line to what `parse` throws.
    template <typename Parse>
    auto located(const Parse& parse) const {
        try {
            return parse();
        } catch (const InputError& error) {
            element_.origin.reject(error.what());
        }
    }

    void read_destination(Protocol protocol, const Strings& addresses, int default_port, bool secure) {
        if (addresses.empty() || addresses.size() > 100) {
            element_.origin.reject(fmt::format("<{}> needs an address, and at most 100", element_.name));
        }
        Destination& destination = sampler_.destination;
        destination.protocol = protocol;
        for (const std::string& address : addresses) {
            destination.addresses.push_back(located([&] { return parse_address(address, default_port); }));
        }
        destination.spread = given_.text("balance") == "spread";
        destination.reuse = given_.flag("reuse");
        destination.no_delay = given_.flag("no.delay");
        destination.linger = given_.duration("linger");
        destination.tls = {secure, given_.flag("tls.verify"), given_.path("tls.ca"), given_.path("tls.cert"),
                           given_.path("tls.key")};
        if (const Strings unused = given_.given_under("tls."); !secure && !unused.empty()) {
            given_.reject(unused[0], "needs an https:// URL, or tls=\"true\"");
        }
    }

    void read_http() {
        const Url url = located([&] { return parse_url(marked("url")); });
        if (variables_.has_marks(url.authority)) {
            element_.origin.reject("a variable may stand in a URL's path or query, but not in its host");
        }
        const Address host = located([&] { return parse_address(url.authority, url.secure ? 443 : 80); });
        read_destination(Protocol::http,
                         given_.given("address") ? given_.list("address") : Strings{url.authority}, host.port,
                         url.secure);
        for (Address& address : sampler_.destination.addresses) {
            if (is_numeric_host(address.host) && !is_numeric_host(host.host)) {
                address.tls_name = host.host;
            }
        }
        read_statuses();

        std::string method = given_.text("method");
        std::ranges::transform(method, method.begin(), [](unsigned char c) { return std::toupper(c); });
        sampler_.head_only = method == "HEAD";
        std::string body = marked_text();
        if (given_.given("body.file")) {
            if (!body.empty()) {
                given_.reject("body.file", "this <http> has a body already, in its text");
            }
            body = located([&] { return read_input(given_.path("body.file")); });
        }
        const auto headers = read_headers(url, body);
        Template head = variables_.to_template(fmt::format("{} {} HTTP/1.1\r\n", method, url.path),
                                               Encoding::url, Encoding::word);
        Encoding in_body = Encoding::raw;
        for (const auto& [header, value] : headers) {
            extend(head, variables_.to_template(fmt::format("{}: {}\r\n", header, value), Encoding::line,
                                                Encoding::line));
            if (lower(header) == "content-type" && lower(value).find("json") != std::string::npos) {
                in_body = Encoding::json;
            } else if (lower(header) == "content-type" &&
                       lower(value).find("urlencoded") != std::string::npos) {
                in_body = Encoding::url;
            }
        }
        sampler_.request = {head};
        if (!body.empty() || contains(Strings{"POST", "PUT", "PATCH"}, method)) {
            sampler_.request.push_back(variables_.to_template(body, in_body, Encoding::raw));
        }
    }

    std::vector<std::pair<std::string, std::string>> read_headers(const Url& url,
                                                                  std::string_view body) const {
        std::vector<std::pair<std::string, std::string>> headers;
        Strings present;
        for (const Element& child : element_.children) {
            if (child.name != "header") {
                continue;
            }
            const std::string header =
                settings_of(child, {{.name = "name", .required = true}, {.name = "value"}}).text("name");
            const auto attribute = child.attributes.find("value");
            const std::string value(trim(variables_.mark(
                attribute == child.attributes.end() ? child.text : attribute->second, child.origin)));
            if (!is_header_name(header) || value.find_first_of("\r\n") != std::string::npos) {
                child.origin.reject("a header has a one-word name and a one-line value");
            }
            if (contains(Strings{"content-length", "transfer-encoding"}, lower(header))) {
                child.origin.reject(header + " follows from the body; leave it out");
            }
            headers.emplace_back(header, value);
            present.push_back(lower(header));
        }
        if (!contains(present, "host")) {
            headers.emplace(headers.begin(), "Host", url.authority);
        }
        if (!contains(present, "content-type") && (body.starts_with('{') || body.starts_with('['))) {
            headers.emplace_back("Content-Type", "application/json");
        }
        if (!contains(present, "connection") && !sampler_.destination.reuse) {
            headers.emplace_back("Connection", "close");
        }
        return headers;
    }

    void read_statuses() {
        for (const std::string_view range : given_.list("status")) {
            const auto dash = range.find('-');
            const int first = parse_number<int>(trim(range.substr(0, dash))).value_or(0);
            const int last = dash == std::string_view::npos
                                 ? first
                                 : parse_number<int>(trim(range.substr(dash + 1))).value_or(0);
            if (first < 100 || last < first || last > 999) {
                given_.reject("status", "expected codes and ranges, such as 200-299,404");
            }
            sampler_.statuses.emplace_back(first, last);
        }
    }

    void read_tcp() {
        read_destination(Protocol::tcp, given_.list("address"), 0, given_.flag("tls"));
        const Template payload = plain_template(marked_text());
        sampler_.request = {
            located([&] { return decoded(payload, given_.text("format") == "hex" ? from_hex : unescape); })};

        const std::string frame = given_.text("frame");
        const std::map<std::string, std::string> frame_of{{"length", "fixed"},
                                                          {"delimiter", "delimiter"},
                                                          {"prefix.width", "length-prefix"},
                                                          {"prefix.order", "length-prefix"},
                                                          {"prefix.inclusive", "length-prefix"}};
        for (const auto& [key, needed] : frame_of) {
            if (!written(key).empty() && frame != needed) {
                given_.reject(key, fmt::format("goes with frame=\"{}\"", needed));
            }
        }
        const std::map<std::string, FrameKind> kinds{{"fixed", FrameKind::fixed},
                                                     {"delimiter", FrameKind::delimiter},
                                                     {"length-prefix", FrameKind::length_prefix},
                                                     {"close", FrameKind::close}};
        // Not trimmed, since a delimiter is often white space.
        const std::string delimiter = unescape(config_.expand(written("delimiter"), element_.origin));
        sampler_.framing = {.kind = kinds.at(frame),
                            .length = static_cast<std::size_t>(given_.bytes("length")),
                            .delimiter = delimiter.empty() ? "\n" : delimiter,
                            .prefix_width = static_cast<std::size_t>(given_.integer("prefix.width")),
                            .little_endian = given_.text("prefix.order") == "little",
                            .prefix_counts_itself = given_.flag("prefix.inclusive")};
        if (frame == "fixed" && (!given_.given("length") || sampler_.framing.length > sampler_.reply_limit)) {
            element_.origin.reject("frame=\"fixed\" needs a length, of at most reply.limit");
        }
    }

    void read_redis() {
        read_destination(Protocol::redis, given_.list("address"), 6379, given_.flag("tls"));
        const std::string command = marked_text();
        for (const std::string& word : located([&] { return split_command(command); })) {
            sampler_.request.push_back(decoded(plain_template(word), unescape));
        }
        if (sampler_.request.empty()) {
            element_.origin.reject("<redis> needs a command as its text, such as SET key value");
        }
        if (given_.given("password.file")) {
            std::string& greeting = sampler_.destination.greeting;
            greeting = "*3\r\n";
            append_bulk_string(greeting, "AUTH");
            append_bulk_string(greeting, given_.given("user") ? given_.text("user") : "default");
            append_bulk_string(greeting, located([&] { return read_secret(given_.path("password.file")); }));
        } else if (given_.given("user")) {
            given_.reject("user", "needs a password.file");
        }
    }

    // The request is one line for the ClientBridge, whose address is known only at the start.
    void read_client() {
        sampler_.destination.protocol = Protocol::client;
        sampler_.target = given_.text("node");
        const std::string key = marked("key");
        const std::string value = marked("value");
        for (const std::string& word : {key, value}) {
            if (!is_client_word(word)) {
                element_.origin.reject("a <client>'s key and value hold only letters, digits and .-_/");
            }
        }
        sampler_.request = {variables_.to_template(
            fmt::format("{} {} {} {}\n", given_.text("operation"), key.empty() ? "key" : key,
                        value.empty() ? "value" : value, given_.given("node") ? given_.text("node") : "*"),
            Encoding::word, Encoding::word)};
    }

    const Config& config_;
    const Element& element_;
    const VariableTable& variables_;
    Settings given_;
    Sampler sampler_;
};

}  // namespace

Sampler read_sampler(const Config& config, const Element& element, const Settings& load,
                     const VariableTable& variables) {
    return SamplerReading(config, element, variables).read(load);
}

}  // namespace failover::load
