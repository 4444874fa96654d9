#include "sources/read/source_context.h"

#include <fmt/format.h>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/read/manifests.h"

namespace snug {

SourceContext context_for(const std::string& path, const ManifestOptions& options) {
  return {{.ns = options.ns,
           .file = name_of_file(path),
           .bundle = options.bundle.empty() ? real_path(path) : options.bundle,
           .declared_kinds = options.declared_kinds},
          options.keeps_objects};
}

Meta meta_in(const Doc& object, const ObjectContext& context) {
  Meta meta = read_meta(object["metadata"]);
  meta.kind = object["kind"].text();
  if (meta.ns.empty()) meta.ns = context.ns;
  meta.origin = context.origin_of(object);
  meta.bundle = context.bundle;
  return meta;
}

std::string Declared::subject() const {
  return fmt::format("the {} {}", meta.kind, excerpt(meta.name));
}

bool is_release_bundle(const std::string& bundle) { return contains(bundle, kReleaseMark); }

std::string source_of(const std::string& bundle) {
  return is_release_bundle(bundle) ? bundle : bundle.substr(0, bundle.find(kDeployerMark));
}

}  // namespace snug
