#include "base/limits.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "base/doc/json_size.h"
#include "base/http/http.h"
#include "base/json.h"
#include "base/os/files.h"
#include "base/os/process.h"
#include "base/yaml.h"
#include "support/error_of.h"
#include "support/stand_in.h"
#include "support/temp_folder.h"

namespace snug::base_limits_test {

using testing::HasSubstr;

// Each {} in `pattern` becomes the number of its copy.
std::string repeated(std::string_view pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

std::string yaml_error(const std::string& text) {
  return error_of([&] { parse_yaml(text, "a.yaml"); });
}

TEST(Yaml, AFaultThatAnEditorHidesIsNamed) {
  EXPECT_THAT(yaml_error("a:\n\tb: 1\n"), HasSubstr("allows no tab"));
  EXPECT_THAT(yaml_error("a:\u00A0z\nb: 1\n"), HasSubstr("no-break space"));
  EXPECT_THAT(yaml_error("```yaml\na: 1\n```\n"), HasSubstr("fence"));
}

TEST(Limits, AMapWithAMillionKeysIsRefused) {
  EXPECT_THAT(yaml_error(repeated("k{}: 1\n", 1'000'000)),
              HasSubstr("a.yaml:100001: a map has over 100,000 keys"));
  const std::string json = "{" + repeated("\"k{}\":1,", 101'000) + "\"last\":1}";
  EXPECT_THAT(error_of([&] { parse_json(json, "a.json"); }), HasSubstr("over 100,000 keys"));
  EXPECT_THAT(error_of([&] { parse_json_items(json, "a.json", "items", [](const Doc&) {}); }),
              HasSubstr("over 100,000 keys"));
}

TEST(Limits, ALargeMapKeepsItsOrderAndItsLastValues) {
  const Doc map = parse_yaml(repeated("k{0}: {0}\n", 200) + "k3: a\n<<: {k150: b, new: c}\n", "a");
  ASSERT_EQ(map.children().size(), 201);
  EXPECT_EQ(map.children()[3].text(), "a");
  EXPECT_EQ(map.children()[150].text(), "b");
  EXPECT_EQ(map.children()[200].key(), "new");
  EXPECT_EQ(map["k199"].text(), "199");
  EXPECT_EQ(map["k199"].line(), 200);
}

TEST(Limits, ValuesAreCountedForEachDocument) {
  const std::string source = "a.yaml";
  DocLimits limits(source);
  for (int document = 0; document < 2; ++document) {
    limits.start_document();
    for (int value = 0; value < 10'000'000; ++value) limits.count_value(1);
  }
  EXPECT_THAT(error_of([&] { limits.count_value(7); }),
              HasSubstr("a.yaml:7: the document has over 10 million values"));
}

TEST(Limits, TooManyValuesAreRefusedBeforeTheyAreBuilt) {
  const std::string thousand = repeated("0,", 1000);
  std::string half;
  for (int i = 0; i < 5000; ++i) half += thousand;
  // Building would stop at the bad value in the middle, with another message.
  const std::string json = "{\n\"a\":[" + half + "bad," + half + "0]}";
  EXPECT_THAT(error_of([&] { parse_json(json, "a.json"); }),
              HasSubstr("a.json:2: the document has over 10 million values"));
  EXPECT_THAT(yaml_error("[" + half + "*bad," + half + "0]"), HasSubstr("over 10 million values"));
  const std::string list = "{\"items\":[[" + half + "0],[" + half + "0]]}";
  EXPECT_EQ(error_of([&] { refuse_huge_json(list, "a.json", 1, "items"); }), "no error");
}

TEST(Limits, DocumentsShareOneBudgetForAliases) {
  const std::string one =
      "---\na: &a [" + repeated("0,", 40) + "]\nb: [" + repeated("*a,", 80) + "]\n";
  EXPECT_EQ(yaml_error(one), "no error");
  EXPECT_THAT(yaml_error(repeated(one, 20)), HasSubstr("aliases expand to over"));
}

TEST(Limits, MergesCountAsAliases) {
  const std::string base = "base: &a\n" + repeated("  k{}: 1\n", 300);
  EXPECT_EQ(yaml_error(base + repeated("m{}:\n  <<: *a\n", 10)), "no error");
  EXPECT_THAT(yaml_error(base + repeated("<<: *a\n", 500)), HasSubstr("aliases expand to over"));
}

TEST(Limits, TagDirectivesAreFew) {
  EXPECT_THAT(yaml_error(repeated("%TAG !t{}! x\n", 100'000) + "---\na: 1\n"),
              HasSubstr("over 1,000 %TAG directives"));
}

TEST(Limits, AHugeFileIsRefusedUnread) {
  const TempFolder folder;
  const std::string path = folder.write("sparse", "");
  ASSERT_EQ(truncate(path.c_str(), std::int64_t{3} << 30), 0);
  EXPECT_THAT(error_of([&] { read_file(path); }), HasSubstr("holds over 2 GiB"));
  EXPECT_THAT(error_of([&] { read_text(path); }), HasSubstr("holds over 2 GiB"));
}

TEST(Limits, AGzipBombIsRefusedAsAFileAndAsAReply) {
  const TempFolder folder;
  const std::string path = folder.write_gzipped("bomb.gz", std::string(70 << 20, ' '));
  EXPECT_THAT(error_of([&] { stream_text(path, [](std::string_view) {}); }),
              HasSubstr("unpacks to over 300 times its size"));

  const StandIn server([&](const SeenRequest&) {
    return StandInReply{.body = read_file(path),
                        .content_type = "application/octet-stream",
                        .headers = {{"Content-Encoding", "gzip"}}};
  });
  // snug asks for no gzip from a loopback address, so the stand-in acts as a proxy.
  HttpClient client({.name = "the server",
                     .url = parse_url("store.invalid", "http").value(),
                     .proxy_url = server.url()});
  EXPECT_THAT(error_of([&] { client.fetch_json({"/"}); }),
              HasSubstr("unpacks to over 300 times its size"));
  EXPECT_EQ(server.requests().size(), 1);
}

TEST(Limits, AProgramThatWritesWithoutEndIsStopped) {
  EXPECT_THAT(error_of([] { run_program({{"yes"}}); }), HasSubstr("yes wrote over 256 MiB"));
}

}  // namespace snug::base_limits_test
