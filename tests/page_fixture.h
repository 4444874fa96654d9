#pragma once

#include <gtest/gtest.h>

#include "service_fixture.h"
#include "support/browser.h"

namespace snug {

// A page in a real browser. Each test runs in Chromium, and then in Firefox.
class PageTest : public testing::TestWithParam<Browser::Kind> {
 protected:
  static constexpr const char* kNames = ".opener b";
  static constexpr const char* kSearch = ".containers input";
  static constexpr const char* kHeadline = "[data-part=headline]";
  static constexpr const char* kPager = ".containers [role=status]";

  void SetUp() override;

  // Starting one takes longer than most tests, so they share it.
  static Browser& browser();
  // The URL of the page that `snug demo report` writes.
  static std::string saved_demo();
  static const Service& demo_service();
  // That page, and the same from `snug demo serve`.
  static std::vector<std::string> both_demos() {
    return {saved_demo(), demo_service().url() + "/"};
  }

  // Writes the command's page and gives its URL.
  std::string save(const Arguments& arguments, int status = 0);
  static void open(const std::string& url);
  // Waits until the page has done all that it was asked.
  static void settle();
  // No error, and no request but to the page's own service.
  static void expect_quiet(const std::string& url);

  static std::string text(const std::string& selector);
  static void press(const std::string& selector);
  static void choose(const std::string& filter, const std::string& value);
  static void search(const std::string& words);
  static void sort_by(const std::string& header);
  static void open_row(const std::string& id);
  // Of every element that matches, with the page as it is printed.
  static std::vector<std::string> printed(const std::string& selector);
  static void resize(int width) { browser().resize(width, 900); }
  static bool scrolls_sideways();

  TempFolder folder_;
  std::string path_ = folder_.path("page.html");
};

}  // namespace snug
