// What Clang would otherwise parse and instantiate again for every target: two thirds of clang-tidy's time,
// and half of a sanitized build's. GCC's build does without it, so a missing #include is still an error
// there.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

// Never called: it names the templates that most targets use, so that they are stored instantiated.
inline std::string use_common_templates(const std::string& text) {
    nlohmann::json value = nlohmann::json::parse(text);
    std::vector<std::string> words = value.at("words");
    std::map<std::string, std::string> map = value["map"];
    value.update({{"words", words}, {"map", map}, {"text", text}, {"literal", ""}, {"size", words.size()}});
    value.update({{"int", 1}, {"long", std::int64_t{1}}, {"double", 1.0}, {"bool", true}});
    words.push_back(value.value("text", text) + value.value("literal", ""));
    value.push_back(value.at("int").get<int>() + value.at("long").get<std::int64_t>());
    value.push_back(value.at("double").get<double>());
    value.push_back(value.at("bool").get<bool>() && value.contains("map") && value["text"] == text);
    for (const auto& [key, item] : value.items()) {
        map[key] = item.get<std::string>();
    }
    std::ranges::sort(words);
    const std::set<std::string> distinct(words.begin(), words.end());
    return fmt::format("{} {} {} {}", value.dump(), 1, 1.0, distinct.size());
}
