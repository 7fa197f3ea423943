// What the programs write today has every field of the samples of its version.
#include <set>

#include <failover/base/xml.hpp>

#include "samples.hpp"

namespace failover {
namespace {

// Each field's path, such as "tasks.jsonl finished/actions/*/type", and its kind of value.
using FieldKinds = std::map<std::string, std::set<std::string>>;

void add_fields(const Json& value, const std::string& path, FieldKinds& fields) {
    fields[path].insert(value.type_name());
    // These are keyed by what happened. A checkpoint falls at any moment; Reading.* tests its content.
    const bool by_chance = path.ends_with("/errors") || path.ends_with("/errors_by_kind") ||
                           path.ends_with("/series") || path.ends_with("checkpoint.json/tally") ||
                           path.ends_with("checkpoint.json/chronicle");
    if (!value.is_structured() || by_chance) {
        return;
    }
    for (const auto& [key, member] : value.items()) {
        add_fields(member, path + '/' + (value.is_array() ? "*" : key), fields);
    }
}

void add_fields(const Element& element, const std::string& parent, FieldKinds& fields) {
    const std::string path = parent + '/' + element.name;
    fields[path].insert("element");
    for (const auto& [name, value] : element.attributes) {
        fields[path + '/' += name].insert("attribute");
    }
    for (const Element& child : element.children) {
        add_fields(child, path, fields);
    }
}

void add_tables(const fs::path& dump, const std::string& path, FieldKinds& fields) {
    const TempDir scratch;
    restore(dump, scratch / "db");
    Database database(scratch / "db");
    fields[path].insert("version " + to_text(database.query("PRAGMA user_version")));
    for (const Json& column :
         database.query("SELECT '/' || t.name || '.' || c.name, c.type FROM sqlite_schema t, "
                        "pragma_table_info(t.name) c WHERE t.type = 'table'")) {
        fields[path + column[0].get<std::string>()].insert(column[1].get<std::string>());
    }
}

void add_record(const Json& record, const std::string& path, FieldKinds& fields) {
    add_fields(record, path, fields);
    if (record.contains("format")) {
        fields[path + "/format = " + to_text(record["format"])].insert("version");
    }
}

FieldKinds fields_in(const fs::path& root, const std::string& sample) {
    FieldKinds fields;
    for (const fs::path& file : fs::recursive_directory_iterator(root / sample)) {
        const std::string name = file.filename();
        const fs::path extension = file.extension();
        if (extension == ".json") {
            add_record(json_in(file), name, fields);
        } else if (extension == ".jsonl") {
            const std::string stream = file.parent_path().filename() == "history"
                                           ? "history "
                                           : name.substr(0, name.find('.')) + ' ';
            for (const std::string& line : split(read_file(file), '\n')) {
                const Json record = Json::parse(line);
                add_record(record, stream + record.value("event", ""), fields);
            }
        } else if (extension == ".xml") {
            add_fields(read_xml(file), name, fields);
        } else if (extension == ".sql") {
            add_tables(file, name, fields);
        } else if (extension == ".clock") {
            std::size_t place = 0;
            for (const unsigned char byte : read_file(file)) {
                fields[name + '/' + std::to_string(place++)].insert(std::to_string(byte));
            }
        } else if (extension == ".csv" || extension == ".jtl") {
            for (const std::string& column : split(split(read_file(file), '\n').at(0))) {
                fields[name + '/' += column].insert("column");
            }
        }
    }
    return fields;
}

// A null may stand for any value, and an empty list for one with anything in it.
Strings lost_fields(const FieldKinds& sample, const FieldKinds& today) {
    Strings lost;
    for (const auto& [path, kinds] : sample) {
        if (const auto found = today.find(path); found != today.end()) {
            const bool alike = kinds.contains("null") || found->second.contains("null") ||
                               std::ranges::find_first_of(kinds, found->second) != kinds.end();
            if (!alike) {
                lost.push_back(path + " is now " + *found->second.begin());
            }
            continue;
        }
        const std::size_t slash = path.rfind('/');
        const auto parent = slash == std::string::npos ? today.end() : today.find(path.substr(0, slash));
        const bool has_parent = slash != std::string::npos && sample.contains(path.substr(0, slash));
        if (!has_parent || (parent != today.end() && !path.ends_with('*') &&
                            parent->second != std::set<std::string>{"null"})) {
            lost.push_back(path);
        }
    }
    return lost;
}

Strings folders_in(const fs::path& root) {
    Strings names;
    for (const fs::path& entry : fs::directory_iterator(root)) {
        if (fs::is_directory(entry) && entry.filename() != "recipe") {
            names.push_back(entry.filename());
        }
    }
    return names;
}

class Writing : public Samples {};

TEST_F(Writing, TodaysFilesHaveEveryFieldOfTheSamples) {
    const std::string path = built_program("").string() + ':' + std::getenv("PATH");
    const ProgramRun run = run_program(
        {.argv = {source_path("tests/formats/produce.py"), dir / "today"}, .environment = {{"PATH", path}}},
        280s);
    ASSERT_EQ(run.status, 0) << run;
    const Strings written = folders_in(dir / "today/samples");
    ASSERT_GE(written.size(), 14);
    for (const std::string& sample : written) {
        ASSERT_TRUE(fs::exists(dir / sample)) << "a new version needs a sample: " << sample;
        const FieldKinds kept = fields_in(dir.path(), sample);
        EXPECT_GT(kept.size(), 5) << sample;
        EXPECT_THAT(lost_fields(kept, fields_in(dir / "today/samples", sample)), IsEmpty()) << sample;
    }
}

TEST_F(Writing, TheComparisonSeesARenamedFieldAnotherTypeAndAnotherVersion) {
    const FieldKinds kept = fields_in(dir.path(), "run-1");
    rewrite(dir / "run-1/tasks.jsonl", "\"heal_evidence\"", "\"proof\"");
    rewrite(dir / "run-1/run.json", "\"replay\": false", "\"replay\": 0");
    rewrite(dir / "run-1/result.json", "\"format\": 1", "\"format\": 2");
    rewrite(dir / "run-1/load.csv", "p99_ms", "p99");
    EXPECT_THAT(lost_fields(kept, fields_in(dir.path(), "run-1")),
                ElementsAre("load.csv/p99_ms", "result.json/format = 1", "run.json/replay is now number",
                            "tasks finished/actions/*/heal_evidence"));
}

TEST_F(Writing, TheManualNamesEverySample) {
    const std::string manual = read_file(source_path("docs/formats.md"));
    for (const std::string& sample : folders_in(dir.path())) {
        EXPECT_THAT(manual, HasSubstr('`' + sample + '`'));
    }
}

}  // namespace
}  // namespace failover
