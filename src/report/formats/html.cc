// One page that needs nothing else, and may ask for nothing else.

#include "report/format.h"
#include "report/html/page.h"

namespace snug {

std::string render_html(const Report& report, const Terminal& /*terminal*/) {
  return html::document_around(report.title, html::body_of(report), html::Medium::kSaved);
}

}  // namespace snug
