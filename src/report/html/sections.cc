#include <fmt/format.h>

#include "base/json.h"
#include "report/html/markup.h"
#include "report/html/page.h"
#include "report/html/tables.h"

namespace snug::html {
namespace {

// Tabs are kept, since code is copied.
std::string line_of(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  return join(mapped(split(line, '\t'), escaped), "\t") + "\n";
}

Tone tone_in_diff(std::string_view line) {
  if (line.starts_with("+++ ") || line.starts_with("--- ")) return Tone::kStrong;
  return line.starts_with('+') ? Tone::kGood : line.starts_with('-') ? Tone::kDanger : Tone::kDim;
}

struct BlockWriter {
  Tables tables;
  std::string_view cluster;

  std::string operator()(const Paragraph& paragraph) const {
    return text_element("p", class_of(paragraph.tone), paragraph.text);
  }

  std::string operator()(const Table& table) const {
    return tables == Tables::kFixed ? fixed_table_of(table)
                                    : table_of(table, cluster, tables == Tables::kLive);
  }

  std::string operator()(const Chart& chart) const {
    return figure_of(packed(chart)) +
           "<noscript><p class='dim'>A browser that runs scripts draws this chart.</p></noscript>";
  }

  // A diff gets no Copy button: a page cannot keep its every byte.
  std::string operator()(const Code& code) const {
    const bool is_diff = code.language == "diff";
    std::string lines;
    for (const std::string_view line : code.lines()) {
      lines += is_diff && !line.starts_with(' ')
                   ? element("span", class_of(tone_in_diff(line)), line_of(line))
                   : line_of(line);
    }
    return fmt::format("<div class='code'>{}<pre tabindex='0'><code>{}</code></pre></div>",
                       is_diff ? "" : "<button class='copy' aria-live='polite'>Copy</button>",
                       lines);
  }
};

}  // namespace

std::string section_of(const Section& section, int level, Tables tables) {
  std::string inner;
  if (!section.title.empty()) {
    inner = text_element(fmt::format("h{}", level), class_of(section.tone), section.title);
  }
  if (!section.pictures.empty()) inner += figures_of(section.pictures);
  for (const Block& block : section.blocks)
    inner += std::visit(BlockWriter{tables, section.cluster}, block);
  if (inner.empty()) return "";
  const std::string subject =
      tables != Tables::kLive
          ? ""
          : fmt::format(" data-subject='{}'",
                        escaped(to_json(subject_data(section.cluster, section.subject),
                                        JsonStyle::kCompact)));
  return fmt::format("<section{}{}>{}</section>\n", section.title.empty() ? "" : " class='titled'",
                     subject, inner);
}

}  // namespace snug::html
