#include "support/browser.h"

#include <fmt/format.h>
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

// It looks up no name, and leaves off all that would try to.
constexpr const char* kFirefoxSettings = R"(
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("app.normandy.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.update.enabled", false);
user_pref("browser.startup.page", 0);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.getAddons.cache.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("toolkit.telemetry.enabled", false);
user_pref("dom.events.testing.asyncClipboard", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("fission.autostart", false);
user_pref("fission.webContentIsolationStrategy", 0);
)";

// Keeps the errors and the requests that come from a page.
constexpr const char* kFirefoxListeners = R"(
  const seen = window.seenByTests = {messages: [], requests: []};
  Services.console.registerListener(message => {
    if (message instanceof Ci.nsIScriptError && /^(file|http):/.test(message.sourceName) &&
        !(message.flags & (message.warningFlag | message.infoFlag))) {
      seen.messages.push(message.errorMessage);
    }
  });
  Services.obs.addObserver(subject => {
    const channel = subject.QueryInterface(Ci.nsIHttpChannel);
    if (channel.loadInfo.browsingContextID) seen.requests.push(channel.URI.specIgnoringRef);
  }, 'http-on-modify-request');
)";

std::string literal(const std::string& text) { return to_json(text, JsonStyle::kCompact); }

}  // namespace

std::vector<std::string> Browser::programs_of(Kind kind) {
  if (kind == Kind::kChromium) return {"chromium", "chromedriver"};
  return {"firefox-esr", "geckodriver"};
}

Browser::Browser(Kind kind) : kind_(kind), port_(std::to_string(free_port())) {
  if (kind == Kind::kChromium) {
    start_chromium();
  } else {
    start_firefox();
  }
}

void Browser::start_chromium() {
  // Over a pipe, Chromium ends with its driver, however that ends.
  Doc flags = Doc::list({"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                         "--disable-background-networking", "--disable-component-update",
                         "--disable-sync", "--disable-dev-shm-usage", "--remote-debugging-pipe",
                         "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
                         "--user-data-dir=" + profile_.path()});
  // Chromium's sandbox refuses to run as root.
  if (geteuid() == 0) flags.push("--no-sandbox");
  start_session(
      {"chromedriver", "--port=" + port_},
      Doc::map({{"goog:chromeOptions",
                 Doc::map({{"binary", program_path("chromium")}, {"args", flags}})},
                {"goog:loggingPrefs", Doc::map({{"browser", "ALL"}, {"performance", "ALL"}})}}));
}

// One that geckodriver started would outlive a test that crashes.
void Browser::start_firefox() {
  const std::string marionette = std::to_string(free_port());
  profile_.write("user.js", fmt::format("{}user_pref(\"marionette.port\", {});\n", kFirefoxSettings,
                                        marionette));
  firefox_.emplace(Arguments{"firefox-esr", "--headless", "--no-remote", "--marionette",
                             "--remote-allow-system-access", "--profile", profile_.path()});
  start_session(
      {"geckodriver", "--port", port_, "--connect-existing", "--marionette-port", marionette},
      Doc::map());
  send("/window/rect", Doc::map({{"width", 1600}, {"height", 1200}}));
  in_firefox(kFirefoxListeners);
}

void Browser::start_session(const Arguments& driver, Doc capabilities) {
  driver_.emplace(driver).wait_until_ready(
      [&] { return call(port_, "GET", "/status").status == kOk; });
  const Doc wanted =
      Doc::map({{"capabilities", Doc::map({{"alwaysMatch", std::move(capabilities)}})}});
  session_ = "/session/" + send("/session", wanted)["sessionId"].text();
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
  return parse_json(std::move(reply.body), "the driver's reply")["value"];
}

void Browser::open(const std::string& url) {
  send("/url", Doc::map({{"url", "about:blank"}}));
  console_messages();
  requests();
  send("/url", Doc::map({{"url", url}}));
}

void Browser::reload() { send("/refresh"); }

void Browser::go_back() { send("/back"); }

void Browser::resize(int width, int height) {
  if (kind_ == Kind::kChromium) {
    devtools(
        "Emulation.setDeviceMetricsOverride",
        Doc::map(
            {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}}));
  } else {
    // Its window cannot be as narrow as a phone.
    in_firefox(fmt::format("gBrowser.selectedBrowser.style.cssText = 'width: {}px; height: {}px'",
                           width, height));
  }
  wait_until("the new width", [&] { return evaluate("innerWidth").integer() == width; });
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
  return evaluate("[...document.querySelectorAll(" + literal(selector) +
                  ")].filter(one => one.checkVisibility({visibilityProperty: true})).map(one => "
                  "one.innerText ?? one.textContent)")
      .texts();
}

std::string Browser::clipboard() {
  if (kind_ == Kind::kChromium) {
    devtools(
        "Browser.grantPermissions",
        Doc::map({{"permissions", Doc::list({"clipboardReadWrite", "clipboardSanitizedWrite"})}}));
  }
  return evaluate("navigator.clipboard.readText()").text();
}

Doc Browser::element(const std::string& selector) {
  return send("/element", Doc::map({{"using", "css selector"}, {"value", selector}}));
}

// WebDriver would leave it at the edge, under a sticky header.
Doc Browser::centred(const std::string& selector) {
  evaluate("document.querySelector(" + literal(selector) + ").scrollIntoView({block: 'center'})");
  return element(selector);
}

void Browser::click(const std::string& selector) {
  send("/element/" + centred(selector).children().front().text() + "/click");
}

void Browser::tap(const std::string& selector) {
  const Doc steps = Doc::list(
      {Doc::map({{"type", "pointerMove"}, {"origin", centred(selector)}, {"x", 0}, {"y", 0}}),
       Doc::map({{"type", "pointerDown"}, {"button", 0}}),
       Doc::map({{"type", "pointerUp"}, {"button", 0}})});
  const Doc finger = Doc::map({{"type", "pointer"},
                               {"id", "finger"},
                               {"parameters", Doc::map({{"pointerType", "touch"}})},
                               {"actions", steps}});
  send("/actions", Doc::map({{"actions", Doc::list({finger})}}));
}

void Browser::type(const std::string& selector, const std::string& keys) {
  send("/element/" + element(selector).children().front().text() + "/value",
       Doc::map({{"text", keys}}));
}

void Browser::devtools(const std::string& command, Doc parameters) {
  send("/goog/cdp/execute", Doc::map({{"cmd", command}, {"params", std::move(parameters)}}));
}

Doc Browser::in_firefox(const std::string& script) {
  send("/moz/context", Doc::map({{"context", "chrome"}}));
  Doc result = send("/execute/sync", Doc::map({{"script", script}, {"args", Doc::list()}}));
  send("/moz/context", Doc::map({{"context", "content"}}));
  return result;
}

std::vector<std::string> Browser::console_messages() {
  if (kind_ == Kind::kFirefox)
    return in_firefox("return window.seenByTests.messages.splice(0)").texts();
  std::vector<std::string> messages;
  for (const Doc& entry : send("/se/log", Doc::map({{"type", "browser"}})))
    messages.push_back(entry["message"].text());
  return messages;
}

std::vector<std::string> Browser::requests() {
  if (kind_ == Kind::kFirefox)
    return in_firefox("return window.seenByTests.requests.splice(0)").texts();
  std::vector<std::string> urls;
  for (const Doc& entry : send("/se/log", Doc::map({{"type", "performance"}}))) {
    const Doc event = parse_json(entry["message"].text(), "Chromium's log")["message"];
    const std::string& url = event.at_path("params.request.url").text();
    if (event["method"].text() == "Network.requestWillBeSent" && url.starts_with("http"))
      urls.push_back(url);
  }
  return urls;
}

}  // namespace snug
