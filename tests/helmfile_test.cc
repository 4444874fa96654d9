#include "generator_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::helmfile_test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr const char* kLarge = "resources:\n  requests: {cpu: 2, memory: 4Gi}\n";

class Helmfile : public GeneratorTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("helm");
    SKIP_WITHOUT("helmfile");
    put("chart/Chart.yaml", "{apiVersion: v2, name: service, version: 1.0.0}\n");
    put("chart/values.yaml", "resources: {}\n");
    put("chart/templates/deployment.yaml", R"(apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }} }}
  template:
    metadata: {labels: {app: {{ .Release.Name }} }}
    spec:
      containers:
        - name: app
          image: app:1
          resources: {{ toJson .Values.resources }}
)");
  }

  static std::string release(const std::string& more) {
    return "releases:\n  - name: api\n    namespace: shop\n    chart: ./chart\n" + more;
  }
};

TEST_F(Helmfile, EachNumberIsEditedInItsOwnLayer) {
  put("api.yaml", "resources:\n  requests:\n    memory: 4Gi # measured\n");
  put("helmfile.yaml", release(R"(    values:
      - api.yaml
      - resources: {requests: {cpu: 2}}
)"));
  const SnugResult fixed = snug("fix -f . --write" + usage());
  EXPECT_THAT(text_of("api.yaml"), AllOf(HasSubstr("Mi # measured"), Not(HasSubstr("cpu"))))
      << fixed.errors;
  EXPECT_THAT(text_of("helmfile.yaml"), testing::ContainsRegex("requests: .cpu: 2[0-9][0-9]m"));
  EXPECT_EQ(text_of("chart/values.yaml"), "resources: {}\n");
}

TEST_F(Helmfile, OneHistoryDoesNotSpeakForTwoEnvironments) {
  put("api.yaml", kLarge);
  put("helmfile.yaml",
      "environments: {staging: {}, prod: {}}\n---\n" + release("    values: [api.yaml]\n"));
  EXPECT_THAT(inputs_in(check()), ElementsAre("helmfile api read", "helmfile api read"));
  snug("fix -f . --write" + usage());
  EXPECT_EQ(text_of("api.yaml"), kLarge);
}

// The same files go to helmfile itself, whose manifests must have the same requests.
TEST_F(Helmfile, AgreesWithHelmfileOnBasesTemplatesAndNesting) {
  put("common.yaml", "environments:\n  prod:\n    values: [prod.yaml, {old: {enabled: false}}]\n");
  put("prod.yaml", "cpu: 100\nspace: shop\nnames: [one, two]\n");
  put("_size.tpl", R"({{ define "cpu" }}{{ mul .Values.cpu 3 }}m{{ end }})");
  put("one.yaml.gotmpl", R"(resources: {requests: {cpu: {{ include "cpu" . }} }})");
  put("two.yaml.gotmpl", R"({{ tpl (printf "%s.txt" .Release.Name | readFile) . }})");
  put("two.txt", R"(resources: {requests: {cpu: {{ if isFile "two.txt" }}7m{{ end }} }})");
  put("helmfile.yaml.gotmpl", R"(bases: [common.yaml]
---
helmfiles:
  - path: team/helmfile.yaml
    values: [{space: team}]
    selectors: [name!=skipped]
templates:
  usual:
    chart: ./chart
    namespace: {{ .Values.space }}
    values: ['{{`{{ .Release.Name }}`}}.yaml.gotmpl']
releases:
{{- range .Values.names }}
  - name: {{ . }}
    inherit: [{template: usual}]
{{- end }}
  - {name: gone, chart: ./chart, installed: false}
  - {name: old, chart: ./chart, condition: old.enabled}
  - name: set
    namespace: own
    inherit: [{template: usual, except: [values]}]
    values: [{resources: {requests: {cpu: 1m}}}]
    set: [{name: resources.requests.cpu, value: {{ .Values | get "no.such" "9m" }} }]
)");
  put("team/helmfile.yaml", R"(releases:
  - {name: skipped, chart: ../chart}
  - name: nested
    namespace: '{{ .Values.space }}'
    chart: ../chart
    valuesTemplate: [{resources: {requests: {cpu: '{{ len .Release.Name }}m'}}}]
)");
  const auto expected =
      UnorderedElementsAre("shop/one 300", "shop/two 7", "own/set 9", "team/nested 6");
  const Doc read = check();
  EXPECT_THAT(requests_in(read), expected);
  EXPECT_THAT(inputs_in(read), Each(testing::EndsWith(" read")));

  put("chart/templates/deployment.yaml",
      std::string(text_of("chart/templates/deployment.yaml"))
          .insert(text_of("chart/templates/deployment.yaml").find("spec:"),
                  "  namespace: {{ .Release.Namespace }}\n"));
  EXPECT_THAT(requests_in(check("--render 'helmfile -e prod template --skip-deps'")), expected);
}

TEST_F(Helmfile, ALiteralBehindATemplateIsEdited) {
  put("sizes.yaml", "memory: 4Gi\nreserve: 4Gi\n");
  put("api.yaml.gotmpl",
      "resources:\n  requests:\n    cpu: 2\n    memory: {{ .Values.memory | trim }}\n");
  put("helmfile.yaml", "environments: {default: {values: [sizes.yaml]}}\n---\n" +
                           release("    values: [api.yaml.gotmpl]\n"));
  const SnugResult fixed = snug("fix -f . --write" + usage());
  EXPECT_THAT(text_of("sizes.yaml"), testing::MatchesRegex("memory: [0-9]+Mi\nreserve: 4Gi\n"))
      << fixed.errors;
  EXPECT_THAT(text_of("api.yaml.gotmpl"), testing::ContainsRegex("cpu: 2[0-9][0-9]m"));
}

TEST_F(Helmfile, AFileOfBeforeVersionOneSeesItsOwnValues) {
  put("deploy/apps.yaml", R"(environments:
  default:
    values: [{cpu: 250m}]
releases:
  - name: api
    namespace: {{ env "HOME" | default "shop" }}
    chart: ../chart
    values:
      - resources: {requests: {cpu: {{ .Values.cpu }} }}
)");
  const Doc result = check();
  EXPECT_THAT(requests_in(result), ElementsAre("shop/api 250"));
  EXPECT_THAT(inputs_in(result), ElementsAre(HasSubstr("the variables and secrets")));
}

TEST_F(Helmfile, OnlyATemplateNeedsTheProgram) {
  put("api.yaml", "resources: {limits: {cpu: 1}}\n");
  put("helmfile.d/a.yaml", R"(releases:
  - {name: api, namespace: shop, chart: far/api, values: ['../{{ .Release.Name }}.yaml']}
  - {name: web, chart: far/web, values: [../web.yaml.gotmpl]}
)");
  put("web.yaml.gotmpl", "replicas: {{ add 1 1 }}\n");
  put("helmfile.d/b.yaml.gotmpl", "releases:\n{{ range list 1 }}{{ end }}\n");
  const Doc result = check_with_no_programs();
  EXPECT_THAT(inputs_in(result), testing::IsSupersetOf({HasSubstr("api values-only"),
                                                        HasSubstr("web.yaml.gotmpl unread"),
                                                        HasSubstr("Install helmfile.")}));
  EXPECT_TRUE(std::ranges::any_of(result["findings"], [](const Doc& one) {
    return one["rule"].text() == "cpu-limit-set" && one["file"].text() == "api.yaml";
  }));
}

TEST_F(Helmfile, NothingThatItNamesIsRunOrFetched) {
  const StandIn server([](const SeenRequest&) { return StandInReply{.body = "{}"}; });
  const std::string script = folder.write_script("mark", "touch " + folder.path("marker"));
  const auto filled = [&](std::string text) {
    for (const auto& [name, value] : {std::pair("SCRIPT", script), {"URL", server.url()}}) {
      for (auto at = text.find(name); at != std::string::npos; at = text.find(name)) {
        text.replace(at, std::string_view(name).size(), value);
      }
    }
    return text;
  };
  put("secret.yaml", "password: ENC[AES256_GCM,data:x]\nsops: {version: 3}\n");
  put("api.yaml.gotmpl", filled(R"(a: {{ exec "SCRIPT" (list) | quote }}
b: |
{{ envExec (dict) "SCRIPT" (list) | indent 2 }}
c: {{ fetchSecretValue "ref+httpjson://URL/c#/c" }}
d: {{ tpl (print "{{ ex" "ec \"SCRIPT\" (list) }}") . }}
e: ref+exec://SCRIPT
f: {{ tpl `{{ tpl (print "{" "{ exec \"SCRIPT\" (list) }" "}") . }}` . }}
resources: {requests: {cpu: 1}}
)"));
  put("helmfile.yaml", filled(R"(environments:
  default: {values: [URL/values.yaml], secrets: [secret.yaml]}
---
helmBinary: SCRIPT
kustomizeBinary: SCRIPT
helmDefaults: {postRenderer: SCRIPT}
repositories: [{name: far, url: URL}]
hooks: [{events: [prepare], command: SCRIPT}]
helmfiles: ['URL/helmfile.yaml', 'git::URL/ops.git@helmfile.yaml']
releases:
  - name: api
    namespace: shop
    chart: ./chart
    values: [api.yaml.gotmpl, URL/api.yaml]
    secrets: [secret.yaml]
    hooks: [{events: [prepare], command: SCRIPT}]
    dependencies: [{chart: far/extra}]
  - {name: far, chart: far/chart, version: 1.0.0}
)"));
  put("based/helmfile.yaml", filled("bases: [URL/base.yaml]\n"));
  put("asks/helmfile.yaml.gotmpl",
      filled("releases:\n{{ if exec \"SCRIPT\" (list) }}\n  - {name: x, chart: y}\n{{ end }}\n"));
  const std::string listing = "cd repo; find . -type f | sort | xargs cksum";
  const std::string before = shell(listing).output;

  const Doc result = check();
  EXPECT_FALSE(exists("marker"));
  EXPECT_THAT(server.requests(), IsEmpty());
  EXPECT_EQ(shell(listing).output, before);
  EXPECT_THAT(requests_in(result), ElementsAre("shop/api 1000"));
  EXPECT_THAT(inputs_in(result),
              UnorderedElementsAre(HasSubstr("api values-only"), HasSubstr("far values-only"),
                                   HasSubstr("a remote helmfile"), HasSubstr("a remote base"),
                                   AllOf(HasSubstr("depends on exec"), HasSubstr("--render"))));
}

TEST_F(Helmfile, ReadsNoFileOutsideTheRepositoryAndQuotesNoValue) {
  folder.write("outside", "hunter2");
  std::filesystem::create_symlink(folder.path("outside"), folder.path("repo/link"));
  put("a/helmfile.yaml.gotmpl",
      R"(releases: [{chart: x/y, name: {{ readFile "../../outside" }} }])");
  put("b/helmfile.yaml.gotmpl", R"(releases: [{chart: x/y, name: {{ readFile "../link" }} }])");
  put("c/helmfile.yaml.gotmpl", R"(releases: {{ fail "hunter2" }})");
  const auto inputs = inputs_in(check("--exclude chart"));
  EXPECT_THAT(inputs, AllOf(testing::SizeIs(3), Each(HasSubstr(" unread: "))));
  EXPECT_THAT(inputs, Each(Not(HasSubstr("hunter2"))));
}

TEST_F(Helmfile, ASizeThatASecretSetsIsNotEditedBelowIt) {
  put("api.yaml", kLarge);
  put("secret.yaml", "resources: {requests: {memory: 'ENC[AES256_GCM,data:x]'}}\n");
  put("helmfile.yaml", release("    values: [api.yaml]\n    secrets: [secret.yaml]\n"));
  EXPECT_THAT(inputs_in(check()), ElementsAre(HasSubstr("resources.requests.memory")));
  snug("fix -f . --write" + usage());
  EXPECT_THAT(text_of("api.yaml"), HasSubstr("memory: 4Gi"));
}

TEST_F(Helmfile, ABrokenOneIsAnErrorWithItsLine) {
  put("helmfile.yaml", "releases:\n  - name: api\n   chart: [\n");
  const SnugResult broken = snug("check -f .");
  EXPECT_GE(broken.status, 2);
  EXPECT_THAT(broken.errors + broken.output, HasSubstr("helmfile.yaml:3"));

  put("helmfile.yaml", "helmfiles: [helmfile.yaml]\n");
  const SnugResult looped = snug("check -f .");
  EXPECT_THAT(looped.errors + looped.output, HasSubstr("nested in itself"));
}

}  // namespace snug::testbed::helmfile_test
