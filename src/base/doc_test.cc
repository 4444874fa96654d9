#include "base/doc.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "support/error_of.h"

namespace snug::base_doc_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string yaml_as_json(const std::string& text) { return compact(parse_yaml(text, "a.yaml")); }

std::string json_error(const std::string& text) {
  return error_of([&] { parse_json(text, "a.json"); });
}

std::string yaml_error(const std::string& text) {
  return error_of([&] { parse_yaml(text, "a.yaml"); });
}

TEST(Doc, AMissingValueIsNull) {
  const Doc doc = Doc::map({{"a", Doc::map({{"b", 7}})}, {"list", Doc::list({"x", "y"})}});
  EXPECT_EQ(doc.at_path("a.b").integer(), 7);
  EXPECT_TRUE(doc.at_path("a.b.c.d").is_null());
  EXPECT_TRUE(doc["list"]["x"].is_null());
  EXPECT_THAT(doc["list"].texts(), ElementsAre("x", "y"));
}

TEST(Doc, KeepsOrderAndReplacesAKey) {
  Doc doc = Doc::map({{"z", 1}, {"a", std::optional<int>()}, {"nan", NAN}, {"half", 0.5}});
  doc.set("z", true);
  EXPECT_EQ(compact(doc), R"({"z":true,"a":null,"nan":null,"half":0.5})");
}

TEST(Json, KeepsValuesAndLines) {
  const Doc doc =
      parse_json("{\"big\": 9007199254740993,\n\"s\": \"\\ud83d\\ude42\\n\", \"n\": null }\n", "");
  EXPECT_EQ(compact(doc), R"({"big":9007199254740993,"s":"🙂\n","n":null})");
  EXPECT_EQ(doc["s"].line(), 2);
}

TEST(Json, RefusesDamageWithoutQuotingIt) {
  for (const char* text : {"", "{", R"({"secret": })", R"({"secret": 1} x)", R"({"secret": 1}{})",
                           R"({"secret": nul})", R"({"secret": 1x})", R"({"secret": [1,]})",
                           R"({"secret": tru})", "{\"secret\": \"\xff\"}"}) {
    EXPECT_THAT(json_error(text), StartsWith("a.json:1: not valid JSON")) << text;
    EXPECT_THAT(json_error(text), testing::Not(HasSubstr("secret")));
  }
  EXPECT_THAT(json_error("{\"a\": \"caf\xe9\"}"), HasSubstr("not UTF-8. Save the file as UTF-8."));
  EXPECT_THAT(json_error("```json\n{}\n```\n"), HasSubstr("does not start with { or [. Remove"));
  EXPECT_THAT(json_error("{\n\"a\": 1,\n\"b\": 2x}"), StartsWith("a.json:3:"));
  EXPECT_THAT(json_error(std::string(5000, '[') + std::string(5000, ']')),
              HasSubstr("over 200 levels deep"));
}

TEST(Json, HandsOverItemsOneAtATime) {
  std::vector<std::string> items;
  const Doc rest = parse_json_items(R"({"items": [{"a": 1}, 2], "next": "x"})", "", "items",
                                    [&](const Doc& item) { items.push_back(compact(item)); });
  EXPECT_THAT(items, ElementsAre(R"({"a":1})", "2"));
  EXPECT_EQ(compact(rest), R"({"items":[],"next":"x"})");
}

TEST(Yaml, ReadsScalarsAsKubectlDoes) {
  EXPECT_EQ(yaml_as_json("[yes, Off, 'yes', ~, 010, 0x1F, 1_000, 1e3, .5, 100m, !!str 1, 1.2.3]"),
            R"([true,false,"yes",null,8,31,1000,1000.0,0.5,"100m","1","1.2.3"])");
  EXPECT_EQ(yaml_as_json("[-010, +0x1F, 0x-1]"), R"([-8,31,"0x-1"])");
}

TEST(Yaml, TheLastKeyWinsAndSoDoesALaterMerge) {
  EXPECT_EQ(yaml_as_json("a: 1\na: 2"), R"({"a":2})");
  EXPECT_EQ(yaml_as_json("- &p {a: 1, b: 1}\n- {a: 2, <<: *p, b: 2}\n- <<: [{a: 3}, *p]"),
            R"([{"a":1,"b":1},{"a":1,"b":2},{"a":3,"b":1}])");
}

TEST(Yaml, HandsOverTheDocumentsBeforeABrokenOne) {
  std::vector<int> lines;
  const std::string error = error_of([&] {
    parse_yaml_documents("# one\na: 1\n---\nb:\n  c: 1\n---\nd: 1\n e: 2\n", "a.yaml",
                         [&](const Doc& doc) { lines.push_back(doc.children().at(0).line()); });
  });
  EXPECT_THAT(lines, ElementsAre(2, 4));
  EXPECT_THAT(error, StartsWith("a.yaml:8: not valid YAML"));
}

TEST(Yaml, NamesWhatIsWrong) {
  EXPECT_THAT(yaml_error("a: {{ .Values.a }}"), StartsWith("a.yaml:1: this looks like a template"));
  EXPECT_THAT(yaml_error("a: *b"), StartsWith("a.yaml:1: unknown anchor. "));
  EXPECT_THAT(yaml_error("a: 1\nb: \xff"), StartsWith("a.yaml:2: not valid text"));
  EXPECT_THAT(yaml_error("<<: 1"), HasSubstr("<< needs a map"));
  EXPECT_THAT(yaml_error(std::string(300, '[') + std::string(300, ']')),
              HasSubstr("over 200 levels deep"));
}

TEST(Yaml, BoundsTheExpansionOfAliases) {
  std::string text = "a0: &a0 " + std::string(100'000, 'x') + "\n";
  for (int i = 1; i < 30; ++i) text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(yaml_error(text), HasSubstr("aliases expand to over 49"));
}

TEST(Yaml, QuotesTextThatWouldReadAsSomethingElse) {
  EXPECT_EQ(to_yaml(Doc::list({"no", "10", "1:30", "", "100m", 10, Doc(), Doc::list()})),
            "- \"no\"\n- \"10\"\n- \"1:30\"\n- \"\"\n- 100m\n- 10\n- null\n- []\n");
}

RC_GTEST_PROP(Doc, BothFormatsReadWhatTheyWrite, ()) {
  const auto text = rc::gen::container<std::string>(
      rc::gen::elementOf(std::string("ay01.-: #'\"\\\n\t\r{[*&<~\x1b")));
  const Doc doc = Doc::map({{*text, Doc::list({*text, *rc::gen::arbitrary<std::int64_t>()})}});
  RC_ASSERT(compact(parse_json(to_json(doc), "")) == compact(doc));
  RC_ASSERT(yaml_as_json(to_yaml(doc)) == compact(doc));
}

TEST(Json, WritesEscapesAndNumbers) {
  EXPECT_EQ(compact("a\"\\\b\f\n\r\t\x01/é\xff"), R"("a\"\\\b\f\n\r\t\u0001/é�")");
  EXPECT_EQ(compact(parse_json("[2.50, 1e3, 0.0001, 0.00001, 1e20, -7]", "a.json")),
            "[2.5,1000.0,0.0001,1e-05,1e+20,-7]");
}

}  // namespace snug::base_doc_test
