#include "base/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/time.h"
#include "base/url.h"

namespace snug::base_text_test {

using testing::ElementsAre;

TEST(Text, TrimsAndSplits) {
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim("  "), "");
  EXPECT_THAT(split("a,,b,", ','), ElementsAre("a", "", "b", ""));
  EXPECT_EQ(lower("MiB"), "mib");
  EXPECT_EQ(count_of(1, "pod") + ", " + count_of(0, "pod"), "1 pod, 0 pods");
}

RC_GTEST_PROP(Text, JoinUndoesSplit, (const std::vector<std::string>& parts)) {
  const std::string text = join(parts, ",");
  RC_ASSERT(join(split(text, ','), ",") == text);
}

TEST(Text, ParsesWholeNumbersOnly) {
  EXPECT_EQ(parse_integer("+12"), 12);
  EXPECT_EQ(parse_integer("-12"), -12);
  EXPECT_EQ(parse_number("1.5e3"), 1500);
  for (const char* text : {"", "1.5", "12m", " 1", "+-1", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
  for (const char* text : {"", "NaN", "inf", "1e999", "1,5", "0x10"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

TEST(Text, DecodesBase64) {
  EXPECT_EQ(decode_base64("Zm9v\nYmE="), "fooba");
  EXPECT_EQ(decode_base64("/+8A"), std::string("\xff\xef\0", 3));
  EXPECT_EQ(decode_base64("Zm9vYg"), "foob");
  for (const char* text : {"Zm9v!", "Zm9v-", "Zm9-", "Zm\xc3\xa9"}) {
    EXPECT_EQ(decode_base64(text), std::nullopt) << text;
  }
  EXPECT_EQ(encode_base64("fooba"), "Zm9vYmE=");
}

RC_GTEST_PROP(Text, DecodesTheBase64ThatItWrites, (const std::string& bytes)) {
  RC_ASSERT(decode_base64(encode_base64(bytes)).value_or("refused") == bytes);
}

TEST(Text, KnowsTheWidthOfACharacter) {
  std::vector<std::size_t> widths;
  for (std::string_view text = "aö日🙂\u0301"; !text.empty();) {
    widths.push_back(take_character(text).width());
  }
  EXPECT_THAT(widths, ElementsAre(1, 1, 2, 2, 0));
}

TEST(Text, SuggestsOnlyANameThatIsClose) {
  EXPECT_EQ(choose_from("JSNO", {"table", "json"}), "Did you mean 'json'? Choose from table, json");
  EXPECT_EQ(choose_from("xml", {"table", "json"}), "Choose from table, json");
  EXPECT_THAT(choose_from("?", std::vector<std::string>(14, "name")),
              testing::EndsWith("name and 2 more"));
}

TEST(Text, ForeignTextCannotSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2Jb\n\x7f"), "a?[2Jb ?");
  EXPECT_EQ(printable("\xc2\x9b"), "??");
  EXPECT_EQ(printable("größe 日本 🙂"), "größe 日本 🙂");
  EXPECT_EQ(excerpt(" abcdef ", 3), "abc...");
}

TEST(Text, BrokenUtf8IsReplaced) {
  EXPECT_EQ(printable("\xe6\x97"), "??");            // Cut short.
  EXPECT_EQ(printable("\xe0\x80\x9b"), "???");       // An escape, spelt the long way.
  EXPECT_EQ(printable("\xed\xa0\x80"), "???");       // A surrogate.
  EXPECT_EQ(printable("\xf4\x90\x80\x80"), "????");  // Past the last character.
}

TEST(Time, ReadsEverySpellingOfOneInstant) {
  for (const char* text : {"1700000000", "1700000000000", "1700000000.4", "2023-11-14T22:13:20Z",
                           "2023-11-14 22:13:20", "2023-11-14t22:13:20.25z",
                           "2023-11-15T03:43:20+05:30", "2023-11-14T14:13:20-0800"}) {
    EXPECT_EQ(parse_time(text), 1'700'000'000) << text;
  }
  EXPECT_EQ(parse_time("1970-01-02"), kDay);
  EXPECT_EQ(parse_time_ms("1970-01-01T00:00:01.25Z"), 1250);
}

TEST(Text, NoBreakSpacesAreTrimmedToo) {
  EXPECT_EQ(trim_any_space(" \u202F\u00A0 a b\u202F"), "a b");
  EXPECT_EQ(parse_time("1970-01-01 00:01:00\u202FUTC"), 60);
}

TEST(Time, RefusesWhatIsNoTime) {
  for (const char* text :
       {"", "now", "-1", "2023-02-29", "2023-11-14T24:00:00Z", "2023-11-14T",
        "2023-11-14T22:13:20X", "2023-11-14T22:13:", "2023-11-14T22:75", "2023-11-14T22:13:nan",
        "2023-11-14T22:13+99", "2023-11-14T22:13+", "2023-11-14T22:1", "2023-11-14T22:13+5:3",
        "2023-11-14T22:13:1e1Z", "2023-11-45", "14-11-2023", "1e30", "2201-01-01"}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

RC_GTEST_PROP(Time, ReadsWhatItWrites, (std::uint32_t time)) {
  RC_ASSERT(parse_time(format_rfc3339(time)).value_or(-1) == Timestamp{time});
}

TEST(Time, ReadsAndWritesDurations) {
  EXPECT_EQ(parse_duration("1w2d"), 9 * kDay);
  EXPECT_EQ(parse_duration("1.5h"), 90 * kMinute);
  for (const char* text : {"", "14", "d", "-1d", "1y", "1d ", "99999999999w"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
  EXPECT_EQ(format_duration(45 * kMinute), "45 minutes");
  EXPECT_EQ(format_duration(6 * kHour - 1), "5.9 hours");
  EXPECT_EQ(format_duration(7 * kDay), "7 days");
  EXPECT_EQ(format_time(1'700'000'000), "2023-11-14 22:13 UTC");
}

Url url_of(const char* text) { return parse_url(text, "http").value_or(Url{}); }

TEST(Url, SplitsOffTheLogin) {
  const Url url = url_of(" https://me:p%40ss@metrics.test:9090/prometheus// ");
  EXPECT_EQ(url.text(), "https://metrics.test:9090/prometheus");
  EXPECT_EQ(url.username, "me");
  EXPECT_EQ(url.password, "p@ss");
  EXPECT_EQ(url_of("metrics.test:9090").text(), "http://metrics.test:9090");
}

TEST(Url, RefusesOtherSchemesAndNonsense) {
  for (const char* text : {"", "ftp://a", "file:///a", "http://", "http://a:port", "http://a b"}) {
    EXPECT_FALSE(parse_url(text, "http")) << text;
  }
}

TEST(Url, KnowsLoopback) {
  for (const char* text : {"localhost", "127.0.0.2:1", "[::1]:80"}) {
    EXPECT_TRUE(url_of(text).is_loopback()) << text;
  }
  EXPECT_FALSE(url_of("127.metrics.test").is_loopback());
}

TEST(Url, EncodesAQuery) {
  EXPECT_EQ(encode_query({{"match[]", "a=\"b c\"&"}, {"empty", ""}}),
            "match%5B%5D=a%3D%22b%20c%22%26&empty=");
}

}  // namespace snug::base_text_test
