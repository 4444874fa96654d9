#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/meta.h"

namespace snug {

// One source that -f led to, and how much of it was read.
struct InputRecord {
  enum class Type : std::uint8_t {
    kManifest,
    kKustomization,
    kHelm,
    kArgoCd,
    kFlux,
    kHelmfile,
    kTerraform,
    kJsonnet,
    kCommand,
  };
  // From the best to the worst.
  enum class Status : std::uint8_t { kRead, kValuesOnly, kUnread };

  Type type = Type::kManifest;
  std::string kind;  // Of what declares it: "HelmRelease", "helm_release". Empty for a path.
  std::string name;  // For a path, the path.
  std::string ns;    // Where it deploys. Empty if it does not say.
  Origin origin;
  Status status = Status::kRead;
  // Both are whole sentences, and are empty if it was read.
  std::string reason;
  std::string next_step;
  bool is_broken = false;  // A failure among the warnings says so too.

  // Of several shortfalls, it keeps the first of the worst.
  void fall_to(Status worse, const std::string& why, const std::string& what_to_do) {
    if (worse <= status) return;
    status = worse;
    reason = why;
    next_step = what_to_do;
  }
};

constexpr std::string_view name_of(InputRecord::Type type) {
  constexpr std::string_view kNames[] = {"manifest", "kustomization", "helm",    "argocd", "flux",
                                         "helmfile", "terraform",     "jsonnet", "command"};
  return kNames[static_cast<int>(type)];
}

constexpr std::string_view name_of(InputRecord::Status status) {
  constexpr std::string_view kNames[] = {"read", "values-only", "unread"};
  return kNames[static_cast<int>(status)];
}

}  // namespace snug
