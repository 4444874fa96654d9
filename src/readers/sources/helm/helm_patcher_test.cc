#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <filesystem>

#include "base/json.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/edit/patcher.h"
#include "support/programs.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::sources_helm_patcher_test {

using State = ChangeOutcome::State;
using testing::HasSubstr;

// A container whose resources are a template's expression.
std::string container(const std::string& name, const std::string& resources,
                      const std::string& more = "") {
  return "{name: " + name + ", image: i, " + more + "resources: {{ " + resources + " | toJson }} }";
}

std::string deployment(const std::string& name, const std::string& containers,
                       const std::string& more = "") {
  return "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name +
         "\nspec:\n  template:\n    spec:\n      containers: [" + containers + "]\n" + more + "\n";
}

class HelmPatcherTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("helm");
    sources.values = {folder.write("prod.yaml", "")};
  }

  void chart(const std::string& values, const std::string& templates, const std::string& path = "c",
             const std::string& about = "") {
    folder.write(path + "/Chart.yaml",
                 "apiVersion: v2\nversion: 1.0.0\nname: " + last_name_of(path) + "\n" + about);
    folder.write(path + "/values.yaml", values);
    folder.write(path + "/templates/all.yaml", templates);
    if (!contains(path, "/")) sources.paths.push_back(folder.path(path));
  }

  Change& want(const std::string& kind, const std::string& name, const std::string& bundle = "c") {
    objects.push_back(
        {.kind = kind, .ns = "default", .name = name, .bundle = real_path(folder.path(bundle))});
    return changes.emplace_back(Change{.object = &objects.back()});
  }

  Change& resize(const std::string& workload, const std::string& name, const std::string& block,
                 const std::string& bundle = "c") {
    Change& change = want("Deployment", workload, bundle);
    change.resources = {.container = name, .after = read_resources(parse_yaml(block, "test"))};
    return change;
  }

  // Writes the edits, and gives the edited file's values.
  std::string fix() {
    Drafts drafts;
    outcomes = make_changes(changes, {state, SourceTree(sources)}, drafts);
    std::string values;
    for (const FileChange& file : drafts.changes()) {
      write_file(file.path, file.after);
      values = to_json(parse_yaml(file.after, file.path), JsonStyle::kCompact);
    }
    std::erase(values, '"');
    return values;
  }

  std::string notes(std::size_t at) const { return join(outcomes.at(at).notes, " "); }

  const TempFolder folder;
  const ScopedVariable tools{"PATH", source_path(".tools/bin") + ":" + environment("PATH")};
  const ClusterState state{Inventory{}, {}};
  ManifestOptions sources;
  std::deque<Meta> objects;
  std::vector<Change> changes;
  std::vector<ChangeOutcome> outcomes;
};

TEST_F(HelmPatcherTest, WritesANullOnlyOverADefaultAndLeavesNoTemporaryFile) {
  chart("a: {resources: {limits: {cpu: 1}}}\nb: {}",
        deployment("web", container("a", ".Values.a.resources") + "," +
                              container("b", ".Values.b.sideResources")));
  folder.write("prod.yaml", "# Ours.\nb:\n  sideResources:\n    limits:\n      cpu: 2\n");
  resize("web", "a", "requests: {cpu: 10m}");
  resize("web", "b", "requests: {cpu: 20m}");
  const TempFolder temporary;
  const ScopedVariable place("TMPDIR", temporary.path());
  EXPECT_EQ(fix(),
            "{b:{sideResources:{requests:{cpu:20m}}},"
            "a:{resources:{requests:{cpu:10m},limits:{cpu:null}}}}");
  EXPECT_EQ(outcomes[1].where, "b.sideResources");
  EXPECT_THAT(read_file(sources.values[0]), HasSubstr("# Ours."));
  EXPECT_EQ(fix(), "");
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST_F(HelmPatcherTest, GivesASharedValueTheLargestNeedAndCountsThoseThatStay) {
  const std::string shared = ".Values.resources";
  chart("resources: {requests: {cpu: 500m, memory: 1Gi}}",
        deployment("web", container("a", shared) + "," + container("b", shared),
                   "      initContainers: [" + container("setup", shared) + "]"));
  resize("web", "a", "requests: {cpu: 10m, memory: 64Mi}");
  EXPECT_EQ(fix(), "");
  EXPECT_EQ(outcomes[0].state, State::kLeft);

  resize("web", "b", "requests: {cpu: 20m, memory: 32Mi}");
  EXPECT_EQ(fix(), "{resources:{requests:{cpu:20m,memory:64Mi}}}");
  EXPECT_EQ(outcomes[0].reached.value_or(Resources{}).requests.cpu, 20);
  EXPECT_THAT(notes(0), HasSubstr("setup in Deployment web (which changes with it)"));
}

TEST_F(HelmPatcherTest, KeepsTheMemoryLimitOfAnInitContainerThatSharesIt) {
  chart("resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}",
        deployment("web", container("a", ".Values.resources"),
                   "      initContainers: [" + container("migrate", ".Values.resources") + "]"));
  resize("web", "a", "requests: {memory: 64Mi}\nlimits: {memory: 128Mi}");
  EXPECT_EQ(fix(), "{resources:{requests:{memory:64Mi}}}");
}

TEST_F(HelmPatcherTest, DoesNotDragUpARequestThatAnAutoscalerFollows) {
  chart("resources: {requests: {cpu: 100m}}",
        deployment("web", container("a", ".Values.resources")) +
            deployment("worker", container("a", ".Values.resources")) +
            "---\n{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: "
            "web}, spec: {scaleTargetRef: {kind: Deployment, name: web}}}\n");
  resize("worker", "a", "requests: {cpu: 2}");
  EXPECT_EQ(fix(), "");
  EXPECT_THAT(notes(0), HasSubstr("HorizontalPodAutoscaler web would then scale late"));
}

TEST_F(HelmPatcherTest, KeepsARequestThatAHeapIsWorkedOutFrom) {
  chart("resources: {requests: {cpu: 1, memory: 4Gi}}",
        deployment("web", container("a", ".Values.resources",
                                    "env: [{name: HEAP, value: '{{ .Values.resources.requests"
                                    ".memory }}'}], ")));
  resize("web", "a", "requests: {cpu: 200m, memory: 300Mi}");
  EXPECT_EQ(fix(), "{resources:{requests:{cpu:200m}}}");
  EXPECT_THAT(notes(0),
              HasSubstr("memory request stays, because the chart works out env[name=HEAP]"));

  changes[0].resources->after.requests.memory = 8 * kGi;
  EXPECT_EQ(fix(), "{resources:{requests:{cpu:200m,memory:8Gi}}}");
}

TEST_F(HelmPatcherTest, APatchForACustomKindRepeatsNoList) {
  chart("",
        "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: "
        "{template: {spec: {containers: [{name: a, env: [{name: P, value: tulip}]}]} } } }");
  want("Rollout", "web").resources = {.container = "a", .after = {.requests = {.cpu = 10}}};
  EXPECT_EQ(fix(), "");
  EXPECT_THAT(notes(0), HasSubstr(R"("path":"/spec/template/spec/containers/0/resources")"));
  EXPECT_THAT(notes(0), testing::Not(HasSubstr("tulip")));
}

TEST_F(HelmPatcherTest, KeepsWhatAPresetOrAWiderValueGave) {
  chart("resources: {requests: {cpu: 500m, ephemeral-storage: 1Gi}}",
        deployment("web", container("a", ".Values.resources") + "," +
                              container("b", "default .Values.resources (.Values.b).resources")));
  resize("web", "a", "requests: {cpu: 10m}");
  EXPECT_EQ(fix(),
            "{resources:{requests:{cpu:10m}},"
            "b:{resources:{requests:{cpu:500m,ephemeral-storage:1Gi}}}}");
  EXPECT_THAT(notes(0), HasSubstr("b.resources is set too, to keep b as it is"));
}

TEST_F(HelmPatcherTest, ReachesListsSingleKeysAndAnAliasedArchiveDespiteASchema) {
  chart("resources: {limits: {cpu: 1}}", deployment("db", container("db", ".Values.resources")),
        "src/db");
  chart("extra: [{name: x, image: i}]\nmegabytes: {memory: 512}",
        deployment("web",
                   "{{ range .Values.extra }}{{ toJson . }},{{ end }} {name: a, image: i, "
                   "resources: {requests: {cpu: {{ .Values.cpuRequest | default 1 }}, "
                   "memory: {{ .Values.megabytes.memory }}Mi}}}"),
        "c", "dependencies: [{name: db, version: 1.0.0, alias: store}]");
  output_of({"helm", "package", folder.path("src/db"), "-d", folder.path("c/charts")});
  folder.write("c/values.schema.json",
               R"({"properties": {"megabytes": {"additionalProperties": {"type": "integer"}}}})");
  resize("db", "db", "requests: {cpu: 10m}");
  resize("web", "x", "requests: {cpu: 20m}");
  resize("web", "a", "requests: {cpu: 30m, memory: 64Mi}");
  EXPECT_EQ(fix(),
            "{store:{resources:{requests:{cpu:10m},limits:{cpu:null}}},"
            "extra:[{name:x,image:i,resources:{requests:{cpu:20m}}}],"
            "cpuRequest:30m,megabytes:{memory:64}}");
}

TEST_F(HelmPatcherTest, ListsWhatIsDerivedAndRefusesOtherEffectsOneByOne) {
  chart("a: {resources: {}}\nb: {resources: {}}\nc: {resources: {}}",
        "{{ if .Values.c.resources }}{{ fail \"no\" }}{{ end }}\n" +
            deployment("web", container("a", ".Values.a.resources",
                                        "env: [{name: GOMEMLIMIT, value: '{{ (.Values.a.resources"
                                        ".limits).memory }}'}], ")) +
            deployment("job", container("b", ".Values.b.resources"),
                       "  replicas: {{ len .Values.b.resources }}") +
            deployment("test-{{ randAlpha 8 | lower }}", container("t", "dict"),
                       "  note: {{ randAlpha 8 }}"));
  resize("web", "a", "limits: {memory: 64Mi}");
  resize("job", "b", "requests: {cpu: 20m}");
  EXPECT_EQ(fix(), "{a:{resources:{limits:{memory:64Mi}}}}");
  EXPECT_EQ(notes(0), "The chart also changes env[name=GOMEMLIMIT] of a in Deployment web.");
  EXPECT_THAT(notes(1), HasSubstr("would also change spec.replicas of Deployment job"));
}

TEST_F(HelmPatcherTest, GivesAPatchThatKustomizeTakesWhereNoValueReaches) {
  SKIP_WITHOUT("kustomize");
  const std::string fixed = deployment("web", "{name: a, image: i, resources: {limits: {cpu: 1}}}");
  chart("", fixed);
  resize("web", "a", "requests: {cpu: 10m}");
  EXPECT_EQ(fix(), "");
  folder.write("k/all.yaml", fixed);
  folder.write("k/patch.json", notes(0).substr(notes(0).find('{')));
  folder.write("k/kustomization.yaml", "{resources: [all.yaml], patches: [{path: patch.json}]}");
  const Doc built = parse_yaml(output_of({"kustomize", "build", folder.path("k")}), "built");
  EXPECT_EQ(read_pod_spec(built.at_path("spec.template.spec")).containers.at(0).resources,
            changes[0].resources->after);
}

TEST_F(HelmPatcherTest, MovesAnHpaTargetWithItsRequestAndSetsAnnotations) {
  chart("scale: {cpu: 80, memory: 80}\npodAnnotations: {}\ncommonAnnotations: {}",
        deployment("web", container("a", ".Values.resources"),
                   "    metadata:\n      annotations: {{ merge (dict) .Values.podAnnotations "
                   ".Values.commonAnnotations | toJson }}") +
            "---\napiVersion: autoscaling/v1\nkind: HorizontalPodAutoscaler\nmetadata:\n"
            "  name: web\n  annotations: {{ toJson .Values.commonAnnotations }}\n"
            "spec:\n  targetCPUUtilizationPercentage: {{ .Values.scale.cpu }}\n");
  resize("web", "a", "requests: {cpu: 10m}").group = 1;
  want("HorizontalPodAutoscaler", "web").group = 1;
  changes.back().edits = {{path_of("spec.minReplicas"), Doc(2)}};
  EXPECT_EQ(fix(), "");

  changes.back().edits = {{path_of("spec.targetCPUUtilizationPercentage"), Doc(160)}};
  want("Deployment", "web").edits = {
      {path_of("spec.template.metadata.annotations") + Path{{"mesh.io/cpu"}}, Doc("5m")}};
  EXPECT_EQ(fix(),
            "{resources:{requests:{cpu:10m}},podAnnotations:{mesh.io/cpu:5m},scale:{cpu:160}}");
}

TEST_F(HelmPatcherTest, EditsAVpaPolicyInAListAndKeepsANumberThatIsAStringOne) {
  chart("replicas: '1'\nvpa: {containerPolicies: [{containerName: a, maxAllowed: {cpu: 2}}]}",
        deployment("web", container("a", "dict"), "  replicas: {{ .Values.replicas }}") +
            "---\napiVersion: autoscaling.k8s.io/v1\nkind: VerticalPodAutoscaler\nmetadata:\n"
            "  name: web\nspec:\n  resourcePolicy: {{ toJson .Values.vpa }}\n");
  folder.write("c/values.schema.json", R"({"properties": {"replicas": {"type": "string"}}})");
  const Path policy = path_of("spec.resourcePolicy.containerPolicies") + Path{{.index = 0}};
  want("VerticalPodAutoscaler", "web").edits = {
      {policy + path_of("controlledValues"), Doc("RequestsOnly")},
      {policy + path_of("maxAllowed")}};
  want("Deployment", "web").edits = {{path_of("spec.replicas"), Doc(2)}};
  EXPECT_EQ(fix(),
            "{replicas:2,"
            "vpa:{containerPolicies:[{containerName:a,controlledValues:RequestsOnly}]}}");
}

TEST_F(HelmPatcherTest, KeepsALimitThatOnlyAnEarlierFileCanRemove) {
  chart("", deployment("web", container("a", ".Values.resources")));
  sources.values = {folder.write("base.yaml", "resources: {limits: {cpu: 1}}"),
                    folder.path("new.yaml")};
  resize("web", "a", "requests: {cpu: 10m}");
  EXPECT_EQ(fix(), "{resources:{requests:{cpu:10m}}}");
  EXPECT_THAT(notes(0), HasSubstr("cannot unset resources.limits.cpu"));
}

TEST_F(HelmPatcherTest, ChartsShareAValuesFileOrElseEditTheirOwn) {
  const std::string values = "resources: {requests: {cpu: 500m}, limits: {cpu: 1}}";
  chart(values, deployment("web", container("a", ".Values.resources")));
  chart(values, deployment("api", container("a", ".Values.resources")), "d");
  resize("web", "a", "requests: {cpu: 10m}\nlimits: {cpu: 1}");
  EXPECT_EQ(fix(), "");
  EXPECT_THAT(notes(0), HasSubstr("also feeds a in Deployment api"));

  sources.values.clear();
  changes[0].resources->after.limits = {};
  EXPECT_EQ(fix(), "{resources:{requests:{cpu:10m}}}");
  EXPECT_EQ(outcomes[0].file, folder.path("c/values.yaml"));
}

}  // namespace snug::sources_helm_patcher_test
