#include "base/text.h"
#include "config/files/types.h"
#include "config/policy.h"

namespace snug::policy {
namespace {

Type<std::string> path() {
  return {text().schema, [](const Value& value) {
            std::string read = text().read(value);
            if (read.starts_with('.')) read.erase(0, 1);
            if (has(split(read, '.'), "") || read.find_first_of("/[]*$ ") != std::string::npos) {
              throw value.wrong("keys with dots between them", "Write it like spec.template");
            }
            return read;
          }};
}

Type<std::vector<ResourcesBlock>> blocks() {
  return {Doc::map({{"type", "object"}, {"additionalProperties", path().schema}}),
          [](const Value& value) {
            if (!value.doc.is_map()) {
              throw value.wrong("a map of containers to paths",
                                "Write it like app: spec.resources");
            }
            std::vector<ResourcesBlock> read;
            for (const Doc& entry : value.doc) {
              read.push_back({entry.key(), path().read(value.at(entry))});
            }
            return read;
          }};
}

void check_kind(const Value& value, WorkloadKind& kind) {
  if (kind.kind.empty()) throw value.error("this entry of kinds has no kind", "Add 'kind: NAME'");
  if (kind.template_path.empty() == (kind.pod_spec_path.empty() && kind.blocks.empty())) {
    throw value.error("the kind " + excerpt(kind.kind) + " must say in one way where its pods are",
                      "Give either template, or one or both of podSpec and resources");
  }
  kind.group = kind.group.substr(0, kind.group.find('/'));
}

Type<WorkloadKind> one_kind() {
  using Kind = WorkloadKind;
  Type<Kind> type = map_of<Kind>(
      {
          field<Kind>("kind", "The objects' kind.", text(), &Kind::kind),
          field<Kind>("group", "Their API group. Without it, any.", text(), &Kind::group),
          field<Kind>("template", "The path of a pod template, such as spec.template.", path(),
                      &Kind::template_path),
          field<Kind>("podSpec", "The path of the map that holds containers.", path(),
                      &Kind::pod_spec_path),
          field<Kind>("resources", "The path of a resources block for each container's name.",
                      blocks(), &Kind::blocks),
          field<Kind>("replicas", "The path of the number of pods.", path(), &Kind::replicas_path),
      },
      check_kind);
  type.schema.set("required", Doc::list({"kind"}));
  return type;
}

Type<std::vector<WorkloadKind>> kinds() {
  const Type<WorkloadKind> each = one_kind();
  return {Doc::map({{"type", Doc::list({"array", "null"})}, {"items", each.schema}}),
          [each](const Value& value) {
            if (!value.doc.is_list() && !value.doc.is_null()) {
              throw value.wrong("a list", "Start each entry with '- kind: NAME'");
            }
            std::vector<WorkloadKind> read;
            for (const Doc& entry : value.doc) {
              read.push_back(each.read({entry, value.file, value.path}));
            }
            return read;
          }};
}

}  // namespace

Field<Policy> kinds_section() {
  return field<Policy>("kinds", "Custom kinds that make pods, for -f.", kinds(), &Policy::kinds);
}

}  // namespace snug::policy
