// A lab gives each of the configuration's folders whose path a shell would split a second, plain name. So a
// command with an unquoted `${conf.dir}` still works when it is replayed from any run directory.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

// A saved configuration lists, in properties of this prefix, the original folders that it still points into.
constexpr std::string_view original_folder_prefix = "var.conf.dir.";

// Each folder's link. A folder comes before those that hold it.
using FolderLinks = std::map<std::string, fs::path, std::greater<>>;
FolderLinks folder_links(const Config& config);

// `text`, already expanded, with the plain names in the place of those paths.
std::string with_folder_links(std::string text, const FolderLinks& links);
std::string with_folder_links(std::string text, const Config& config);

// Makes the plain names exist. Call it inside the sandbox.
void make_folder_links(const Config& config);

}  // namespace failover
