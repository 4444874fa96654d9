#include "sources/plain/plain_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "kube/workload_autoscalers.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

constexpr std::size_t kDocumentsInAStretch = 64;

// A folder also holds other tools' files, in dialects that need not parse: JSON with comments, or
// YAML with a template's braces.
bool is_foreign(const Input& input, std::string_view text) {
  if (input.named || contains(text, "apiVersion") || contains(text, "containers")) return false;
  return contains(text, "{{") || contains(text, "{%") || lower(input.path).ends_with(".json");
}

bool looks_like_patch(const Doc& object) {
  const Doc& containers = object.at_path("spec.template.spec.containers");
  return containers.is_list() && object.at_path("spec.selector").is_null() &&
         std::ranges::any_of(containers, [](const Doc& one) { return one["image"].is_null(); });
}

void read_document(const DocumentText& document, const Input& input, const ObjectContext& context,
                   ParsedInput& parsed) {
  try {
    for_each_object(document, context.file, [&](const Doc& object) {
      if (!input.beside_kustomization || !looks_like_patch(object)) {
        return parsed.add(object, context);
      }
      parsed.warnings.add(fmt::format(
          "{}:{}: this looks like a patch that no kustomization uses, so it is left out.",
          context.file, object.line()));
    });
  } catch (const Error& error) {
    parsed.warnings.add_failure(error.what());
    if (auto autoscaler = autoscaler_in_text(document.text, context.file)) {
      parsed.inventory.unread_autoscalers.push_back(std::move(*autoscaler));
    }
  }
}

}  // namespace

ParsedInput read_plain_file(const Input& input, const ManifestOptions& options) {
  const std::string text = read_text(input.path);
  if (is_foreign(input, text)) return {};
  const ObjectContext context = context_for(input.path, options);
  const std::vector<DocumentText> documents = split_documents(text);
  std::vector<ParsedInput> stretches((documents.size() + kDocumentsInAStretch - 1) /
                                     kDocumentsInAStretch);
  parallel_for(stretches.size(), core_count(), [&](std::size_t index) {
    const std::size_t end = std::min(documents.size(), (index + 1) * kDocumentsInAStretch);
    for (std::size_t at = index * kDocumentsInAStretch; at < end; ++at) {
      read_document(documents[at], input, context, stretches[index]);
    }
  });
  ParsedInput whole;
  for (ParsedInput& stretch : stretches) whole.absorb(std::move(stretch));
  if (input.named && whole.objects == 0 && whole.warnings.messages.empty()) {
    whole.warnings.add(context.file + " holds no Kubernetes objects.");
  }
  return whole;
}

}  // namespace snug
