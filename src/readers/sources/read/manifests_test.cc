#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/workload.h"
#include "sources/read/documents.h"
#include "sources/read/manifests.h"
#include "support/programs.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::sources_manifests_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The container is on line 9, and its CPU request on line 12.
std::string deployment(const std::string& name, const std::string& cpu = "100m") {
  return fmt::format(R"(apiVersion: apps/v1
kind: Deployment
metadata:
  name: {}
spec:
  template:
    spec:
      containers:
      - name: app
        resources:
          requests:
            cpu: {}
)",
                     name, cpu);
}

class ManifestsTest : public testing::Test {
 protected:
  // For each container: "NAMESPACE/WORKLOAD/CONTAINER PLACE MILLICORES PLACE".
  std::vector<std::string> read(const std::vector<std::string>& paths) {
    options.paths.clear();
    for (const std::string& path : paths) options.paths.push_back(folder.path(path));
    inventory = read_manifests(options, warnings).inventory;
    workloads = find_workloads(inventory);
    const auto place = [&](const Origin& origin) {
      return fmt::format("{}:{}", origin.file.substr(folder.path().size() + 1), origin.line);
    };
    std::vector<std::string> rows;
    for (const Workload& workload : workloads) {
      for (const Container& own : workload.spec.containers) {
        rows.push_back(fmt::format("{}/{} {} {} {}", workload.key.text(), own.name,
                                   place(own.origin()), own.resources.requests.cpu.value_or(0),
                                   place(own.origin_of({Resource::kCpu}))));
      }
    }
    return rows;
  }

  TempFolder folder;
  const ScopedVariable tools{"PATH", source_path(".tools/bin") + ":" + environment("PATH")};
  ManifestOptions options;
  Warnings warnings;
  Inventory inventory;
  std::vector<Workload> workloads;
};

TEST_F(ManifestsTest, AMistakeThatHidesAPartOfAnObjectIsAFailure) {
  const auto web_with = [](const std::string& right, const std::string& wrong) {
    std::string text = deployment("web");
    return text.replace(text.find(right), right.size(), wrong);
  };
  const std::pair<std::string, std::string> cases[] = {
      {web_with("Deployment", "deployment"), ":2: there is no kind 'deployment'"},
      {web_with("Deployment", "Deploymnet"), "Write 'Deployment'"},
      {"{apiVersion: v1, kind: Limitrange}", "Write 'LimitRange'"},
      {deployment(""), ":1: this Deployment has no name"},
      {web_with("name: app", "image: app"), "a container with no name"},
      {deployment("web") + "      - name: app\n", "two containers named 'app'"},
      {deployment("web") + "      initcontainers: [{name: a}]\n", ":13: the init containers"},
      {deployment("web") + "      initContainers: {name: a}\n", ":13: the init containers"},
      {deployment("web") + "    initContainers: [{name: a}]\n", ":13: the init containers"},
      {"{apiVersion: v1, kind: Pod, spec: {container: [{image: a}]}}", "was not read"},
      {"{apiVersion: v1, kind: LimitRange, spec: {limits: [{max: {memory: 1GB}}]}}", "`1Gi`"},
      {"{apiVersion: v1, kind: ResourceQuota, spec: {hard: {limits.cpu: 2 cores}}}", "`2`"}};
  for (const auto& [text, message] : cases) {
    warnings = {};
    folder.write("a.yaml", text);
    read({"a.yaml"});
    EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr(message))) << text;
    EXPECT_TRUE(warnings.incomplete) << text;
  }
}

TEST_F(ManifestsTest, AnUnknownKindWithAPodTemplateIsNamedOnce) {
  const std::string worker =
      "{apiVersion: example.com/v1, kind: Worker, spec: {template: {spec: {containers: []}}}}\n";
  folder.write("a.yaml", worker + "---\n" + worker);
  read({"a.yaml"});
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("kind Worker of example.com/v1")));
  EXPECT_FALSE(warnings.incomplete);
}

TEST_F(ManifestsTest, ReadsEachFileOfAFolderOnceAndPassesOverOtherTools) {
  folder.write("a/web.yaml", "\xEF\xBB\xBF" + deployment("web"));
  folder.write("a/.git/old.yaml", deployment("old"));
  folder.write("a/values.yaml", "kind: Deployment\nresources: {}\n");
  folder.write("a/tsconfig.json", "{\"a\": 1 // Why.\n");
  folder.write("a/play.yml", "- name: {{ item }}\n");
  std::filesystem::create_directory_symlink(folder.path("a"), folder.path("a/loop"));
  EXPECT_THAT(read({"a", "a/web.yaml"}),
              ElementsAre("default/web/app a/web.yaml:9 100 a/web.yaml:12"));
  EXPECT_THAT(warnings.messages, IsEmpty());
}

TEST_F(ManifestsTest, ReadsOnAfterABrokenDocumentAndATemplate) {
  folder.write("x.yaml", deployment("a", "1: 2") + "---\n" + deployment("b", "{{ .Values.cpu }}") +
                             "---\n" + deployment("c"));
  EXPECT_THAT(read({"x.yaml", "gone.yaml"}), ElementsAre("default/c/app x.yaml:35 100 x.yaml:38"));
  EXPECT_TRUE(warnings.incomplete);
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("x.yaml:12: not valid YAML"),
                                             HasSubstr("x.yaml:25: this looks like a template"),
                                             HasSubstr("gone.yaml: No such file")));
}

TEST_F(ManifestsTest, ReadsTypedAndNestedListsAndStreamsOfJson) {
  const std::string pod = R"("spec": {"containers": [{"name": "app"}]}})";
  folder.write("x.json", R"({"items": [{"metadata": {"name": "a"}, )" + pod +
                             R"(], "kind": "PodList", "apiVersion": "v1"})" + "\n" +
                             R"({"kind": "List", "items": [{"kind": "List", "items": [)" +
                             R"({"kind": "Pod", "metadata": {"name": "b"}, )" + pod + "]}]}");
  EXPECT_THAT(read({"x.json"}), ElementsAre("default/a/app x.json:1 0 x.json:1",
                                            "default/b/app x.json:2 0 x.json:2"));
}

TEST_F(ManifestsTest, GivesEachDefinitionItsOwnNeighbours) {
  folder.write("dev/web.yaml", deployment("web"));
  folder.write("prod/web.yaml", deployment("web", "2"));
  folder.write("prod/hpa.yaml",
               "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},"
               " spec: {scaleTargetRef: {kind: Deployment, name: web}}}");
  EXPECT_THAT(read({"dev", "prod"}), ElementsAre(HasSubstr("100 dev/"), HasSubstr("2000 prod/")));
  EXPECT_EQ(workloads.at(0).hpas.size(), 0);
  EXPECT_EQ(workloads.at(1).hpas.size(), 1);
}

TEST_F(ManifestsTest, KnowsCustomKindsByTheirGroup) {
  folder.write("x.yaml", R"(apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: a}
spec:
  resources: {requests: {cpu: 1}}
  containers:
  - {name: prometheus, resources: {requests: {cpu: 2}}}
  - {name: config-reloader, image: own}
---
{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: b}, spec: {tasks: []}}
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: c}
spec: {template: {spec: {containers: [{image: c}]}}}
---
{apiVersion: example.com/v1, kind: Cache, metadata: {name: d}, spec: {size: {limits: {cpu: 3}}}}
)");
  options.declared_kinds = {{.kind = "Cache", .blocks = {{"redis", "spec.size"}}}};
  EXPECT_THAT(read({"x.yaml"}), ElementsAre("default/a/prometheus x.yaml:5 2000 x.yaml:7",
                                            "default/c/user-container x.yaml:15 0 x.yaml:15",
                                            "default/d/redis x.yaml:17 3000 x.yaml:17"));
  EXPECT_THAT(warnings.messages, IsEmpty());
}

TEST_F(ManifestsTest, RendersAChartOnceAndReportsHelmsOwnMessage) {
  SKIP_WITHOUT("helm");
  folder.write("c/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
  const std::string cpu = "{{ required \"give a cpu\" .Values.cpu }}";
  folder.write("c/templates/web.yaml",
               "{{- /* A note. */ -}}\n" + deployment("{{ .Release.Name }}", cpu));
  EXPECT_THAT(read({"c"}), IsEmpty());
  EXPECT_THAT(warnings.messages,
              ElementsAre(AllOf(HasSubstr("cannot render the chart"), HasSubstr("give a cpu"))));

  options = {.values = {folder.write("prod.yaml", "cpu: 2")}, .release = "web", .ns = "shop"};
  const auto rendered =
      ElementsAre("shop/web/app c/templates/web.yaml:10 2000 c/templates/web.yaml:10");
  EXPECT_THAT(read({".", "c"}), rendered);
  EXPECT_THAT(read({"c/templates/web.yaml"}), rendered);
}

TEST_F(ManifestsTest, BuildsOverlaysAndFindsThePatchThatSetsEachValue) {
  SKIP_WITHOUT("kustomize");
  folder.write("base/kustomization.yaml", "resources: [web.yaml]");
  folder.write("base/web.yaml", deployment("web-worker") + "---\n" + deployment("web"));
  folder.write("a/kustomization.yaml",
               "{namePrefix: a-, resources: [../base], patches: [{path: size.yaml}]}");
  folder.write("a/size.yaml", deployment("web", "2"));
  folder.write("b/kustomization.yaml", R"(resources: [../base]
patches:
- target: {name: web-worker}
  patch: |-
    - op: replace
      path: /spec/template/spec/containers/0/resources/requests/cpu
      value: 3
)");
  const std::string patched = "default/a-web/app base/web.yaml:22 2000 a/size.yaml:12";
  const std::string unpatched = "default/a-web-worker/app base/web.yaml:9 100 base/web.yaml:12";
  EXPECT_THAT(
      read({"."}),
      ElementsAre(patched, unpatched, "default/web/app base/web.yaml:22 100 base/web.yaml:25",
                  "default/web-worker/app base/web.yaml:9 3000 b/kustomization.yaml:7"));
  EXPECT_THAT(read({"a/size.yaml"}), ElementsAre(patched, unpatched));
  EXPECT_THAT(warnings.messages, IsEmpty());
  EXPECT_EQ(list_folder(folder.path("a")).size(), 2);

  folder.write("b/kustomization.yaml", "resources: [gone.yaml]");
  EXPECT_THAT(read({"."}), ElementsAre(patched, unpatched));
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("gone.yaml")));
}

TEST(Documents, UnclosedJsonEndsAtTheNextDocument) {
  const auto documents = split_documents("{\"a\": {\n---\n}} {\"b\": 1}\n");
  ASSERT_EQ(documents.size(), 2);
  EXPECT_EQ(documents[0].text, "{\"a\": {\n");
}

}  // namespace snug::sources_manifests_test
