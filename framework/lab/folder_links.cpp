#include <set>

#include <failover/lab/folder_links.hpp>
#include <failover/lab/sandbox.hpp>

namespace failover {
namespace {

void add_source_files(const std::vector<Element>& elements, std::set<fs::path>& files) {
    for (const Element& element : elements) {
        files.insert(element.origin.file);
        add_source_files(element.children, files);
    }
}

}  // namespace

FolderLinks folder_links(const Config& config) {
    std::set<fs::path> files;
    Strings folders;
    add_source_files(config.elements(), files);
    for (const auto& [name, value] : config.properties()) {
        files.insert(value.origin.file);
        if (name.starts_with(original_folder_prefix)) {
            folders.push_back(config.expand(value.text, value.origin));
        }
    }
    for (const fs::path& file : files) {
        folders.push_back(Origin{file}.directory());
    }
    FolderLinks links;
    for (const std::string& folder : folders) {
        if (folder.starts_with('/') && shell_quote(folder) != folder) {
            links.emplace(folder, lab_root / "folders" / std::to_string(links.size() + 1));
        }
    }
    return links;
}

std::string with_folder_links(std::string text, const Config& config) {
    return with_folder_links(std::move(text), folder_links(config));
}

std::string with_folder_links(std::string text, const FolderLinks& links) {
    constexpr std::string_view name_ends = "/ \t\n\"';:,|&<>)`";
    for (const auto& [folder, link] : links) {
        for (auto at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
            const std::size_t end = at + folder.size();
            if (end == text.size() || contains(name_ends, text[end])) {
                text.replace(at, folder.size(), link.string());
            }
        }
    }
    return text;
}

void make_folder_links(const Config& config) {
    for (const auto& [folder, link] : folder_links(config)) {
        fs::create_directories(link.parent_path());
        fs::create_directory_symlink(folder, link);
    }
}

}  // namespace failover
