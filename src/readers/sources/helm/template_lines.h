#pragma once

#include <map>
#include <span>

#include "sources/read/documents.h"

namespace snug {

// Finds the lines of a Helm template that rendered lines came from. It knows only those that the
// template spells out, and that cannot be mistaken for another.
class TemplateLines {
 public:
  // `rendered` is all that the template gave.
  TemplateLines(std::string_view template_text, std::span<const DocumentText> rendered);

  // The same object with the template's lines, and 0 for each that is not known.
  Doc placed(const Doc& object) const;

 private:
  int line_for(int rendered_line) const;
  Doc placed_part(const Doc& part) const;

  std::map<int, int> lines_;  // By rendered line.
};

}  // namespace snug
