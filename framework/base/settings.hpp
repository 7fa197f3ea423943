// Declared, typed settings. One declaration serves validation, `failover init`, `failover list` and the
// reference pages. A Settings object never changes, so threads may share it.
#pragma once

#include <limits>
#include <map>

#include <failover/base/files.hpp>
#include <failover/base/text.hpp>
#include <failover/base/time.hpp>

namespace failover {

// Where something was written. With no file, it came from the command line or a request.
struct Origin {
    fs::path file;
    int line = 0;

    // What relative paths start from.
    fs::path directory() const;
    // Throws InputError("FILE:LINE: message").
    [[noreturn]] void reject(std::string_view message) const;
};

enum class SettingType {
    text,
    name,  // see is_plain_name()
    list,
    choice,
    integer,
    number,
    boolean,
    duration,
    bytes,
    path,
    secret_path,  // a file that is never copied or shown
    secret,       // must be written as ${env.NAME}
    command,      // a line for `sh` on the controller, which may name files beside the configuration
};

std::string_view to_string(SettingType type);

struct Setting {
    std::string name;  // one that ends in '*' stands for every name with that beginning
    SettingType type = SettingType::text;
    std::string fallback;  // the default, as a user would write it; empty for none
    std::string help;
    Strings choices;  // for `choice`, and optionally for each item of a `list`
    // Bounds for numbers, bytes, and durations in milliseconds.
    double min = 0;
    double max = std::numeric_limits<double>::max();
    bool required = false;
};

using Declarations = std::vector<Setting>;

Declarations operator+(Declarations first, const Declarations& second);

// The declaration that covers `name`, or null.
const Setting* find_setting(const Declarations& declarations, std::string_view name);

struct GivenValue {
    std::string text;
    Origin origin;
    std::string written;  // before expansion, if that differs: messages show this, since it holds no secret
};

using GivenValues = std::map<std::string, GivenValue, std::less<>>;

class Settings {
public:
    Settings() = default;
    // Checks every value; an empty one counts as not given. Throws InputError for an unknown name (called a
    // `kind` in the message), a bad value, or a required one that is missing (blamed on `owner`).
    Settings(Declarations declarations, GivenValues values, std::string_view kind, const Origin& owner = {});
    // The same, for values that come from no file.
    static Settings from(Declarations declarations, const std::map<std::string, std::string>& values,
                         std::string_view kind);

    bool given(std::string_view name) const;
    // The given names that begin with `prefix`.
    Strings given_under(std::string_view prefix) const;
    // Throws InputError, pointing at the place where `name` was set.
    [[noreturn]] void reject(std::string_view name, std::string_view message) const;

    // Each returns the given value, or else the default. Asking for an undeclared name is a logic error.
    std::string text(std::string_view name) const;
    // Before `${env.X}` was expanded, so that it may be stored.
    std::string written(std::string_view name) const;
    Strings list(std::string_view name) const;
    std::int64_t integer(std::string_view name) const;
    double number(std::string_view name) const;
    bool flag(std::string_view name) const;
    Duration duration(std::string_view name) const;
    std::int64_t bytes(std::string_view name) const;
    // Absolute, counted from the file that set it. Empty if not set.
    fs::path path(std::string_view name) const;

private:
    Declarations declarations_;
    GivenValues values_;
};

}  // namespace failover
