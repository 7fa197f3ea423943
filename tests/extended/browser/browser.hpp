// Headless Chromium, driven through WebDriver. It can reach only 127.0.0.1. Anything on its console fails the
// test.
#pragma once

#include "../../framework/nightly/running.hpp"

namespace failover {

class Browser {
public:
    Browser();
    ~Browser();

    void open(const std::string& url);
    // What the script returns.
    Json run(const std::string& script);
    std::string main_html() { return run("return document.querySelector('main').outerHTML"); }
    // Waits until the page's visible text has `text`.
    testing::AssertionResult shows(const std::string& text);

    void click_link(const std::string& part_of_text);
    // With the mouse, on the bar at that index of the chart in the element with that id.
    void click_bar(const std::string& id, std::size_t index);

    // Checks that nothing is wider than a laptop or a phone, in light and dark. If FAILOVER_SCREENSHOTS names
    // a folder, saves the four pictures there.
    void inspect(const std::string& name);

private:
    Json order(const std::string& path, const Json& body);
    Json devtools(const char* command, const Json& parameters);

    TempDir dir_;
    Descriptor log_;
    Subprocess driver_;
    std::string session_;  // its URL
};

}  // namespace failover
