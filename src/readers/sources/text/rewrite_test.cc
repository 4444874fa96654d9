#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "base/text.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "sources/text/rewrite.h"
#include "support/error_of.h"

namespace snug::sources_rewrite_test {

Edit set(std::string_view path, std::string_view yaml) {
  return {path_of(path), parse_yaml(yaml, "value")};
}

Edit drop(std::string_view path) { return {.path = path_of(path), .drops_empty_parent = true}; }

std::string after(std::string_view text, std::initializer_list<Edit> edits) {
  Doc wanted = parse_yaml(text, "test");
  for (const Edit& edit : edits) wanted = edited(wanted, edit);
  return rewrite(text, wanted, "test");
}

TEST(Rewrite, KeepsQuotesCommentsAndLineEnds) {
  EXPECT_EQ(after("# é\r\né: ü\r\na: '1m'  # one\r\nb: \"2m\"\r\nc: 3m",
                  {set("a", "4m"), set("b", "5m"), set("c", "6m"), set("d.e", "'7'")}),
            "# é\r\né: ü\r\na: '4m'  # one\r\nb: \"5m\"\r\nc: 6m\r\nd:\r\n  e: \"7\"");
}

TEST(Rewrite, AddsInTheDocumentsOwnIndentation) {
  EXPECT_EQ(after("a:\n    b:\n    - x\n    # last\nz: 1\n", {set("a.c", "{d: [{e: 1, f: 2}]}")}),
            "a:\n    b:\n    - x\n    c:\n        d:\n        - e: 1\n          f: 2\n    # "
            "last\nz: 1\n");
}

TEST(Rewrite, FillsAPlaceholder) {
  EXPECT_EQ(after("r: {}  # none\ns:\n", {set("r.cpu", "1m"), set("s.cpu", "2m")}),
            "r:  # none\n  cpu: 1m\ns:\n  cpu: 2m\n");
  EXPECT_EQ(after("# values\n", {set("a.b", "null")}), "# values\na:\n  b: null\n");
  EXPECT_EQ(after("", {set("a", "1")}), "a: 1\n");
}

TEST(Rewrite, KeepsTheCommentsOfWhatIsRemoved) {
  EXPECT_EQ(
      after("r:\n  limits:\n    # why\n    cpu: 1 # one\n  x: \"#\"\n", {drop("r.limits.cpu")}),
      "r:\n  # why\n  # one\n  x: \"#\"\n");
}

TEST(Rewrite, RefusesLineBreaksThatWouldHideAComment) {
  for (const std::string odd : {"\n\uFEFF", "\u2028", "\u0085"}) {
    EXPECT_EQ(error_of([&] { after("{a: 1" + odd + "# kept\n}\n", {set("a", "2")}); }),
              "snug cannot edit test and be sure to keep the rest of it: it has a byte-order mark "
              "or an unusual line break inside. Make the change by hand.");
  }
  EXPECT_EQ(after("a: 1\nb: \"\u2028\"\n", {set("a", "2")}), "a: 2\nb: \"\u2028\"\n");
}

TEST(Rewrite, RefusesToFillAKeyThatHasNoColon) {
  EXPECT_TRUE(contains(error_of([] { after("? key\n", {set("key.a", "1")}); }), "has no colon"));
}

TEST(Rewrite, LeavesNoDashAlone) {
  const Edit first{Path{{.index = 0}} + path_of("a")};
  EXPECT_EQ(after("- a: 1\n  b: 2\n", {first}), "- b: 2\n");
}

TEST(Rewrite, StaysInFlowStyle) {
  EXPECT_EQ(after("r: {l: {cpu: 1, m: 2}, q: {cpu: 1}}\n", {drop("r.l.cpu"), set("r.q.m", "3Mi")}),
            "r: {l: {m: 2}, q: {cpu: 1, m: 3Mi}}\n");
  EXPECT_EQ(after("r: {\n  a: 1 # one\n  }\n", {set("r.b", "2")}),
            "r: {\n  a: 1, # one\n  b: 2\n  }\n");
}

TEST(Rewrite, KeepsJsonJson) {
  EXPECT_EQ(after("{\n\t\"a\": \"\\ud83d\\ude00\",\n\t\"r\": {},\n\t\"z\": 1\n}\n",
                  {set("r.q.cpu", "1m"), drop("z")}),
            "{\n\t\"a\": \"\\ud83d\\ude00\",\n\t\"r\": {\n\t\t\"q\": {\n\t\t\t\"cpu\": "
            "\"1m\"\n\t\t}\n\t}\n}\n");
  EXPECT_EQ(after(R"({"a":{"b":"1m"}})", {set("a.b", "2m"), set("c", "x")}),
            R"({"a":{"b":"2m"}, "c": "x"})");
}

TEST(Rewrite, EditsAnAnchorOnlyForThoseThatWantIt) {
  const std::string text = "a: &r\n  cpu: 1m\nb: *r\n";
  EXPECT_EQ(after(text, {set("a.cpu", "2m"), set("b.cpu", "2m")}), "a: &r\n  cpu: 2m\nb: *r\n");
  EXPECT_EQ(after(text, {set("b.cpu", "2m")}), "a: &r\n  cpu: 1m\nb:\n  cpu: 2m\n");
  EXPECT_EQ(after(text, {set("a.cpu", "2m")}), "a: &r\n  cpu: 2m\nb:\n  cpu: 1m\n");
}

TEST(Rewrite, OverridesAMergeOrExpandsIt) {
  const std::string text = "a: &r {x: 1, z: 2}\nb:\n  <<: *r\n";
  EXPECT_EQ(after(text, {set("b.x", "3")}), text + "  x: 3\n");
  EXPECT_EQ(after(text, {drop("b.x")}), "a: &r {x: 1, z: 2}\nb:\n  z: 2\n");
}

TEST(Rewrite, EditsTheDuplicateThatCounts) {
  EXPECT_EQ(after("a: 1\na: 2\n", {set("a", "3")}), "a: 1\na: 3\n");
  EXPECT_EQ(after("a: 1\nb: 1\na: 2\n", {drop("a")}), "b: 1\n");
}

TEST(Rewrite, ChangesOnlySomeLinesOfABlockScalar) {
  const std::string text = "v: | # values\r\n    a: 1\r\n  \r\n    b: 2\r\nz: 1\r\n";
  const Edit inner{path_of("v"), after(parse_yaml(text, "test")["v"].text(), {set("b", "{c: 3}")})};
  EXPECT_EQ(after(text, {inner}),
            "v: | # values\r\n    a: 1\r\n  \r\n    b:\r\n      c: 3\r\nz: 1\r\n");
}

TEST(Rewrite, LeavesAnUnendedBlockScalarLast) {
  EXPECT_EQ(after("a: 1\nrun: |\n  go", {set("b", "2")}), "a: 1\nb: 2\nrun: |\n  go");
}

// Writes documents in a mix of styles, with comments, anchors, aliases and merges.
class Author {
 public:
  explicit Author(std::uint32_t seed) : random_(seed), step_(2 + pick(3)) {}

  std::size_t pick(std::size_t count) { return random_() % count; }
  int comments() const { return comments_; }

  std::string block_map(std::size_t column, int depth) {
    std::string text;
    const std::string pad(column, ' ');
    if (!maps_.empty() && pick(5) == 0) text += pad + "<<: *" + maps_[pick(maps_.size())] + "\n";
    for (std::size_t key = pick(3), left = 1 + pick(3); left > 0; --left, ++key) {
      text += fmt::format("{}k{}:", pad, key) + block_value(column, depth);
      if (pick(6) == 0) text += pick(2) == 0 ? "\n" : comment() + "\n";
    }
    return text;
  }

  std::string scalar() {
    constexpr const char* kScalars[] = {"100m", "'1'", "\"é # x\"", "2", "yes",
                                        "~",    "a b", "[]",        "{}"};
    return kScalars[pick(std::size(kScalars))];
  }

  std::string flow(std::size_t column, int depth) {
    if (depth == 0 || pick(3) == 0) return !anchors_.empty() && pick(4) == 0 ? alias() : scalar();
    const bool is_map = pick(3) > 0;
    const bool is_tall = pick(3) == 0;
    const auto gap = [&] { return is_tall ? line_end() + std::string(column + 2, ' ') : " "; };
    std::string text = is_map ? "{" : "[";
    for (std::size_t key = 0, count = 1 + pick(3); key < count; ++key) {
      text += gap() + (is_map ? fmt::format("k{}: ", key) : "") + flow(column + 2, depth - 1);
      if (key + 1 < count || pick(4) == 0) text += ",";
    }
    return text + gap() + (is_map ? "}" : "]");
  }

 private:
  std::string comment() { return fmt::format("# note {};", comments_++); }
  std::string line_end() { return pick(4) == 0 ? " " + comment() + "\n" : "\n"; }
  std::string alias() { return "*" + anchors_[pick(anchors_.size())] + " "; }

  std::string block_value(std::size_t column, int depth) {
    const std::size_t shape = pick(depth > 0 ? 9 : 4);
    if (shape == 0 && !anchors_.empty()) return " " + alias() + line_end();
    const std::string anchor = pick(4) == 0 ? fmt::format("a{}", names_++) : "";
    std::string text = anchor.empty() ? "" : " &" + anchor;
    if (shape == 1) {
      text +=
          " |" + line_end() + fmt::format("{0}one\n\n{0}two\n", std::string(column + step_, ' '));
    } else if (shape < 5) {
      const std::string value = shape < 4 ? scalar() : flow(column, depth);
      if (value.starts_with('*')) return " " + value + "\n";
      text += (pick(9) == 0 && shape < 4 ? "" : " " + value) + line_end();
    } else if (shape == 5) {
      text += line_end() + block_list(column + pick(2) * step_, depth - 1);
    } else {
      text += line_end() + block_map(column + step_, depth - 1);
      if (!anchor.empty()) maps_.push_back(anchor);
    }
    if (!anchor.empty()) anchors_.push_back(anchor);
    return text;
  }

  std::string block_list(std::size_t column, int depth) {
    std::string text;
    for (std::size_t left = 1 + pick(3); left > 0; --left) {
      text += std::string(column, ' ') + "-";
      text +=
          pick(2) == 0 ? block_value(column, 0) : block_map(column + 2, depth).substr(column + 1);
    }
    return text;
  }

  std::mt19937 random_;
  std::size_t step_;
  int comments_ = 0;
  int names_ = 0;
  std::vector<std::string> anchors_;
  std::vector<std::string> maps_;
};

Edit any_edit(Author& author, const Doc& doc) {
  Path path;
  for (const Doc* at = &doc; !at->children().empty() && (path.empty() || author.pick(4) > 0);) {
    const std::size_t index = author.pick(at->children().size());
    path.push_back(at->is_map() ? Step{at->children()[index].key()} : Step{.index = index});
    at = &at->children()[index];
  }
  const Doc& old = *find_at(doc, path);
  const Doc value = parse_yaml(Author(author.pick(1000)).flow(0, 2), "value");
  if (old.is_map() && author.pick(2) == 0) return {path + path_of("added"), value};
  if (old.is_list() && author.pick(2) == 0) {
    std::vector<Doc> items = old.children();
    items.insert(items.begin() + author.pick(items.size() + 1), value);
    return {path, Doc::list_of(items)};
  }
  return {path, author.pick(3) == 0 && path.size() > 1 ? std::nullopt : std::optional(value)};
}

RC_GTEST_PROP(Rewrite, GivesWhatIsWantedAndKeepsEveryComment, ()) {
  Author author(*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
  std::string text = author.block_map(0, 3);
  const bool crlf = author.pick(3) == 0;
  if (crlf) text = join(split(text, '\n'), "\r\n");
  Doc wanted = parse_yaml(text, "test");
  for (int left = 3; left > 0; --left) wanted = edited(wanted, any_edit(author, wanted));
  RC_LOG() << text << "\nwanted:\n" << to_yaml(wanted);

  const std::string made = rewrite(text, wanted, "test");
  RC_ASSERT(same_value(parse_yaml(made, "test"), wanted));
  for (int note = 0; note < author.comments(); ++note) {
    const std::string comment = fmt::format("# note {};", note);
    RC_ASSERT(contains(made, comment) == contains(text, comment));
  }
  RC_ASSERT(std::ranges::count(made, '\r') == (crlf ? std::ranges::count(made, '\n') : 0));
  RC_ASSERT(rewrite(made, wanted, "test") == made);
}

}  // namespace snug::sources_rewrite_test
