#pragma once

#include <string>
#include <vector>

#include "base/doc.h"
#include "support/server_process.h"

namespace snug {

// WebDriver's codes for keys.
constexpr const char* kTabKey = "\uE004";
constexpr const char* kEnterKey = "\uE007";

// Headless Chromium, driven by ChromeDriver on loopback. It can resolve no host name. Elements are
// named by CSS selectors, and every failure throws.
class Browser {
 public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  // Forgets the console's messages and the requests so far.
  void open(const std::string& url);
  // The value of a JavaScript expression, once it has settled if it is a promise.
  Doc evaluate(const std::string& expression);
  void wait_for(const std::string& selector);
  // The text that is shown of each element that matches.
  std::vector<std::string> texts(const std::string& selector);

  void click(const std::string& selector);
  // Moves the focus there first.
  void type(const std::string& selector, const std::string& keys);
  // A command of the Chrome DevTools Protocol.
  Doc devtools(const std::string& command, Doc parameters = Doc::map());

  // Both since the last call. A request counts even if it was blocked; a data: URL is none.
  std::vector<std::string> console_messages();
  std::vector<std::string> requests();

 private:
  Doc send(const std::string& path, const Doc& body);
  std::string element_path(const std::string& selector);

  std::string port_;
  TempFolder profile_;
  ServerProcess driver_;
  std::string session_;  // The path of its commands.
};

}  // namespace snug
