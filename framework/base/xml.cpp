#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include <failover/base/error.hpp>
#include <failover/base/pinned_inputs.hpp>
#include <failover/base/utf8.hpp>
#include <failover/base/xml.hpp>

namespace failover {
namespace {

constexpr std::size_t largest_xml_file = std::size_t{4} << 20;
constexpr int deepest_xml = 16;
constexpr int most_xml_elements = 100000;

std::string_view likely_slip(pugi::xml_parse_status status) {
    switch (status) {
        case pugi::status_unrecognized_tag:
            return "; in text, write '<' as '&lt;' or put it in <![CDATA[...]]>";
        case pugi::status_bad_attribute:
            return "; a value stands in straight quotes, and a quote within it is '&quot;'";
        default:
            return "";
    }
}

class XmlReader {
public:
    explicit XmlReader(fs::path file) : file_(std::move(file)) {}

    Element read() {
        const std::string bytes = read_input(file_, largest_xml_file);
        pugi::xml_document document;
        const auto result = document.load_buffer(
            bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_doctype);
        // pugixml's offsets count the text after it has been converted to UTF-8.
        const bool wide =
            result.encoding == pugi::encoding_utf16_le || result.encoding == pugi::encoding_utf16_be;
        for (auto at = bytes.find('\n'); at != std::string::npos; at = bytes.find('\n', at + 1)) {
            line_ends_.push_back(static_cast<std::ptrdiff_t>(wide ? at / 2 + 2 : at));
        }
        if (!result) {
            origin_at(result.offset)
                .reject(
                    fmt::format("broken XML: {}{}", lower(result.description()), likely_slip(result.status)));
        }
        // pugixml would leave a reference to one as it is written.
        if (const pugi::xml_node first = document.first_child();
            first.type() == pugi::node_doctype &&
            std::string_view(first.value()).find("<!ENTITY") != std::string_view::npos) {
            origin_at(first.offset_debug()).reject("XML entities are not read; use a property and ${...}");
        }
        const pugi::xml_node root = document.document_element();
        if (const pugi::xml_node stray = root.next_sibling()) {
            origin_at(stray.offset_debug())
                .reject(
                    fmt::format("broken XML: <{}> stands after the end of <{}>", stray.name(), root.name()));
        }
        return convert(root, 1);
    }

private:
    Origin origin_at(std::ptrdiff_t offset) const {
        return {file_,
                static_cast<int>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin()) + 1};
    }

    static std::string checked(std::string text, const Origin& origin) {
        if (!is_utf8(text)) {
            origin.reject("this text is in an encoding such as Windows-1252; save the file as UTF-8");
        }
        return text;
    }

    Element convert(const pugi::xml_node& node, int depth) {
        Element element{.name = node.name(), .origin = origin_at(node.offset_debug())};
        if (depth > deepest_xml) {
            element.origin.reject(fmt::format("elements nest deeper than the limit of {}", deepest_xml));
        }
        if (++elements_ > most_xml_elements) {
            element.origin.reject(fmt::format("more elements than the limit of {}", most_xml_elements));
        }
        for (const pugi::xml_attribute& attribute : node.attributes()) {
            if (!element.attributes.emplace(attribute.name(), checked(attribute.value(), element.origin))
                     .second) {
                element.origin.reject(fmt::format("attribute '{}' is given twice", attribute.name()));
            }
        }
        // White space alone counts only between two pieces of text, such as two CDATA sections.
        std::string gap;
        for (const pugi::xml_node& child : node.children()) {
            if (child.type() == pugi::node_element) {
                element.children.push_back(convert(child, depth + 1));
            } else if (child.type() == pugi::node_pcdata && trim(child.value()).empty()) {
                gap += element.text.empty() ? "" : child.value();
            } else {
                element.text += std::exchange(gap, "") + checked(child.value(), element.origin);
            }
        }
        return element;
    }

    fs::path file_;
    std::vector<std::ptrdiff_t> line_ends_;
    int elements_ = 0;
};

void append_element(pugi::xml_node parent, const Element& element) {
    pugi::xml_node node = parent.append_child(element.name.c_str());
    for (const auto& [name, value] : element.attributes) {
        node.append_attribute(name.c_str()) = value.c_str();
    }
    if (!element.text.empty()) {
        node.text() = element.text.c_str();
    }
    for (const Element& child : element.children) {
        append_element(node, child);
    }
}

}  // namespace

void Element::allow_children(const Strings& names) const {
    for (const Element& child : children) {
        if (!contains(names, child.name)) {
            child.origin.reject(unknown_name("element", child.name, names));
        }
    }
}

Element read_xml(const fs::path& file) {
    return XmlReader(file).read();
}

std::string to_xml(const Element& root) {
    pugi::xml_document document;
    append_element(document.root(), root);
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

}  // namespace failover
