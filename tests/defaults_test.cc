#include <fmt/format.h>
#include <gmock/gmock.h>

#include "admission_fixture.h"
#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "support/objects.h"
#include "support/stand_in.h"

namespace snug::defaults_test {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kByName = R"(version: 1
defaults:
  initContainers: {limits: {memory: 2Gi}}
  containers:
    "*/log": {requests: {cpu: 15m, memory: 24Mi}, limits: {memory: 96Mi}}
    "*/big-?": {requests: {memory: 1Gi}}
    api/*: {requests: {cpu: 300m}}
)";
constexpr const char* kForAll =
    "    \"*/*\": {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 512Mi}}\n";

class RealDefaults : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_CLUSTER();
    space = admission_cluster().new_namespace();
  }

  SnugResult defaults(const std::string& policy, const testbed::Cluster& cluster) const {
    return run_snug({"defaults", "-n", space, "--kubeconfig", cluster.kubeconfig(), "--policy",
                     folder.write("policy.yaml", policy)});
  }

  void apply(const std::string& policy) {
    const SnugResult result = defaults(policy, admission_cluster());
    ASSERT_EQ(result.status, 0) << result.errors;
    admission_cluster().kubectl({"apply", "-f", folder.write("defaults.yaml", result.output)});
    wait_until("the policy to take effect", [&] {
      return admit("containers: [{name: big-1, image: x}]")["big-1"].ends_with("1Gi/" + big_limit);
    });
  }

  // For each container, "CPU-REQUEST/CPU-LIMIT MEMORY-REQUEST/MEMORY-LIMIT" after admission.
  std::map<std::string, std::string> admit(const std::string& spec,
                                           const std::string& metadata = "name: p") const {
    const std::string pod = fmt::format(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{{}}}, spec: {{{}}}}}", metadata, spec);
    const Doc made = yaml(
        admission_cluster().kubectl({"create", "-n", space, "--dry-run=server", "--validate=false",
                                     "-o", "json", "-f", folder.write("pod.yaml", pod)}));
    std::map<std::string, std::string> values;
    for (const char* list : {"initContainers", "containers"}) {
      for (const Doc& container : made["spec"][list]) {
        const Doc& requests = container.at_path("resources.requests");
        const Doc& limits = container.at_path("resources.limits");
        values[container["name"].text()] =
            fmt::format("{}/{} {}/{}", requests["cpu"].text(), limits["cpu"].text(),
                        requests["memory"].text(), limits["memory"].text());
      }
    }
    return values;
  }

  TempFolder folder;
  std::string space;
  std::string big_limit;
};

constexpr const char* kBarePod =
    "initContainers: [{name: setup, image: x}, {name: proxy, image: x, restartPolicy: Always}], "
    "containers: [{name: main, image: x}, {name: log, image: x}]";

std::string log_with(const std::string& resources) {
  return "containers: [{name: log, image: x, resources: " + resources + "}]";
}

TEST_F(RealDefaults, FillOnlyWhatIsUnset) {
  apply(kByName);
  auto bare = admit(kBarePod);
  EXPECT_EQ(bare["log"], "15m/ 24Mi/96Mi");
  EXPECT_EQ(bare["setup"], "/ 32Mi/2Gi");
  EXPECT_EQ(bare["proxy"], "/ /");
  EXPECT_EQ(bare["main"], "/ /");
  EXPECT_EQ(admit(log_with("{requests: {cpu: 0, memory: 1Gi}}"))["log"], "0/ 1Gi/");
  EXPECT_EQ(admit(log_with("{limits: {memory: 16Mi}}"))["log"], "15m/ 16Mi/16Mi");
  EXPECT_EQ(admit("resources: {limits: {memory: 20Mi}}, " + log_with("{}"))["log"], "/ /");

  const std::string of_api =
      "generateName: api-5d4f-, labels: {pod-template-hash: 5d4f}, ownerReferences: [{apiVersion: "
      "apps/v1, kind: ReplicaSet, name: api-5d4f, uid: u, controller: true}]";
  auto owned = admit(kBarePod, of_api);
  EXPECT_EQ(owned["main"], "300m/ /");
  EXPECT_EQ(owned["log"], "15m/ 24Mi/96Mi");
}

TEST_F(RealDefaults, OutrankTheLimitRangeAndReachAnInjectedSidecar) {
  big_limit = "1Gi";
  apply(std::string(kByName) + kForAll);
  auto bare = admit(kBarePod);
  EXPECT_EQ(bare["main"], "50m/ 64Mi/512Mi");
  EXPECT_EQ(bare["log"], "15m/ 24Mi/96Mi");
  EXPECT_EQ(bare["setup"], "50m/ 64Mi/2Gi");
  EXPECT_EQ(admit(log_with("{requests: {memory: 200Mi}}"))["log"], "15m/ 200Mi/512Mi");

  // It also sets a request of the init container, as a VPA would.
  const Certificate certificate = make_certificate();
  const StandIn injector(
      [](const SeenRequest& request) {
        const std::string patch =
            R"([{"op":"add","path":"/spec/containers/-","value":{"name":"log","image":"x"}},
                {"op":"add","path":"/spec/initContainers/0/resources/limits/memory","value":"3Gi"}])";
        const Doc response = Doc::map({{"uid", yaml(request.body).at_path("request.uid")},
                                       {"allowed", true},
                                       {"patchType", "JSONPatch"},
                                       {"patch", encode_base64(patch)}});
        return StandInReply{.body = to_json(Doc::map({{"apiVersion", "admission.k8s.io/v1"},
                                                      {"kind", "AdmissionReview"},
                                                      {"response", response}}))};
      },
      StandInTls{certificate});
  admission_cluster().apply(space,
                            fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{name: {0}}}
webhooks:
  - name: inject.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {0}}}}}
    rules: [{{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]
    clientConfig: {{url: "{1}/", caBundle: {2}}}
)",
                                        space, injector.url(), encode_base64(certificate.pem)));
  std::map<std::string, std::string> injected;
  wait_until("the webhook to take effect", [&] {
    injected =
        admit("initContainers: [{name: setup, image: x}], containers: [{name: main, image: x}]");
    return injected.contains("log");
  });
  EXPECT_EQ(injected["log"], "15m/ 24Mi/96Mi");
  EXPECT_EQ(injected["setup"], "50m/ 64Mi/3Gi");
}

TEST_F(RealDefaults, MakeNoPodInvalidUnderAnotherLimitRange) {
  admission_cluster().apply(
      space,
      "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: theirs}, spec: "
      "{limits: [{type: Container, max: {memory: 1Gi}, defaultRequest: {memory: 200Mi}}]}}");
  big_limit = "1Gi";
  apply(std::string(kByName) + kForAll);
  auto bare = admit(kBarePod);
  EXPECT_EQ(bare["setup"], "/ 200Mi/1Gi");
  EXPECT_EQ(bare["log"], "15m/ 24Mi/96Mi");
}

TEST_F(RealDefaults, SayWhenTheServerLacksTheApi) {
  space = testbed::Cluster::shared().new_namespace();
  const SnugResult result = defaults(std::string(kByName) + kForAll, testbed::Cluster::shared());
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.errors, HasSubstr("does not offer MutatingAdmissionPolicy"));
  EXPECT_THAT(result.output, HasSubstr("kind: LimitRange"));
  EXPECT_THAT(result.output, Not(HasSubstr("kind: Mutating")));
}

TEST(Init, WorksWithNoClusterAndReplacesNothingUnasked) {
  const TempFolder folder;
  const std::string path = folder.path(".snug.yaml");
  const auto init = [&](const Arguments& more) {
    return run_snug(Arguments{"init", "--out"} + more,
                    {"KUBECONFIG=" + folder.path("none"), "KUBERNETES_SERVICE_HOST="});
  };
  ASSERT_EQ(init({path}).status, 0);
  EXPECT_EQ(init({"-"}).output, read_file(path));
  EXPECT_EQ(read_file(folder.path(".snug.schema.json")),
            read_file(source_path("docs/policy.schema.json")));
  EXPECT_EQ(run_snug({"demo", "--policy", path}).status, 0);

  write_file(path, "mine");
  EXPECT_THAT(init({path}).errors, HasSubstr("--force"));
  EXPECT_EQ(read_file(path), "mine");
  EXPECT_EQ(init({path, "--force"}).status, 0);
  EXPECT_THAT(read_file(path), HasSubstr("version: 1"));
}

}  // namespace snug::defaults_test
