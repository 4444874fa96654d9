#include "sources/generators/printed_objects.h"

#include "base/text.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

Doc without_any_lines(const Doc& doc) {
  Doc made(doc.type(), doc.text());
  for (const Doc& child : doc) add_child(made, child.key(), without_any_lines(child));
  return made;
}

void add_nested_objects(const Doc& value, const SourceContext& context, ParsedInput& parsed) {
  const std::string& kind = value["kind"].text();
  const std::string& version = value["apiVersion"].text();
  if (kind == "Environment" && version.starts_with("tanka.dev/")) {
    SourceContext inner = context;
    const std::string& ns = value["spec"]["namespace"].text();
    if (!ns.empty()) inner.ns = ns;
    ParsedInput placed;
    add_nested_objects(value["data"], inner, placed);
    if (!ns.empty()) placed.unknowns.unplaced.clear();
    parsed.absorb(std::move(placed));
  } else if (!kind.empty() && !version.empty() && !value["items"].is_list()) {
    parsed.add(without_any_lines(value), context);
  } else if (contains(value.text(), "apiVersion")) {
    for (const Doc& object : objects_in(value.text(), context.file)) {
      if (object.is_map()) add_nested_objects(object, context, parsed);
    }
  } else {
    for (const Doc& child : value) add_nested_objects(child, context, parsed);
  }
}

}  // namespace

void add_printed_objects(std::string_view output, const std::string& source,
                         const SourceContext& context, ParsedInput& parsed) {
  parsed.is_generated = true;
  for (const DocumentText& document : split_documents(output)) {
    for_each_object(document, source,
                    [&](const Doc& value) { add_nested_objects(value, context, parsed); });
  }
}

}  // namespace snug
