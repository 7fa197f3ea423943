// Histories written by hand.
#pragma once

#include <failover/history/reader.hpp>

namespace failover::history {

// Reads `text` as a file would be read.
inline SavedHistory read_text(std::string_view text, Model model = Model::linearizable_register) {
    const TempDir folder;
    write_file(folder / "h.jsonl", text);
    return read_history(folder / "h.jsonl", model);
}

// "write 1; read null; info write 2": calls one after another, each `ok` unless it says otherwise.
inline std::string in_turn(std::string_view calls) {
    std::string text;
    for (const std::string& call : split(calls, ';')) {
        Strings words = split(call, ' ');
        if (!contains(completion_names, words[0])) {
            words.insert(words.begin(), "ok");
        }
        words.resize(3, "null");
        for (const std::string& type : {std::string("invoke"), words[0]}) {
            text +=
                to_text({{"process", 0}, {"type", type}, {"f", words[1]}, {"value", Json::parse(words[2])}}) +
                "\n";
        }
    }
    return text;
}

}  // namespace failover::history
