// A key is a file. It is created, appended to and then renamed, so that it is never seen half written.
#include <fmt/core.h>

#include <failover/base/json.hpp>
#include <failover/base/random.hpp>
#include <failover/hdfs/hdfs.hpp>
#include <failover/hdfs/layout.hpp>
#include <failover/hdfs/webhdfs.hpp>

namespace failover {
namespace {

constexpr const char* no_such_file = "there is no such file";
constexpr const char* draft_mark = ".draft-";

// Spans several checksum chunks, and no two lines are alike.
std::string content_for(const std::string& key, const std::string& value) {
    constexpr std::size_t size = 3000;
    std::string content;
    for (int line = 0; content.size() < size; ++line) {
        content += fmt::format("{} {} {}\n", value, key, line);
    }
    return content;
}

// Any other content is given as a value that was never written.
std::string value_of_file(const std::string& key, const std::string& content) {
    const std::string value = content.substr(0, content.find(' '));
    return content == content_for(key, value) ? value
                                              : fmt::format("damaged-file-of-{}-bytes", content.size());
}

class HdfsClient final : public Client {
public:
    HdfsClient(const Context& context, const HdfsLayout& layout, const std::string& node)
        : timeout_(layout.options.timeout), checker_(make_hdfs_checker(context)) {
        for (const Endpoint& endpoint : layout.namenodes) {
            if (node.empty() || endpoint.node == node) {
                namenodes_.emplace_back(endpoint, layout.options, layout.kerberos);
            }
        }
        if (namenodes_.empty()) {
            throw InputError(fmt::format("the site files name no NameNode on {}", node));
        }
        if (!context.settings.text("hdfs.dir").starts_with('/')) {
            context.settings.reject("hdfs.dir", "must begin with /");
        }
        for (const std::string& part : split(context.settings.text("hdfs.dir"), '/')) {
            directory_ += "/" + part;
            encoded_directory_ += "/" + url_encoded(part);
        }
    }

    Reply write(const std::string& key, const std::string& value) override {
        const Instant deadline = Clock::now() + timeout_;
        const std::string draft = key + draft_mark + random_token(4);
        const std::string content = content_for(key, value);
        const std::size_t half = content.size() / 2;
        // A standby redirects a CREATE as if it were active, so the directory is made first, which it
        // refuses.
        HdfsAnswer answer = call("PUT", parent_of(key), "MKDIRS", deadline);
        if (answer.outcome != Outcome::ok) {
            return reply_of(answer, Outcome::fail);
        }
        answer = call("PUT", draft, "CREATE", deadline, content.substr(0, half));
        if (answer.outcome == Outcome::ok) {
            answer = call("POST", draft, "APPEND", deadline, content.substr(half));
        }
        Outcome outcome = Outcome::fail;
        if (answer.outcome == Outcome::ok) {
            const std::string destination = url_encoded(directory_ + "/" + key);
            answer =
                call("PUT", draft, "RENAME&renameoptions=OVERWRITE&destination=" + destination, deadline);
            outcome = answer.outcome;
        }
        return reply_of(answer, outcome);
    }

    Reply read(const std::string& key) override {
        const HdfsAnswer answer = call("GET", key, "OPEN", Clock::now() + timeout_);
        const bool absent = answer.exception == "FileNotFoundException";
        Reply reply = reply_of(answer, answer.outcome == Outcome::ok || absent ? Outcome::ok : Outcome::fail);
        if (answer.outcome == Outcome::ok) {
            reply.value = value_of_file(key, answer.body);
        }
        last_had_no_replica_ = answer.no_replica;
        return reply;
    }

    // A NameNode that was replaced answers `false` for a file that it never heard of.
    Reply remove(const std::string& key) override {
        const HdfsAnswer answer = call("DELETE", key, "DELETE", Clock::now() + timeout_);
        if (answer.outcome == Outcome::ok &&
            Json::parse(answer.body, nullptr, false) != Json{{"boolean", true}}) {
            return reply_of({.error = no_such_file}, Outcome::fail);
        }
        return reply_of(answer, answer.outcome);
    }

    // A file whose block no DataNode holds is lost, but only if every DataNode is there to hold it.
    Snapshot read_back(const Strings& keys) override {
        // An observer would serve reads too, but only the active NameNode makes a directory.
        const HdfsAnswer made = call("PUT", "failover", "MKDIRS", Clock::now() + timeout_);
        if (made.outcome != Outcome::ok) {
            return {.error = made.error};
        }
        bool damaged = false;
        std::map<std::string, std::string> values;
        for (const std::string& key : keys) {
            const Reply reply = read(key);
            damaged = damaged || (last_had_no_replica_ && checker_->check().damaged);
            if (reply.outcome != Outcome::ok && !(last_had_no_replica_ && damaged)) {
                return {.error = reply.error};
            }
            if (reply.value) {
                values[key] = *reply.value;
            }
        }
        return {.values = std::move(values)};
    }

    // The directory goes with its last file; until then HDFS refuses to delete it.
    void discard(const Strings& keys) override {
        for (const std::string& key : keys) {
            if (const Reply reply = remove(key);
                reply.outcome != Outcome::ok && reply.error != no_such_file) {
                return;
            }
        }
        if (!keys.empty()) {
            delete_drafts(parent_of(keys.front()));
            remove(parent_of(keys.front()));
        }
    }

private:
    static std::string parent_of(const std::string& key) { return fs::path(key).parent_path(); }

    HdfsAnswer call(const std::string& method, const std::string& key, const std::string& query,
                    Instant deadline, const std::string& data = {}) {
        WebHdfs& namenode = namenodes_[current_];
        asked_ = namenode.node();
        HdfsAnswer answer = namenode.call(method, encoded_directory_ + "/" + key, query, deadline, data);
        if (answer.not_active) {
            current_ = (current_ + 1) % namenodes_.size();
        }
        return answer;
    }

    Reply reply_of(const HdfsAnswer& answer, Outcome outcome) const {
        return {.outcome = outcome, .error = outcome == Outcome::ok ? "" : answer.error, .node = asked_};
    }

    // Those of writes that failed. One that is in use only makes its write fail.
    void delete_drafts(const std::string& directory) {
        const Json listing =
            Json::parse(call("GET", directory, "LISTSTATUS", Clock::now() + timeout_).body, nullptr, false);
        const Json::json_pointer files("/FileStatuses/FileStatus");
        for (const Json& file : listing.contains(files) ? listing[files] : Json()) {
            const Json name = file.contains("pathSuffix") ? file["pathSuffix"] : Json();
            if (name.is_string() && name.get<std::string>().find(draft_mark) != std::string::npos) {
                remove(directory + "/" + url_encoded(name.get<std::string>()));
            }
        }
    }

    Duration timeout_;
    std::unique_ptr<ClusterChecker> checker_;
    std::string directory_;
    std::string encoded_directory_;
    std::vector<WebHdfs> namenodes_;
    std::size_t current_ = 0;
    std::string asked_;
    bool last_had_no_replica_ = false;
};

}  // namespace

std::unique_ptr<Client> make_hdfs_client(const Context& context, const std::string& node) {
    return std::make_unique<HdfsClient>(context, HdfsLayout::from(context), node);
}

}  // namespace failover
