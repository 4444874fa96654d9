#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace snug {

// A `resources` block from which an operator sizes one container.
struct ResourcesBlock {
  std::string container;
  std::string path;
  bool optional = false;  // The container exists only if the map that holds the block does.
};

// Where the objects of a kind describe their pods. Paths are written "spec.template".
struct WorkloadKind {
  std::string kind;
  std::string group;  // Empty for any.
  std::string template_path;
  std::string replicas_path;
  std::string completions_path;
  std::string pod_spec_path;  // In place of a template: the map that holds `containers`.
  std::vector<ResourcesBlock> blocks;
  // The operator adds these. An entry of that name in `containers` only patches one.
  std::vector<std::string> operator_containers;
  std::string unnamed_container;  // What a container with no name is called.
};

// "apps" for "apps/v1", and "core" for "v1". Empty if there is no version.
std::string_view group_of(std::string_view api_version);

// Whether it is a custom kind that only shares the name of a built-in one, like Volcano's Job.
bool borrows_name(std::string_view kind, std::string_view group);

// Null if such objects make no pods. `declared` outranks the built-in table.
const WorkloadKind* find_workload_kind(std::string_view kind, std::string_view group,
                                       std::span<const WorkloadKind> declared);

// The kind of a release that no Kubernetes object declares, as one of helmfile or Terraform.
constexpr const char* kHelmValuesKind = "HelmValues";

// A workload of such a kind stands for `resources` blocks in a release's values. Its chart was not
// rendered, so what the blocks do not set is unknown, not unset.
constexpr bool stands_for_inline_values(std::string_view kind) {
  return kind == "Application" || kind == "ApplicationSet" || kind == "HelmRelease" ||
         kind == kHelmValuesKind;
}

}  // namespace snug
