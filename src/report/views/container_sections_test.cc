#include "report/views/advice.h"

#include <gmock/gmock.h>

namespace snug::container_sections_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Of a container whose CPU limit goes.
std::string copy_for(const std::string& container, bool injected = true) {
  Advice advice{.key = {{"shop", "api", "Deployment"}, container}, .injected = injected};
  advice.current = {{100, 128 * kMi}, {2 * kCore, kGi}};
  advice.suggested = Resources{{kCore, 64 * kMi}, {std::nullopt, kGi}};
  std::string text;
  for (const Block& block : yaml_section(advice).blocks) {
    const auto* code = std::get_if<Code>(&block);
    text += code != nullptr ? code->text : std::get<Paragraph>(block).text;
  }
  return text;
}

TEST(YamlToCopy, AnInjectedContainerGetsWhatItsInjectorReads) {
  EXPECT_THAT(copy_for("istio-proxy"), HasSubstr(R"(metadata:
  annotations:
    sidecar.istio.io/proxyCPU: "1"
    sidecar.istio.io/proxyMemory: 64Mi
    sidecar.istio.io/proxyMemoryLimit: 1Gi
Its CPU limit goes: remove sidecar.istio.io/proxyCPULimit if it is there.)"));
  EXPECT_THAT(copy_for("vault-agent"), HasSubstr("vault.hashicorp.com/agent-limits-cpu: \"\"\n"));
  EXPECT_THAT(copy_for("linkerd-proxy"), AllOf(HasSubstr("proxy-memory-request: 64Mi"),
                                               HasSubstr("any default in Linkerd's settings")));
  EXPECT_EQ(copy_for("istio-init"),
            "Istio sizes this container by the annotations of istio-proxy.");
  EXPECT_THAT(copy_for("agent"), HasSubstr("the settings of the webhook or operator"));
  // As in a gateway, whose template has the container.
  EXPECT_THAT(copy_for("istio-proxy", false),
              AllOf(HasSubstr("resources:\n"), Not(HasSubstr("annotations"))));
}

}  // namespace snug::container_sections_test
