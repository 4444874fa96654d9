#include "report/html/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/html/markup.h"
#include "report/views/summary.h"

namespace snug::html {
namespace {

// In the page's order. A job's command is the id of its chapter.
constexpr Job kChapters[] = {Job::kRecommend, Job::kFit, Job::kFargate,
                             Job::kCheck,     Job::kDns, Job::kOwners};

// A page is passed on without standard error or an exit code, so it carries both.
std::string warnings_of(const Report& report) {
  constexpr std::size_t kMostOpen = 5;
  std::string markup;
  if (!report.complete) {
    markup = element(
        "p", "notice danger",
        "<b>This result is incomplete.</b> A read failed, and the warnings name what is missing.");
  }
  if (report.warnings.empty()) return markup;
  std::string items;
  for (const std::string& warning : report.warnings) items += text_element("li", "", warning);
  return markup +
         fmt::format("<details class='notice caution'{}><summary>{}</summary><ul>{}</ul></details>",
                     report.warnings.size() <= kMostOpen ? " open" : "",
                     counted(std::ssize(report.warnings), "warning"), items);
}

bool is_only_prose(const Section& section) {
  return section.title.empty() && std::ranges::all_of(section.blocks, [](const Block& block) {
           return std::holds_alternative<Paragraph>(block);
         });
}

// Sorts the sections into the page's places.
class Outline {
 public:
  explicit Outline(const Report& report)
      : report_(report),
        entries_(entries_of(report)),
        is_overview_(is_overview(report.analyses)),
        has_clusters_(are_named(report.analyses)) {
    if (!entries_.empty()) chapters_[advice_chapter_] = containers_of(entries_);
    for (const Section& section : report.sections) add(section);
    if (report.diff && !report.diff->empty()) add_file("The diff", {"diff", *report.diff});
    if (!report.yaml_file.empty()) add_file("The file", {"yaml", report.yaml_file});
  }

  std::string markup() const {
    std::string links;
    std::string chapters;
    for (const Job job : kChapters) {
      const char* command = words_for(job).command;
      const char* title = words_for(job).chapter;
      const auto found = chapters_.find(title);
      if (found == chapters_.end()) continue;
      links += fmt::format("<a href='#{}'>{}</a>", command, title);
      chapters += fmt::format(
          "<section class='chapter' id='{0}' aria-labelledby='{0}-title'><h2 "
          "id='{0}-title'>{1}</h2>\n{2}</section>\n",
          command, title, found->second);
    }
    const std::string navigation =
        links.empty()
            ? ""
            : "<nav aria-label='Sections'><a href='#summary'>Summary</a>" + links + "</nav>";
    const std::string& scope = report_.scope;
    const std::string headline =
        is_overview_ || !entries_.empty() ? headline_of(report_.analyses, entries_) : "";
    return fmt::format(
        "<header><div><span class='brand'>snug</span>{}</div></header>\n"
        "<main><section id='summary'><div "
        "class='title'><h1>{}</h1>{}</div>{}{}\n{}{}</section>\n{}</main>\n",
        navigation, escaped(report_.title),
        scope.empty() ? "" : text_element("p", "scope dim", scope), lead_, warnings_of(report_),
        headline, rest_, chapters);
  }

 private:
  void add(const Section& section) {
    const bool is_summary = section.chapter == kSummaryChapter;
    const bool is_repeat = (is_summary && section.title != kAllClustersTitle) ||
                           (section.is_listed && !entries_.empty());
    if (!section.is_shown(true) || is_repeat) return;
    leads_ = leads_ && !has_clusters_ && is_only_prose(section) &&
             is_one_of(section.chapter, {"", advice_chapter_});
    if (leads_) {
      const bool says_generated = lead_.empty() && report_.generated;
      lead_ += element("div", says_generated ? "notice caution" : "lead", section_of(section, 2));
    } else if (!section.chapter.empty() && !is_summary) {
      chapters_[section.chapter] += section_of(section, 3);
    } else if (!is_overview_ && !entries_.empty()) {
      chapters_[advice_chapter_] += section_of(section, 3);
    } else {
      rest_ += section_of(section, 2);
    }
  }

  // Unless a section shows it already.
  void add_file(const char* title, const Code& file) {
    for (const Section& section : report_.sections) {
      for (const Block& block : section.blocks) {
        const auto* code = std::get_if<Code>(&block);
        if (code != nullptr && section.is_shown(true) && !code->text.empty() &&
            file.text.ends_with(code->text))
          return;
      }
    }
    rest_ += section_of({.title = title, .blocks = {file}}, 2);
  }

  const Report& report_;
  std::string advice_chapter_ = words_for(Job::kRecommend).chapter;
  std::vector<Entry> entries_;
  bool is_overview_;
  bool has_clusters_;
  bool leads_ = true;  // Nothing but prose has come yet.
  std::string lead_;
  std::string rest_;
  std::map<std::string, std::string> chapters_;  // By title.
};

}  // namespace

std::string body_of(const Report& report) { return Outline(report).markup(); }

}  // namespace snug::html
