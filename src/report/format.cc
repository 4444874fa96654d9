#include "report/format.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

namespace snug {

Renderer render_table, render_wide, render_json, render_yaml, render_csv, render_markdown;
Renderer render_sarif, render_junit, render_github, render_html, render_xlsx;

namespace {

const std::vector<Format>& formats() {
  static const std::vector<Format> kFormats = {
      {"table", {}, render_table, ReportShape::kSections},
      {"wide", {}, render_wide, ReportShape::kSections},
      {"json", {".json"}, render_json, ReportShape::kLazyDocument},
      {"yaml", {".yaml", ".yml"}, render_yaml, ReportShape::kDocument},
      {"csv", {".csv"}, render_csv, ReportShape::kFlat},
      {"markdown", {".md", ".markdown"}, render_markdown, ReportShape::kSections},
      {"sarif", {".sarif"}, render_sarif, ReportShape::kValues},
      {"junit", {".xml"}, render_junit, ReportShape::kValues},
      {"github", {}, render_github, ReportShape::kValues},
      {"html", {".html", ".htm"}, render_html, ReportShape::kSections},
      {"xlsx", {".xlsx"}, render_xlsx, ReportShape::kValues},
  };
  return kFormats;
}

std::size_t width_at(int descriptor) {
  constexpr std::int64_t kNarrowest = 20;
  constexpr std::int64_t kUsual = 80;
  std::int64_t width = parse_integer(environment("COLUMNS")).value_or(0);
  if (width <= 0) {
    winsize size{};
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return 0;
    width = size.ws_col > 0 ? size.ws_col : kUsual;
  }
  return std::max(width, kNarrowest);
}

bool locale_is_utf8() {
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = lower(environment(variable));
    if (!locale.empty()) return contains(locale, "utf-8") || contains(locale, "utf8");
  }
  return false;
}

}  // namespace

Terminal terminal_at(int descriptor) {
  return {.width = width_at(descriptor),
          .colour = isatty(descriptor) != 0 && environment("NO_COLOR").empty() &&
                    environment("TERM") != "dumb",
          .unicode = locale_is_utf8()};
}

std::vector<std::string> format_names() { return mapped(formats(), &Format::name); }

const Format& format_named(std::string_view name) {
  const std::string wanted = lower(name);
  for (const Format& format : formats()) {
    if (format.name == wanted || has(format.extensions, "." + wanted)) return format;
  }
  throw Error("there is no output format '" + excerpt(name) + "'",
              choose_from(name, format_names()));
}

const Format& format_for_file(std::string_view path) {
  const std::string name = lower(path);
  for (const Format& format : formats()) {
    for (const std::string& extension : format.extensions) {
      if (name.ends_with(extension)) return format;
    }
  }
  return formats().front();
}

}  // namespace snug
