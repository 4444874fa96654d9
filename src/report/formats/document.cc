#include <fmt/format.h>

#include "base/json_stream.h"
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

void stream_json_report(const Report& report, const OnPiece& on_piece) {
  std::map<const Doc*, const LazyList*> lazy;
  for (const auto& [path, list] : report.lazy_lists) lazy[&report.document.at_path(path)] = &list;
  const Doc first = head();
  const Doc last = tail(report);
  stream_json({&first, &report.document, &last}, lazy, [&](std::string_view piece) {
    contains(piece, "\xc2") ? on_piece(with_c1_escaped(piece)) : on_piece(piece);
  });
}

std::string render_json(const Report& report, const Terminal& /*terminal*/) {
  std::string text;
  stream_json_report(report, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string render_yaml(const Report& report, const Terminal& /*terminal*/) {
  Doc document = head();
  for (const Doc& part : {report.document, tail(report)}) {
    for (const Doc& entry : part) document.set(entry.key(), entry);
  }
  return to_yaml(document);
}

}  // namespace snug
