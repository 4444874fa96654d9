#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/kustomize/build.h"
#include "sources/kustomize/kustomize_patcher.h"
#include "support/programs.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::sources_kustomize_patcher_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string workload(const std::string& name, const std::string& kind = "Deployment",
                     const std::string& version = "apps/v1") {
  return fmt::format(R"(apiVersion: {}
kind: {}
metadata:
  name: {}
spec:
  template:
    spec:
      initContainers:
      - {{name: first, image: a}}
      - {{name: second, image: b}}
      containers:
      - name: app
        image: c
        resources:
          requests:
            cpu: 100m  # measured
          limits:
            cpu: 900m
)",
                     version, kind, name);
}

Path field(const std::string& dotted, const std::string& container = "app",
           const std::string& list = "containers") {
  return path_of("spec.template.spec." + list) + Path{{"name", container}} +
         path_of("resources." + dotted);
}
Edit request(const char* cpu) { return {field("requests.cpu"), Doc(cpu)}; }
Edit no_limit() { return {.path = field("limits.cpu"), .drops_empty_parent = true}; }

struct Ask {
  std::string overlay;
  std::string name;
  std::vector<Edit> edits;
  std::string kind = "Deployment";
  std::string ns = "default";
};

class KustomizeFixTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("kustomize");
    path_variable.emplace("PATH", folder_of(program_path("kustomize")));
    folder.write(".git/HEAD", "");
    folder.write("base/kustomization.yaml", "resources: [web.yaml]\n");
    folder.write("base/web.yaml", workload("web"));
    folder.write("prod/kustomization.yaml", "resources:\n- ../base\n");
  }

  // Writes the drafts, and gives their names. What was edited must then build as asked.
  std::vector<std::string> fix(const std::vector<std::string>& named,
                               const std::vector<Ask>& asks) {
    ManifestOptions sources;
    for (const std::string& name : named) sources.paths.push_back(folder.path(name));
    std::vector<Meta> objects;
    objects.reserve(asks.size());
    std::vector<BuiltEdit> wanted;
    for (const Ask& ask : asks) {
      objects.push_back({.kind = ask.kind,
                         .ns = ask.ns,
                         .name = ask.name,
                         .bundle = real_path(folder.path(ask.overlay))});
      wanted.push_back({&objects.back(), [&ask](const Doc&) { return ask.edits; }});
    }
    Drafts drafts;
    outcomes = edit_kustomized(wanted, SourceTree(sources), drafts);
    std::vector<std::string> files;
    for (const FileChange& change : drafts.changes()) {
      write_file(change.path, change.after);
      files.push_back(change.path.substr(real_path(folder.path()).size() + 1));
    }
    for (std::size_t at = 0; at < asks.size(); ++at) {
      if (outcomes[at].state == ChangeOutcome::State::kEdited) expect_built(asks[at]);
    }
    return files;
  }

  Doc built(const std::string& overlay, const std::string& name) {
    const auto objects = KustomizeBuild(read_kustomization(folder.path(overlay)), {}).run();
    for (const KustomizedObject& object : objects) {
      if (name_of_object(object.doc) == name) return object.doc;
    }
    return {};
  }

  void expect_built(const Ask& ask) {
    const Doc object = built(ask.overlay, ask.name);
    for (const Edit& edit : ask.edits) {
      const Doc* value = find_at(object, edit.path);
      EXPECT_TRUE(edit.value ? value != nullptr && same_value(*value, *edit.value) : !value)
          << ask.name << " " << text_of(edit.path);
    }
  }

  std::string text(const std::string& name) { return read_file(folder.path(name)); }
  void patch_prod(const std::string& lines) {
    folder.write("prod/kustomization.yaml", "resources:\n- ../base\n" + lines);
  }

  TempFolder folder;
  std::optional<ScopedVariable> path_variable;
  std::vector<ChangeOutcome> outcomes;
};

TEST_F(KustomizeFixTest, EditsABaseThatNothingElseUses) {
  EXPECT_THAT(fix({"."}, {{"prod", "web", {request("250m"), no_limit()}}}),
              ElementsAre("base/web.yaml"));
  EXPECT_THAT(text("base/web.yaml"), testing::EndsWith("            cpu: 250m  # measured\n"));
  EXPECT_EQ(outcomes[0].file, folder.path("base/web.yaml"));
  EXPECT_EQ(outcomes[0].where, "spec.template.spec.containers[name=app].resources");
}

TEST_F(KustomizeFixTest, PatchesOverABaseOutsideTheNamedFolderAndAddsToThatPatch) {
  patch_prod("namePrefix: p-\nnameSuffix: -s\nnamespace: shop\n");
  Ask ask{"prod", "p-web-s", {request("250m"), no_limit()}, "Deployment", "shop"};
  EXPECT_THAT(fix({"prod"}, {ask}),
              ElementsAre("prod/kustomization.yaml", "prod/snug-deployment-web.yaml"));
  EXPECT_THAT(text("prod/snug-deployment-web.yaml"), HasSubstr("cpu: null"));
  EXPECT_THAT(fix({"prod"}, {ask}), IsEmpty());

  ask.edits = {request("300m"), {field("requests.cpu", "second", "initContainers"), Doc("5m")}};
  EXPECT_THAT(fix({"prod"}, {ask}), ElementsAre("prod/snug-deployment-web.yaml"));
  const Doc object = built("prod", "p-web-s");
  EXPECT_EQ(object.at_path("spec.template.spec.initContainers").children()[0]["name"].text(),
            "first");
}

TEST_F(KustomizeFixTest, GivesEachOverlayItsOwnNumbers) {
  folder.write("dev/kustomization.yaml", "resources: [../base]\n");
  EXPECT_THAT(fix({"."}, {{"prod", "web", {request("2")}}, {"dev", "web", {request("10m")}}}),
              ElementsAre("dev/kustomization.yaml", "dev/snug-deployment-web.yaml",
                          "prod/kustomization.yaml", "prod/snug-deployment-web.yaml"));
}

TEST_F(KustomizeFixTest, KeepsABaseThatANeighbourUses) {
  folder.write("prod/kustomization.yaml", "resources: [own]\n");
  folder.write("prod/own/kustomization.yaml", "resources: [web.yaml]\n");
  folder.write("prod/own/web.yaml", workload("web"));
  folder.write("far/away/kustomization.yaml", "resources: [../../prod/own]\n");
  folder.write("heir/kustomization.yaml", "resources: [../prod]\n");
  EXPECT_THAT(fix({"prod"}, {{"prod", "web", {request("2")}}}),
              ElementsAre("prod/kustomization.yaml", "prod/snug-deployment-web.yaml"));
  EXPECT_THAT(outcomes[0].notes, ElementsAre(HasSubstr("/heir.")));
}

TEST_F(KustomizeFixTest, EditsInlinePatchesOfBothKinds) {
  const std::string lines = R"(patches:
- patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {{name: web}}
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              limits:
                cpu: {} # why
patchesJson6902:
- target: {{group: apps, version: v1, kind: Deployment, name: web}}
  patch: |-
    - op: replace
      path: /spec/template/spec/containers/0/resources/requests/cpu
      value: {}
)";
  patch_prod(fmt::format(fmt::runtime(lines), "700m", "200m"));
  EXPECT_THAT(fix({"prod"}, {{"prod", "web", {request("250m"), no_limit()}}}),
              ElementsAre("prod/kustomization.yaml"));
  EXPECT_EQ(text("prod/kustomization.yaml"),
            "resources:\n- ../base\n" + fmt::format(fmt::runtime(lines), "null", "250m"));
}

TEST_F(KustomizeFixTest, EditsAContainerWhereAComponentAddsIt) {
  patch_prod("components: [proxy]\n");
  folder.write("prod/proxy/kustomization.yaml", R"(apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches: [{path: add.json, target: {kind: Deployment}}]
)");
  folder.write("prod/proxy/add.json", R"([{"op": "add", "path": "/spec/template/spec/containers/-",
  "value": {"name": "proxy", "resources": {"requests": {"cpu": "1"}}}}]
)");
  EXPECT_THAT(fix({"prod"}, {{"prod", "web", {{field("requests.cpu", "proxy"), Doc("20m")}}}}),
              ElementsAre("prod/proxy/add.json"));
}

TEST_F(KustomizeFixTest, OverridesAPatchThatAlsoHitsOneThatShouldStay) {
  folder.write("base/web.yaml", workload("web") + "---\n" + workload("api"));
  const std::string broad = R"(
- target: {group: apps, version: v1, kind: Deployment, name: ".*"}
  patch: |-
    - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 200m}
)";
  patch_prod("patches:" + broad);
  EXPECT_THAT(fix({"prod"}, {{"prod", "web", {request("1")}}}),
              ElementsAre("prod/kustomization.yaml", "prod/snug-deployment-web.yaml"));
  expect_built({"prod", "api", {request("200m")}});

  patch_prod("patchesJson6902:" + broad);
  for (const char* cpu : {"2", "3"}) {
    EXPECT_THAT(fix({"prod"}, {{"prod", "web", {request(cpu)}}}).back(),
                "prod/snug-deployment-web-last.yaml");
    expect_built({"prod", "api", {request("200m")}});
  }
  EXPECT_THAT(text("prod/snug-deployment-web-last.yaml"), Not(HasSubstr("\"2\"")));
}

TEST_F(KustomizeFixTest, UsesAJsonPatchWhereAMergeWouldReplaceAList) {
  folder.write("base/web.yaml", workload("web", "Rollout", "argoproj.io/v1alpha1"));
  Ask ask{"prod", "web", {request("2"), no_limit()}, "Rollout"};
  EXPECT_THAT(fix({"prod"}, {ask}),
              ElementsAre("prod/kustomization.yaml", "prod/snug-rollout-web-ops.yaml"));
  ask.edits = {request("3"), {field("limits.memory"), Doc("1Gi")}};
  EXPECT_THAT(fix({"prod"}, {ask}), ElementsAre("prod/snug-rollout-web-ops.yaml"));
  EXPECT_THAT(text("prod/snug-rollout-web-ops.yaml"), HasSubstr("op: test"));
}

TEST_F(KustomizeFixTest, TellsApartTwoObjectsFromOneFile) {
  folder.write("prod/kustomization.yaml", "resources: [../base, canary]\n");
  folder.write("prod/canary/kustomization.yaml",
               "{resources: [../../base], nameSuffix: -canary, labels: [{pairs: {track: new}}]}");
  EXPECT_THAT(fix({"."}, {{"prod", "web", {request("2")}}}),
              ElementsAre("prod/kustomization.yaml", "prod/snug-deployment-web.yaml"));
  expect_built({"prod", "web-canary", {request("100m")}});
}

TEST_F(KustomizeFixTest, EditsANamedBaseOnlyIfTheOtherInputsComeOutRight) {
  EXPECT_THAT(fix({"prod", "base"}, {{"base", "web", {request("2")}}}), IsEmpty());
  EXPECT_THAT(outcomes[0].notes, ElementsAre(HasSubstr("would also change")));

  EXPECT_THAT(fix({"prod", "base"}, {{"prod", "web", {no_limit()}}, {"base", "web", {no_limit()}}}),
              ElementsAre("base/web.yaml"));
  EXPECT_THAT(
      fix({"prod", "base"}, {{"prod", "web", {request("3")}}, {"base", "web", {request("2")}}}),
      ElementsAre("base/web.yaml", "prod/kustomization.yaml", "prod/snug-deployment-web.yaml"));
}

TEST_F(KustomizeFixTest, BuildsThroughLinksAndKeepsAFileOfThePatchsName) {
  std::filesystem::create_directory_symlink(folder.path("base"), folder.path("prod/linked"));
  folder.write("prod/kustomization.yaml",
               "resources: [linked]\nconfigMapGenerator: [{name: c, files: [key=data/a.txt]}]\n");
  folder.write("prod/data/a.txt", "text");
  folder.write("prod/snug-deployment-web.yaml", "# mine\n");
  EXPECT_THAT(fix({"prod"}, {{"prod", "web", {request("2")}}}),
              ElementsAre("prod/kustomization.yaml", "prod/snug-deployment-web-2.yaml"));
  EXPECT_EQ(text("base/web.yaml"), workload("web"));
}

TEST_F(KustomizeFixTest, LeavesWhatItCannotBuild) {
  patch_prod("- gone.yaml\n");
  EXPECT_THAT(fix({"prod"}, {{"prod", "web", {request("2")}}}), IsEmpty());
  EXPECT_EQ(outcomes[0].state, ChangeOutcome::State::kLeft);
  EXPECT_THAT(outcomes[0].notes, ElementsAre(HasSubstr("gone.yaml")));
}

}  // namespace snug::sources_kustomize_patcher_test
