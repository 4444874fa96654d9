#include "page_fixture.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"

namespace snug {

INSTANTIATE_TEST_SUITE_P(Chromium, PageTest, testing::Values(Browser::Kind::kChromium));
INSTANTIATE_TEST_SUITE_P(Firefox, PageTest, testing::Values(Browser::Kind::kFirefox));

void PageTest::SetUp() {
  for (const std::string& program : Browser::programs_of(GetParam())) {
    SKIP_WITHOUT(program);
    if (program_path(program).starts_with("/snap/"))
      GTEST_SKIP() << "needs a " << program << " that can read /tmp, as a snap cannot";
  }
  resize(1280);
}

Browser& PageTest::browser() {
  static std::optional<Browser> shared;
  if (!shared || shared->kind() != GetParam()) shared.emplace(GetParam());
  return *shared;
}

std::string PageTest::saved_demo() {
  static const TempFolder kFolder;
  static const std::string kPath =
      kFolder.write("demo.html", output_of({built_path("snug"), "demo", "report", "-o", "html"}));
  return "file://" + kPath;
}

const Service& PageTest::demo_service() {
  static const Service kService({"demo", "serve", "--refresh", "1h"});
  kService.wait_until_ready();
  return kService;
}

std::string PageTest::save(const Arguments& arguments, int status) {
  const SnugResult result = run_snug(arguments + Arguments{"--out", path_});
  EXPECT_EQ(result.status, status) << result.errors;
  return "file://" + path_;
}

void PageTest::open(const std::string& url) {
  browser().open(url);
  settle();
}

void PageTest::settle() {
  // An observer reports what has come into view only after a frame.
  browser().evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
  browser().wait_for(".ready main:not([aria-busy])");
}

void PageTest::expect_quiet(const std::string& url) {
  EXPECT_THAT(browser().console_messages(), testing::IsEmpty());
  EXPECT_THAT(browser().requests(), testing::Each(testing::StartsWith(url)));
}

std::string PageTest::text(const std::string& selector) {
  return join(browser().texts(selector), "\n");
}

void PageTest::press(const std::string& selector) {
  browser().click(selector);
  settle();
}

void PageTest::choose(const std::string& filter, const std::string& value) {
  press(fmt::format("select[name={}] [value='{}']", filter, value));
}

void PageTest::search(const std::string& words) {
  browser().type(kSearch, words);
  settle();
}

void PageTest::sort_by(const std::string& header) {
  const std::vector<std::string> headers =
      browser()
          .evaluate(
              "[...document.querySelector('.containers tr').cells].map(one => one.textContent)")
          .texts();
  press(fmt::format(".containers thead th:nth-child({}) button",
                    std::ranges::find(headers, header) - headers.begin() + 1));
}

void PageTest::open_row(const std::string& id) { press(fmt::format(".opener[data-id='{}']", id)); }

std::vector<std::string> PageTest::printed(const std::string& selector) {
  // Laying out a long table would take longer than the rest of a test.
  return browser()
      .evaluate(fmt::format(R"((() => {{
        dispatchEvent(new Event('beforeprint'));
        const found = [...document.querySelectorAll('{}')].filter(one => !one.closest('[hidden]'));
        const texts = found.map(one => one.textContent);
        dispatchEvent(new Event('afterprint'));
        return texts;
      }})())",
                            selector))
      .texts();
}

bool PageTest::scrolls_sideways() {
  return browser()
      .evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
      .is_true();
}

}  // namespace snug
