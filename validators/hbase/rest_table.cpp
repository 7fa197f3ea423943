#include <fmt/core.h>

#include <failover/base/base64.hpp>
#include <failover/hbase/rest_table.hpp>

namespace failover {
namespace {

constexpr const char* value_column = "d:v";
constexpr const char* foreign_answer = "the answer is not the REST gateway's";

// The gateway takes a slash, even an encoded one, for the end of the row's key.
std::string row_of(std::string key) {
    const int slice = slice_of(key);
    std::ranges::replace(key, '/', '~');
    return fmt::format("{}-{}", slice, key);
}

// By row. Nothing if the body is not the gateway's.
std::optional<std::map<std::string, std::string>> cells_in(const Json& body) {
    std::map<std::string, std::string> cells;
    try {
        for (const Json& row : body.at("Row")) {
            cells[from_base64(row.at("key").get<std::string>())] =
                from_base64(row.at("Cell").at(0).at("$").get<std::string>());
        }
    } catch (const Json::exception&) {
        return std::nullopt;
    }
    return cells;
}

// The class of the gateway's exception, which is the same for the same cause.
std::string exception_in(const std::string& page) {
    const std::size_t end = page.rfind("Exception:", page.find("\n\tat "));
    if (end == std::string::npos) {
        return {};
    }
    const std::size_t begin = page.find_last_of(".$ \n", end) + 1;
    return ": " + page.substr(begin, end - begin) + "Exception";
}

}  // namespace

// Keys end in a counter, so they go round the slices.
int slice_of(const std::string& key) {
    const std::string digits = key.substr(key.find_last_not_of("0123456789") + 1);
    return static_cast<int>(parse_number<std::uint64_t>(digits).value_or(0) % table_slices);
}

std::string describe_slice(int slice) {
    return fmt::format("the region that holds rows {}-*", slice);
}

RestTable::RestTable(const HBaseLayout& layout, const HBaseLayout::Gateway& gateway)
    : node_(gateway.node),
      table_("/" + layout.table),
      headers_{"Accept: application/json", "Content-Type: application/json", "X-XSRF-HEADER: failover"},
      session_(gateway.url, layout.options, layout.kerberos, "/version/rest") {
    if (!layout.options.password.empty()) {
        headers_.push_back("Authorization: Basic " +
                           to_base64(layout.options.user + ":" + layout.options.password));
    }
}

// The gateway answers 400 for any RuntimeException and 503 for most others, whenever they were thrown.
RestAnswer RestTable::send(const std::string& method, const std::string& path, const Json& body,
                           Instant deadline) {
    const HttpAnswer answer =
        session_.send({method, path, body.is_null() ? "" : to_text(body), headers_}, deadline);
    if (answer.status == 0) {
        return {.outcome = answer.sent ? Outcome::info : Outcome::fail, .error = answer.error};
    }
    if (answer.status == 200 || answer.status == 201) {
        const Json parsed = answer.body.empty() ? Json::object() : Json::parse(answer.body, nullptr, false);
        return parsed.is_object() ? RestAnswer{.outcome = Outcome::ok, .body = parsed}
                                  : RestAnswer{.error = foreign_answer};
    }
    const bool refused = answer.status == 401 || answer.status == 403 || answer.status == 404;
    return {.outcome = refused ? Outcome::fail : Outcome::info,
            .not_found = answer.status == 404,
            .error = fmt::format("HTTP status {}{}", answer.status, exception_in(answer.body))};
}

Reply RestTable::reply_of(const RestAnswer& answer) const {
    return {.outcome = answer.outcome, .error = answer.error, .node = node_};
}

Reply RestTable::put(const std::string& key, const std::string& value, Instant deadline) {
    const Json cell{{"column", to_base64(value_column)}, {"$", to_base64(value)}};
    const Json row{{"key", to_base64(row_of(key))}, {"Cell", Json::array({cell})}};
    return reply_of(send("PUT", table_ + "/" + row_of(key), {{"Row", Json::array({row})}}, deadline));
}

// The gateway compares with the last cell, and writes the one before it.
Reply RestTable::replace(const std::string& key, const std::string& expected, const std::string& value,
                         Instant deadline) {
    const Json wanted{{"column", to_base64(value_column)}, {"$", to_base64(value)}};
    const Json compared{{"column", to_base64(value_column)}, {"$", to_base64(expected)}};
    const Json row{{"key", to_base64(row_of(key))}, {"Cell", Json::array({wanted, compared})}};
    return reply_of(
        send("PUT", table_ + "/" + row_of(key) + "?check=put", {{"Row", Json::array({row})}}, deadline));
}

Reply RestTable::get(const std::string& key, Instant deadline) {
    RestAnswer answer = send("GET", table_ + "/" + row_of(key), {}, deadline);
    if (answer.not_found) {
        answer = send("GET", table_ + "/multiget?row=" + row_of(key), {}, deadline);
    }
    if (answer.outcome != Outcome::ok) {
        return answer.not_found ? Reply{.outcome = Outcome::ok, .node = node_}
                                : Reply{.outcome = Outcome::fail, .error = answer.error, .node = node_};
    }
    const auto cells = cells_in(answer.body);
    if (!cells || !cells->contains(row_of(key))) {
        return {.outcome = Outcome::fail, .error = foreign_answer, .node = node_};
    }
    return {.outcome = Outcome::ok, .value = cells->at(row_of(key)), .node = node_};
}

Reply RestTable::erase(const std::string& key, Instant deadline) {
    return reply_of(send("DELETE", table_ + "/" + row_of(key), {}, deadline));
}

Snapshot RestTable::get_many(const Strings& keys, Instant deadline) {
    Strings rows;
    for (const std::string& key : keys) {
        rows.push_back("row=" + row_of(key));
    }
    const RestAnswer answer = send("GET", table_ + "/multiget?" + join(rows, "&"), {}, deadline);
    if (answer.outcome != Outcome::ok && !answer.not_found) {
        return {.error = answer.error};
    }
    const auto cells = answer.not_found ? std::map<std::string, std::string>() : cells_in(answer.body);
    if (!cells) {
        return {.error = foreign_answer};
    }
    std::map<std::string, std::string> values;
    for (const std::string& key : keys) {
        if (const auto cell = cells->find(row_of(key)); cell != cells->end()) {
            values[key] = cell->second;
        }
    }
    return {.values = std::move(values)};
}

RestAnswer RestTable::schema(Instant deadline) {
    return send("GET", table_ + "/schema", {}, deadline);
}

RestAnswer RestTable::create(const std::string& durability, Instant deadline) {
    return send("POST", table_ + "/schema",
                {{"name", table_.substr(1)},
                 {"MADE_BY", "failover"},
                 {"DURABILITY", durability},
                 {"NORMALIZATION_ENABLED", "false"},
                 {"SPLIT_POLICY", "org.apache.hadoop.hbase.regionserver.ConstantSizeRegionSplitPolicy"},
                 {"MAX_FILESIZE", std::to_string(std::int64_t{1} << 40)},
                 {"ColumnSchema", Json::array({{{"name", "d"}}})}},
                deadline);
}

std::string RestTable::meta_location(Instant deadline) {
    return send("GET", "/hbase:meta/regions", {}, deadline)
        .body.value(Json::json_pointer("/Region/0/location"), "");
}

}  // namespace failover
