#include "report/format.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/json.h"
#include "base/yaml.h"
#include "check/finding.h"
#include "report/terminal/writer.h"
#include "support/error_of.h"
#include "support/scoped_variable.h"
#include "unit/analyses.h"

namespace snug::report_format_test {

using ::testing::HasSubstr;
using ::testing::Not;
using Kind = Column::Kind;

std::string render(const char* format, const Report& report, const Terminal& terminal = {}) {
  return format_named(format).render(report, terminal);
}

Cell change(const char* before, Millicores after) {
  Cell cell = quantity_cell(Resource::kCpu, after);
  cell.before = before;
  return cell;
}

Report report_of(const Table& table) {
  return {.title = "Title", .sections = {{.blocks = {table}}}, .flat = table};
}

Report two_rows(const std::string& name = "shop/checkout") {
  Cell why = text_cell("throttled, and short of memory at night", Tone::kDanger);
  why.detail = "It is throttled.";
  return report_of({{{"Name", Kind::kName},
                     {"Kind", Kind::kText, 2, true},
                     {"Pods", Kind::kNumber, 1},
                     {"CPU", Kind::kNumber},
                     {"Why", Kind::kNote}},
                    {{text_cell(name), text_cell("Job"), count_cell(3), change("2", 1250), why},
                     {text_cell("db"), text_cell("Pod"), count_cell(12), change("500m", 5), {}}}});
}

TEST(TerminalTable, CutsNothingForAPipe) {
  EXPECT_EQ(render("table", two_rows()),
            "NAME           PODS            CPU  WHY\n"
            "shop/checkout     3     2 -> 1250m  throttled, and short of memory at night\n"
            "db               12  500m ->    5m\n");
}

TEST(TerminalTable, WrapsTheNoteAndThenDropsColumns) {
  EXPECT_EQ(render("table", two_rows(), {.width = 58, .unicode = true}),
            "NAME           PODS           CPU  WHY\n"
            "shop/checkout     3     2 → 1250m  throttled, and short of\n"
            "                                   memory at night\n"
            "db               12  500m →    5m\n");
  EXPECT_THAT(render("table", two_rows(), {.width = 53}),
              testing::StartsWith("NAME                     CPU  WHY\n"));
}

TEST(TerminalTable, GivesNamesTheirOwnLineRatherThanShortenThem) {
  EXPECT_EQ(render("table", two_rows("monitoring/kube-state-metrics"), {.width = 40}),
            "NAME\n"
            "                    PODS            CPU\n"
            "monitoring/kube-state-metrics\n"
            "                       3     2 -> 1250m\n"
            "    throttled, and short of memory at\n"
            "    night\n"
            "db\n"
            "                      12  500m ->    5m\n");
}

TEST(TerminalTable, WideKeepsEveryColumnAndSaysWholeSentences) {
  EXPECT_THAT(render("wide", two_rows(), {.width = 30}),
              testing::AllOf(HasSubstr("Kind: Job"), HasSubstr("It is throttled.")));
}

RC_GTEST_PROP(TerminalTable, FitsAnyWidthAndLosesNoNumberOrName, (bool wide)) {
  const auto width = *rc::gen::inRange<std::size_t>(20, 160);
  const auto length = *rc::gen::inRange<std::size_t>(1, 120);
  const std::string text =
      render(wide ? "wide" : "table", two_rows(std::string(length, 'x') + "界"),
             {.width = width, .unicode = true});
  for (const auto line : split(text, '\n')) RC_ASSERT(display_width(line) <= width);
  RC_ASSERT(contains(text, "1250m") && contains(text, "500m") && contains(text, "界"));
  RC_ASSERT(static_cast<std::size_t>(std::ranges::count(text, 'x')) == length);
}

TEST(TerminalTable, CountsColumnsAndNotBytes) {
  EXPECT_EQ(display_width("é→"), 2);
  EXPECT_EQ(display_width("世界"), 4);
}

TEST(TerminalTable, ColoursOnlyWhenAsked) {
  EXPECT_THAT(render("table", two_rows(), {.colour = true}),
              HasSubstr("\x1b[0;1;31mthrottled, and short of memory at night\x1b[0m\n"));
  EXPECT_THAT(render("table", two_rows()), Not(HasSubstr("\x1b")));
}

TEST(Formats, LetNoEscapeSequenceThrough) {
  const std::string name = "a\x1b[2J\xc2\x9b\rb";
  Report report = two_rows(name);
  report.sections.push_back({name, Tone::kPlain, {Paragraph{name}, Code{"yaml", name}}});
  report.warnings = {name};
  report.document.set("name", name);
  report.findings = {{"", std::make_shared<RuleResults>(RuleResults{
                              .findings = {{.origin = {.file = name}, .message = name}}})}};
  for (const std::string& format : format_names()) {
    if (format == "xlsx") continue;  // It is never written to a terminal.
    const std::string text = render(format.c_str(), report);
    for (const char* control : {"\x1b", "\xc2\x9b", "\r"}) {
      EXPECT_THAT(text, Not(HasSubstr(control))) << format;
    }
  }
  EXPECT_EQ(parse_json(render("json", report), "")["warnings"].texts(), report.warnings);
}

TEST(Formats, JsonAndYamlHoldTheSameDocument) {
  const Report report{.document = Doc::map({{"name", "no"}}), .warnings = {"Mind this."}};
  const std::string expected =
      R"({"schema":1,"name":"no","complete":true,"warnings":["Mind this."]})";
  EXPECT_EQ(to_json(parse_json(render("json", report), ""), JsonStyle::kCompact), expected);
  EXPECT_EQ(to_json(parse_yaml(render("yaml", report), ""), JsonStyle::kCompact), expected);
}

TEST(Formats, JsonIsTheSameWhenItsLongListsAreMadeAsTheyAreWritten) {
  for (const int count : {0, 1, 600}) {
    std::vector<Advice> rows;
    for (int i = 0; i < count; ++i)
      rows.push_back({.key = {{"n\xc2\x9b", std::to_string(i)}, "c"}});
    const std::vector<NamedAnalysis> cluster{named("", advised(rows))};
    const Report lazy = report_of(cluster, ReportShape::kLazyDocument);
    EXPECT_TRUE(lazy.document["containers"].children().empty());
    const std::string text = render("json", lazy);
    EXPECT_TRUE(text == render("json", report_of(cluster, ReportShape::kDocument)));
    EXPECT_EQ(parse_json(text, "")["containers"].children().size(), count);
  }
}

TEST(Csv, HasRawNumbersAndNoFormulas) {
  const Table table{{{"name"}, {"bytes"}},
                    {{text_cell(" =SUM(A1)"), quantity_cell(Resource::kMemory, 64 * kGi)},
                     {text_cell("@a,\"b\""), amount_cell(Resource::kMemory, -1.5)},
                     {text_cell("a;=b"), quantity_cell(Resource::kMemory, std::nullopt)}}};
  EXPECT_EQ(render("csv", report_of(table)),
            "name,bytes\n' =SUM(A1),68719476736\n\"'@a,\"\"b\"\"\",-1.5\n\"a;=b\",\n");
}

TEST(Markdown, KeepsNamesAsText) {
  Report report = two_rows("<b>|[x](http://y)*");
  report.warnings = {"A `read` failed."};
  report.sections.push_back(
      {"More", Tone::kPlain, {Paragraph{"1. no list"}, Code{"sh", "```\nls\n"}}});
  EXPECT_EQ(render("markdown", report), R"(# Title

> **Warning:** A \`read\` failed.

| Name | Pods | CPU | Why |
| --- | --: | --: | --- |
| &lt;b\>\|\[x\](http:\//y)\* | 3 | 2 → **1250m** | It is throttled. |
| db | 12 | 500m → **5m** |  |

## More

1\. no list

````sh
```
ls
````
)");
}

TEST(Formats, AreFoundByNameOrExtension) {
  EXPECT_EQ(format_named("md").name, "markdown");
  EXPECT_EQ(format_for_file("out/A.YML").name, "yaml");
  EXPECT_EQ(format_for_file("json").name, "table");
  EXPECT_THAT(error_of([] { format_named("jsno"); }),
              testing::StartsWith("there is no output format 'jsno'. Did you mean 'json'?"));
}

TEST(Terminal, FollowsTheTtyAndTheEnvironment) {
  const ScopedVariable no_columns("COLUMNS", std::nullopt);
  const ScopedVariable no_veto("NO_COLOR", std::nullopt);
  const ScopedVariable term("TERM", "xterm");
  const int tty = posix_openpt(O_RDWR | O_NOCTTY);
  const int file = open("/dev/null", O_WRONLY);
  const winsize size{.ws_col = 132};
  ASSERT_EQ(ioctl(tty, TIOCSWINSZ, &size), 0);

  EXPECT_EQ(terminal_at(tty).width, 132);
  EXPECT_TRUE(terminal_at(tty).colour);
  EXPECT_EQ(terminal_at(file).width, 0);
  EXPECT_FALSE(terminal_at(file).colour);
  for (const auto& [name, value] : {std::pair("NO_COLOR", "1"), std::pair("TERM", "dumb")}) {
    const ScopedVariable veto(name, value);
    EXPECT_FALSE(terminal_at(tty).colour) << name;
  }
  const ScopedVariable columns("COLUMNS", "90");
  EXPECT_EQ(terminal_at(tty).width, 90);
  close(tty);
  close(file);
}

}  // namespace snug::report_format_test
