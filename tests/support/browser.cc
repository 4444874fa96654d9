#include "support/browser.h"

#include <unistd.h>

#include <stdexcept>

#include "base/json.h"
#include "support/stand_in.h"

namespace snug {
namespace {

constexpr int kOk = 200;

StandInReply call(const std::string& port, const char* method, const std::string& path,
                  const std::string& body = "") {
  return forward({.method = method,
                  .target = path,
                  .headers = {{"content-type", "application/json"}},
                  .body = body},
                 "http://127.0.0.1:" + port);
}

Doc capabilities(const TempFolder& profile) {
  // Over a pipe, Chromium ends with its driver, however that ends.
  Doc flags = Doc::list({"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                         "--disable-background-networking", "--disable-component-update",
                         "--disable-sync", "--disable-dev-shm-usage", "--remote-debugging-pipe",
                         "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
                         "--user-data-dir=" + profile.path()});
  // Chromium's sandbox refuses to run as root.
  if (geteuid() == 0) flags.push("--no-sandbox");
  const Doc wanted = Doc::map(
      {{"goog:chromeOptions", Doc::map({{"binary", program_path("chromium")}, {"args", flags}})},
       {"goog:loggingPrefs", Doc::map({{"browser", "ALL"}, {"performance", "ALL"}})}});
  return Doc::map({{"capabilities", Doc::map({{"alwaysMatch", wanted}})}});
}

std::string literal(const std::string& text) { return to_json(text, JsonStyle::kCompact); }

}  // namespace

Browser::Browser()
    : port_(std::to_string(free_port())), driver_({"chromedriver", "--port=" + port_}) {
  driver_.wait_until_ready([&] { return call(port_, "GET", "/status").status == kOk; });
  session_ = "/session/" + send("/session", capabilities(profile_))["sessionId"].text();
}

Browser::~Browser() {
  try {
    call(port_, "DELETE", session_);
  } catch (const std::exception&) {
    // The browser ends with its driver anyway.
  }
}

Doc Browser::send(const std::string& path, const Doc& body) {
  StandInReply reply = call(port_, "POST", session_ + path, to_json(body));
  if (reply.status != kOk)
    throw std::runtime_error(path + " " + to_json(body) + " failed: " + reply.body);
  return parse_json(std::move(reply.body), "ChromeDriver's reply")["value"];
}

void Browser::open(const std::string& url) {
  send("/url", Doc::map({{"url", "about:blank"}}));
  console_messages();
  requests();
  send("/url", Doc::map({{"url", url}}));
}

Doc Browser::evaluate(const std::string& expression) {
  return send("/execute/sync",
              Doc::map({{"script", "return (" + expression + ")"}, {"args", Doc::list()}}));
}

void Browser::wait_for(const std::string& selector) {
  wait_until(
      selector,
      [&] { return evaluate("!!document.querySelector(" + literal(selector) + ")").is_true(); },
      60);
}

std::vector<std::string> Browser::texts(const std::string& selector) {
  return evaluate(
             "[...document.querySelectorAll(" + literal(selector) +
             ")].filter(one => one.checkVisibility()).map(one => one.innerText ?? one.textContent)")
      .texts();
}

std::string Browser::element_path(const std::string& selector) {
  const Doc found = send("/element", Doc::map({{"using", "css selector"}, {"value", selector}}));
  return "/element/" + found.children().front().text();
}

void Browser::click(const std::string& selector) {
  // WebDriver would leave it at the edge, under a sticky header.
  evaluate("document.querySelector(" + literal(selector) + ").scrollIntoView({block: 'center'})");

  send(element_path(selector) + "/click", Doc::map());
}

void Browser::type(const std::string& selector, const std::string& keys) {
  send(element_path(selector) + "/value", Doc::map({{"text", keys}}));
}

Doc Browser::devtools(const std::string& command, Doc parameters) {
  return send("/goog/cdp/execute", Doc::map({{"cmd", command}, {"params", std::move(parameters)}}));
}

std::vector<std::string> Browser::console_messages() {
  std::vector<std::string> messages;
  for (const Doc& entry : send("/se/log", Doc::map({{"type", "browser"}})))
    messages.push_back(entry["message"].text());
  return messages;
}

std::vector<std::string> Browser::requests() {
  std::vector<std::string> urls;
  for (const Doc& entry : send("/se/log", Doc::map({{"type", "performance"}}))) {
    const Doc event = parse_json(entry["message"].text(), "Chromium's log")["message"];
    const std::string& url = event.at_path("params.request.url").text();
    if (event["method"].text() == "Network.requestWillBeSent" && !url.starts_with("data:"))
      urls.push_back(url);
  }
  return urls;
}

}  // namespace snug
