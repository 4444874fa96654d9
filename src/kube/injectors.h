#pragma once

#include <array>
#include <string_view>

#include "kube/resources.h"

namespace snug {

// A webhook that adds containers to pods, and the pod annotations that size them. Write all four
// together: Istio drops its defaults for the others when one is set.
struct Injector {
  // How a pod comes to have no limit.
  enum class NoLimit : std::uint8_t {
    kInSettings,  // With no annotation, the limit is that of the injector's own settings.
    kLeaveOut,
    kEmptyText,
  };

  std::string_view name;
  std::string_view container;
  std::string_view init_container;  // Empty if it adds none.
  PerResource<std::string_view> requests;
  PerResource<std::string_view> limits;
  NoLimit no_limit = NoLimit::kInSettings;
};

inline constexpr std::array<Injector, 4> kInjectors{{
    {"Istio",
     "istio-proxy",
     "istio-init",
     {"sidecar.istio.io/proxyCPU", "sidecar.istio.io/proxyMemory"},
     {"sidecar.istio.io/proxyCPULimit", "sidecar.istio.io/proxyMemoryLimit"},
     Injector::NoLimit::kLeaveOut},
    {"Linkerd",
     "linkerd-proxy",
     "linkerd-init",
     {"config.linkerd.io/proxy-cpu-request", "config.linkerd.io/proxy-memory-request"},
     {"config.linkerd.io/proxy-cpu-limit", "config.linkerd.io/proxy-memory-limit"}},
    {"Vault",
     "vault-agent",
     "vault-agent-init",
     {"vault.hashicorp.com/agent-requests-cpu", "vault.hashicorp.com/agent-requests-mem"},
     {"vault.hashicorp.com/agent-limits-cpu", "vault.hashicorp.com/agent-limits-mem"},
     Injector::NoLimit::kEmptyText},
    {"Dapr",
     "daprd",
     "",
     {"dapr.io/sidecar-cpu-request", "dapr.io/sidecar-memory-request"},
     {"dapr.io/sidecar-cpu-limit", "dapr.io/sidecar-memory-limit"}},
}};

// Null if no known injector adds a container of this name.
constexpr const Injector* injector_of(std::string_view container) {
  for (const Injector& injector : kInjectors) {
    if (!container.empty() &&
        (container == injector.container || container == injector.init_container)) {
      return &injector;
    }
  }
  return nullptr;
}

}  // namespace snug
