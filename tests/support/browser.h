#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"
#include "support/server_process.h"

namespace snug {

// WebDriver's codes for keys.
constexpr const char* kTabKey = "\uE004";
constexpr const char* kEnterKey = "\uE007";
constexpr const char* kEndKey = "\uE010";
constexpr const char* kHomeKey = "\uE011";
constexpr const char* kRightKey = "\uE014";

// A headless browser, driven by WebDriver on loopback. It can resolve no host name. Elements are
// named by CSS selectors, and every failure throws.
class Browser {
 public:
  enum class Kind : std::uint8_t { kChromium, kFirefox };

  // The browser, and its driver.
  static std::vector<std::string> programs_of(Kind kind);

  explicit Browser(Kind kind);
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  Kind kind() const { return kind_; }

  // Forgets the console's messages and the requests so far.
  void open(const std::string& url);
  void reload();
  void go_back();
  // Of the page itself, in CSS pixels.
  void resize(int width, int height);

  // The value of a JavaScript expression, once it has settled if it is a promise.
  Doc evaluate(const std::string& expression);
  void wait_for(const std::string& selector);
  // The text that is shown of each element that matches.
  std::vector<std::string> texts(const std::string& selector);
  std::string clipboard();

  void click(const std::string& selector);
  // With a finger, in its middle.
  void tap(const std::string& selector);
  // Moves the focus there first.
  void type(const std::string& selector, const std::string& keys);

  // Both since the last call. Only requests over HTTP count. One that the page's policy blocks is
  // among the messages.
  std::vector<std::string> console_messages();
  std::vector<std::string> requests();

 private:
  void start_chromium();
  void start_firefox();
  void start_session(const Arguments& driver, Doc capabilities);
  Doc send(const std::string& path, const Doc& body = Doc::map());
  Doc element(const std::string& selector);
  Doc centred(const std::string& selector);
  // A command of the Chrome DevTools Protocol.
  void devtools(const std::string& command, Doc parameters);
  // Runs a script in Firefox's own window, which is where it keeps what WebDriver does not give.
  Doc in_firefox(const std::string& script);

  Kind kind_;
  std::string port_;
  TempFolder profile_;
  std::optional<ServerProcess> firefox_;
  std::optional<ServerProcess> driver_;
  std::string session_;  // The path of its commands.
};

}  // namespace snug
