#pragma once

#include <string_view>

#include "cluster/api/api_server.h"

// What is read besides the kinds of kinds.h. The readers and `snug doctor` share these.
namespace snug {

struct ExtraKind {
  ApiResource resource;
  std::string_view loss;
};

inline constexpr ExtraKind kNamespaces{{"namespaces"}, "a mistyped namespace gets no suggestion"};
inline constexpr ExtraKind kServices{{"services"},
                                     "Prometheus is sought only in the usual namespaces"};
inline constexpr ExtraKind kVolumes{{"persistentvolumes"}, "the zones of volumes are unknown"};
inline constexpr ExtraKind kBudgets{{"poddisruptionbudgets", "policy/v1"},
                                    "the disruption budget of DNS is not checked"};
inline constexpr ExtraKind kScalingConfigs{{"configmaps"},
                                           "the settings of DNS's autoscaler are unknown"};
inline constexpr ExtraKind kConfigMaps{{"configmaps"},
                                       "some programs' memory settings are unknown"};
inline constexpr ExtraKind kEvents{{"events"}, "evictions of pods that are gone are unknown"};
inline constexpr ExtraKind kPodMetrics{{"pods", "metrics.k8s.io/v1beta1"},
                                       "snug record has nothing to sample"};

struct ManagerKind {
  std::string_view kind;
  std::string_view plural;
  std::string_view group;
};

// Each comes after the kinds that refer to it.
inline constexpr ManagerKind kManagerKinds[] = {
    {"Application", "applications", "argoproj.io"},
    {"HelmRelease", "helmreleases", "helm.toolkit.fluxcd.io"},
    {"Kustomization", "kustomizations", "kustomize.toolkit.fluxcd.io"},
    {"HelmChart", "helmcharts", "source.toolkit.fluxcd.io"},
    {"GitRepository", "gitrepositories", "source.toolkit.fluxcd.io"},
    {"HelmRepository", "helmrepositories", "source.toolkit.fluxcd.io"},
    {"OCIRepository", "ocirepositories", "source.toolkit.fluxcd.io"},
};

}  // namespace snug
