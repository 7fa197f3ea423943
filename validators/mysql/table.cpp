#include <fmt/core.h>

#include <failover/mysql/table.hpp>

namespace failover {
namespace {

// In hexadecimal, which means the same under every sql_mode and character set.
std::string mysql_literal(const std::string& text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string literal = "x'";
    for (const unsigned char byte : text) {
        literal += {digits[byte >> 4], digits[byte & 15]};
    }
    return literal + "'";
}

// NULL equals nothing, and keeps an empty list valid.
std::string where_name_in(const Strings& keys) {
    Strings literals;
    std::ranges::transform(keys, std::back_inserter(literals), mysql_literal);
    return fmt::format("where name in ({})", keys.empty() ? "null" : join(literals));
}

}  // namespace

// The setting is a plain name, so it holds no backquote.
MysqlTable::MysqlTable(const Settings& settings)
    : database_('`' + settings.text("mysql.database") + '`'), name_(database_ + ".failover_keys") {}

std::string MysqlTable::put(const std::string& key, const std::string& value) const {
    return fmt::format("insert into {0} values ({1}, {2}) on duplicate key update value = {2}", name_,
                       mysql_literal(key), mysql_literal(value));
}

std::string MysqlTable::append(const std::string& key, const std::string& element) const {
    return fmt::format(
        "insert into {0} values ({1}, {2}) on duplicate key update value = concat(value, ',', {2})", name_,
        mysql_literal(key), mysql_literal(element));
}

std::string MysqlTable::add_empty(const Strings& keys) const {
    Strings rows;
    std::ranges::transform(keys, std::back_inserter(rows), [](const std::string& key) {
        return fmt::format("({}, '')", mysql_literal(key));
    });
    return fmt::format("insert ignore into {} values {}", name_, join(rows));
}

std::string MysqlTable::replace(const std::string& key, const std::string& expected,
                                const std::string& value) const {
    return fmt::format("update {} set value = {} where name = {} and value = {}", name_, mysql_literal(value),
                       mysql_literal(key), mysql_literal(expected));
}

std::string MysqlTable::fetch(const Strings& keys) const {
    return fmt::format("select name, value from {} {}", name_, where_name_in(keys));
}

std::string MysqlTable::erase(const Strings& keys) const {
    return fmt::format("delete from {} {}", name_, where_name_in(keys));
}

std::string MysqlTable::summarize() const {
    return "select count(*), "
           "bit_xor(cast(conv(left(sha2(concat(name, ' ', value), 256), 15), 16, 10) as unsigned)) from " +
           name_;
}

// A user who may not make the database may still have been given it, so only the table's answer counts.
MysqlAnswer MysqlTable::create(MysqlConnection& server, Instant deadline) const {
    server.run("create database if not exists " + database_, deadline);
    return server.run("create table if not exists " + name_ +
                          " (name varbinary(255) primary key, value mediumblob not null) engine = InnoDB",
                      deadline);
}

MysqlAnswer MysqlTable::write(MysqlConnection& server, const std::string& key, const std::string& value,
                              Instant deadline) const {
    MysqlAnswer answer = server.run(put(key, value), deadline);
    if (!answer.lacks_table()) {
        return answer;
    }
    answer = create(server, deadline);
    return answer.ok() ? server.run(put(key, value), deadline) : MysqlAnswer{Outcome::fail, answer.error};
}

MysqlAnswer MysqlTable::read(MysqlConnection& server, const Strings& keys, Instant deadline) const {
    const MysqlAnswer answer = server.run(fetch(keys), deadline);
    return answer.lacks_table() ? MysqlAnswer{Outcome::ok} : answer;
}

}  // namespace failover
