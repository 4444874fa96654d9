#include <fmt/format.h>

#include "base/json.h"
#include "base/yaml.h"
#include "report/format.h"

namespace snug {
namespace {

constexpr int kSchema = 1;

Doc whole_document(const Report& report) {
  Doc document = Doc::map({{"schema", kSchema}});
  for (const Doc& entry : report.document) document.set(entry.key(), entry);
  document.set("warnings", Doc::list_of(report.warnings));
  return document;
}

// JSON lets U+0080 to U+009F stand bare, but some terminals obey them.
std::string with_c1_escaped(std::string_view json) {
  std::string escaped;
  escaped.reserve(json.size());
  for (const char c : json) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0xa0 && escaped.ends_with('\xc2')) {
      escaped.pop_back();
      escaped += fmt::format("\\u{:04x}", byte);
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::string render_json(const Report& report, const Terminal& /*terminal*/) {
  return with_c1_escaped(to_json(whole_document(report)));
}

std::string render_yaml(const Report& report, const Terminal& /*terminal*/) {
  return to_yaml(whole_document(report));
}

}  // namespace snug
