#include <fmt/format.h>

#include "base/json.h"
#include "base/yaml.h"
#include "report/format.h"

namespace snug {
namespace {

constexpr int kSchema = 1;

Doc head() { return Doc::map({{"schema", kSchema}}); }

Doc tail(const Report& report) {
  Doc keys = Doc::map();
  if (report.generated) keys.set("generated", true);
  keys.set("complete", report.complete);
  keys.set("warnings", Doc::list_of(report.warnings));
  return keys;
}

// JSON lets U+0080 to U+009F stand bare, but some terminals obey them.
std::string with_c1_escaped(std::string json) {
  if (json.find('\xc2') == std::string::npos) return json;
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
  const Doc first = head();
  const Doc last = tail(report);
  return with_c1_escaped(joined_to_json({&first, &report.document, &last}));
}

std::string render_yaml(const Report& report, const Terminal& /*terminal*/) {
  Doc document = head();
  for (const Doc& part : {report.document, tail(report)}) {
    for (const Doc& entry : part) document.set(entry.key(), entry);
  }
  return to_yaml(document);
}

}  // namespace snug
