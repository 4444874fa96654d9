#include "generator_fixture.h"

namespace snug::testbed::generators_test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

class Jsonnet : public GeneratorTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("jsonnet");
    put("jsonnetfile.json", "{}");
    put("vendor/kit/k.libsonnet", R"({
  // import 'a comment'
  note:: |||
    import "a text
  |||,
  deployment(name, cpu, memory='1Gi'):: {
    apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: name },
    spec: { selector: { matchLabels: { app: name } }, template: {
      metadata: { labels: { app: name } },
      spec: { containers: [{ name: 'app', image: 'app:1',
                             resources: { requests: { cpu: cpu, memory: memory } } }] } } },
  },
})");
    put("vendor/kit/example.jsonnet", "(import 'k.libsonnet').deployment('example', '1')");
  }

  static std::string with_kit(const std::string& code) {
    return "local k = import 'kit/k.libsonnet';\n" + code + "\n";
  }
};

TEST_F(Jsonnet, ObjectsAreFoundAtAnyDepthAndEachOnce) {
  put("jsonnetfile.json", R"({"dependencies": [{"source": {"local": {"directory": "src/own"}}}]})");
  put("src/own/cpu.libsonnet", "'1m'");
  put("part.jsonnet", with_kit("k.deployment('part', import 'own/cpu.libsonnet')"));
  put("all.jsonnet", with_kit(R"({
  a: { b: [k.deployment('nested', '2m'), import 'part.jsonnet'] },
  list: { apiVersion: 'v1', kind: 'List', items: [k.deployment('listed', '3m')] },
  'file.yaml': std.manifestYamlDoc(k.deployment('text', '4m')),
})"));
  const Doc result = check();
  EXPECT_THAT(requests_in(result), UnorderedElementsAre("default/part 1", "default/nested 2",
                                                        "default/listed 3", "default/text 4"));
  EXPECT_THAT(inputs_in(result), ElementsAre("jsonnet all.jsonnet read"));
}

TEST_F(Jsonnet, ATankaEnvironmentIsSizedInItsLibrary) {
  put("environments/prod/spec.json",
      R"({"apiVersion": "tanka.dev/v1alpha1", "kind": "Environment", "spec": {"namespace": "shop"}})");
  put("environments/prod/main.jsonnet",
      with_kit("assert (import 'tk').env.spec.namespace == 'shop';\n"
               "local size = import 'size.libsonnet';\n"
               "{ api: k.deployment('api', size.cpu, size.memory) }"));
  put("lib/size.libsonnet", "{ cpu: '2', memory: '4Gi', disk: '4Gi' }\n");
  EXPECT_THAT(requests_in(check()), ElementsAre("shop/api 2000"));
  const SnugResult fixed = snug("fix -f . --write" + usage());
  EXPECT_THAT(text_of("lib/size.libsonnet"),
              ContainsRegex("cpu: '2[0-9][0-9]m', memory: '[0-9]+Mi', disk: '4Gi'"))
      << fixed.errors;
}

TEST_F(Jsonnet, ArgoCdGivesItsVariables) {
  put("apps/api/main.jsonnet",
      with_kit("function(cpu) k.deployment(std.extVar('name'), cpu + 'm')"));
  put("argo/api.yaml", R"(apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: api, namespace: argocd}
spec:
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source:
    repoURL: https://git.example.org/ops.git
    path: apps/api
    directory:
      jsonnet:
        libs: [vendor]
        extVars: [{name: name, value: $ARGOCD_APP_NAME}]
        tlas: [{name: cpu, value: 2 * 50, code: true}]
)");
  const Doc result = check();
  EXPECT_THAT(requests_in(result), ElementsAre("shop/api 100"));
  EXPECT_THAT(inputs_in(result), testing::Each(testing::EndsWith(" read")));
}

TEST_F(Jsonnet, WhatCannotBeRunIsUnreadAndADashboardIsNoSource) {
  folder.write("outside", "hunter2");
  put("outside.jsonnet", with_kit("k.deployment(importstr '../outside', '1')"));
  put("variable.jsonnet", with_kit("k.deployment(std.extVar('tier'), '1')"));
  put("bundle.jsonnet", "(import 'ksonnet-util/kausal.libsonnet').app");
  put("fails.jsonnet", with_kit("error 'hunter2'"));
  put("dashboard.jsonnet", "(import 'grafonnet/main.libsonnet').panel('kube_pod_info')");
  put("rules.jsonnet", "{ groups: [] }");
  const auto inputs = inputs_in(check());
  EXPECT_THAT(inputs, UnorderedElementsAre(HasSubstr("imports ../outside"),
                                           HasSubstr("needs the variable tier"),
                                           HasSubstr("jb install"), HasSubstr("fails.jsonnet:2")));
  EXPECT_THAT(inputs, testing::Each(Not(HasSubstr("hunter2"))));
  EXPECT_THAT(inputs_in(check_with_no_programs()),
              AllOf(testing::SizeIs(4), testing::Each(HasSubstr("no jsonnet on the PATH"))));
}

class Render : public GeneratorTest {
 protected:
  void SetUp() override {
    put("gen/size.env", "CPU=2\nMEMORY=4Gi\nDISK=4Gi\n");
    put("gen/make.sh", R"(. ./size.env
echo run >> runs.log
cat <<END
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop, annotations: {disk: $DISK, from: $PWD}}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers: [{name: app, image: 'app:1', resources: {requests: {cpu: $CPU, memory: $MEMORY}}}]
END
)");
  }
};

TEST_F(Render, TrialsRunInACopyWhateverPathLeadsBack) {
  std::filesystem::create_directory_symlink(folder.path("repo/gen"), folder.path("repo/link"));
  const SnugResult fixed =
      snug("fix -f gen --write --render \"cd $(pwd -P)/link && sh make.sh\"" + usage());
  EXPECT_THAT(text_of("gen/size.env"), ContainsRegex("CPU=2[0-9][0-9]m\nMEMORY=[0-9]+Mi\nDISK=4Gi"))
      << fixed.errors;
  EXPECT_EQ(text_of("gen/runs.log"), "run\n");
}

TEST_F(Render, ACommandThatFailsOrPrintsNothingIsAnError) {
  const SnugResult failed = snug("check -f gen --render 'echo no such stack >&2; exit 4'");
  EXPECT_GE(failed.status, 2);
  EXPECT_THAT(failed.errors + failed.output, HasSubstr("no such stack"));
  const SnugResult empty = snug("check -f gen --render 'echo done'");
  EXPECT_GE(empty.status, 2);
  EXPECT_THAT(empty.errors + empty.output, HasSubstr("printed no Kubernetes objects"));
}

TEST_F(Render, AGeneratorIsNamedAndNotRun) {
  put("a/cdk8s.yaml", "app: touch ../../marker\n");
  put("b/cdk.json", R"({"app": "touch ../../marker"})");
  put("b/lib/stack.ts", "cluster.addManifest('api', api);\n");
  put("buckets/cdk.json", R"({"app": "node buckets.js"})");
  put("c/app.cue", "apiVersion: \"apps/v1\"\n");
  put("c/more.cue", "apiVersion: \"v1\"\n");
  put("d/app.yaml", "#@ load(\"@ytt:data\", \"data\")\nkind: Deployment\n");
  const Doc result = check();
  EXPECT_THAT(inputs_in(result),
              UnorderedElementsAre(HasSubstr("-f a --render 'cdk8s synth --stdout'"),
                                   HasSubstr("command b unread"), HasSubstr("cue export"),
                                   HasSubstr("ytt -f .")));
  EXPECT_THAT(requests_in(result), IsEmpty());
  EXPECT_FALSE(exists("marker"));
}

}  // namespace snug::testbed::generators_test
