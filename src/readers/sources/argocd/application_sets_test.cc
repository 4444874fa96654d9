#include "sources/argocd/application_sets.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/json.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "support/error_of.h"
#include "support/programs.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::application_sets_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ApplicationSets : public testing::Test {
 protected:
  ExpandedSet expand(const std::string& spec) {
    const Doc set = Doc::map({{"apiVersion", "argoproj.io/v1alpha1"},
                              {"metadata", Doc::map({{"namespace", "argocd"}})},
                              {"spec", parse_yaml(spec, "set.yaml")}});
    const auto root_of = [&](const std::string& url) { return url == "ours" ? root : ""; };
    return last = expand_application_set(set, root_of, options);
  }

  // The name that each Application gets.
  std::vector<std::string> names(const std::string& generators, const std::string& name,
                                 bool is_go = false) {
    expand(fmt::format("goTemplate: {}\ngenerators: [{}]\ntemplate: {{metadata: {{name: {}}}}}",
                       is_go, generators, compact(name)));
    std::vector<std::string> all;
    for (const GeneratedApplication& one : last.applications) {
      all.push_back(one.object["metadata"]["name"].text() + (one.is_open ? " (open)" : ""));
    }
    return all;
  }

  TempFolder folder;
  std::string root = real_path(folder.path()) + "/repo";
  ScopedVariable path{"PATH", source_path(".tools/bin") + ":" + environment("PATH")};
  ManifestOptions options;
  ExpandedSet last;
};

TEST_F(ApplicationSets, AListFillsInValuesAndKeysAndKeepsTheTemplatesLines) {
  expand(R"(generators:
  - list:
      elements: [{env: prod, values: {size: 4Gi}}]
      elementsYaml: "[{env: dev}]"
template:
  metadata: {name: 'api-{{ env }}', namespace: other}
  spec:
    '{{env}}': '{{values.size}}'
)");
  ASSERT_EQ(last.applications.size(), 2);
  const Doc& prod = last.applications[0].object;
  EXPECT_EQ(compact(prod["metadata"]), R"({"name":"api-prod","namespace":"argocd"})");
  EXPECT_EQ(prod["spec"]["prod"].text(), "4Gi");
  EXPECT_EQ(prod["spec"]["prod"].line(), 8);
  EXPECT_EQ(last.applications[1].object["spec"]["dev"].text(), "{{values.size}}");
  EXPECT_EQ(last.unread, "");
}

TEST_F(ApplicationSets, DirectoriesMatchNameByNameAndAnExclusionWins) {
  for (const std::string name : {"My_Api/deep", "web", "old", ".hidden"}) {
    folder.write("repo/apps/" + name + "/x", "");
  }
  folder.write("repo/apps/file", "");
  const std::string git =
      "{git: {repoURL: ours, directories: [{path: apps/old, exclude: true}, {path: 'apps/*'}]}}";
  EXPECT_THAT(names(git, "{{path}} {{path[0]}} {{path.basenameNormalized}}"),
              ElementsAre("apps/My_Api apps my-api", "apps/web apps web"));
  EXPECT_THAT(names(git, "{{.path.path}} {{- index .path.segments 0 -}} !", true),
              ElementsAre("apps/My_Apiapps!", "apps/webapps!"));
}

TEST_F(ApplicationSets, FilesMatchAsGitListsThemAndAreReadAsEdited) {
  folder.write("repo/envs/eu/prod/config.json", R"({"app": {"ports": [80], "bytes": 2000000}})");
  folder.write("repo/envs/dev/config.json", "[]");
  const std::string dev = root + "/envs/dev/config.json";
  options.edited = std::make_shared<EditedTexts>(
      EditedTexts{{dev, "[{app: {ports: [1], bytes: 1.50}}, {app: {ports: [2], bytes: 0}}]"}});
  EXPECT_THAT(
      names("{git: {repoURL: ours, pathParamPrefix: at, files: [{path: 'envs/*/config.json'}],"
            " values: {env: '{{at.path.basename}}'}}}",
            "{{values.env}} {{app.ports.0}} {{app.bytes}} {{at.path.filename}}"),
      ElementsAre("dev 1 1.5 config.json", "dev 2 0 config.json", "prod 80 2e+06 config.json"));
  EXPECT_THAT(last.files, ElementsAre(dev, root + "/envs/eu/prod/config.json"));
}

TEST_F(ApplicationSets, NothingOutsideTheRepositoryIsRead) {
  const std::string outside = folder.write("outside/a.json", R"({"word": "secret"})");
  folder.write("repo/.git/a.json", R"({"word": "secret"})");
  std::filesystem::create_symlink(outside, root + "/link.json");
  std::filesystem::create_symlink(folder.path("outside"), root + "/linked");
  for (const std::string& pattern : Arguments{"../outside/a.json", "../*", outside, "*.json",
                                              "linked/*", "linked/a.json", ".git/a.json"}) {
    for (const std::string kind : {"files", "directories"}) {
      EXPECT_THAT(
          names(fmt::format("{{git: {{repoURL: ours, {}: [{{path: '{}'}}]}}}}", kind, pattern),
                "{{word}}"),
          IsEmpty())
          << kind << " " << pattern;
    }
  }
}

TEST_F(ApplicationSets, InAMatrixTheFirstGeneratorSteersTheSecondAndASelectorFilters) {
  for (const std::string name : {"prod/api", "prod/web", "dev/api"}) {
    folder.write("repo/" + name + "/x", "");
  }
  EXPECT_THAT(names(R"({matrix: {generators: [
      {list: {elements: [{env: prod}, {env: dev}]}},
      {git: {repoURL: ours, directories: [{path: '{{.env}}/*'}],
             values: {id: '{{.env}}-{{.path.basename}}'}}}]},
    selector: {matchExpressions: [{key: path.basename, operator: NotIn, values: [web]}]}})",
                    "{{.values.id}}", true),
              ElementsAre("prod-api", "dev-api"));
}

TEST_F(ApplicationSets, AMergeOverridesOnlyTheRowsOfItsFirstGenerator) {
  EXPECT_THAT(names(R"({merge: {mergeKeys: [env], generators: [
      {list: {elements: [{env: prod, size: {cpu: 1, memory: 1Gi}}, {env: dev, size: {cpu: 1, memory: 1Gi}}]}},
      {list: {elements: [{env: prod, size: {cpu: 4}}, {env: other}]}}]}})",
                    "{{.env}} {{.size.cpu}} {{.size.memory}}", true),
              ElementsAre("prod 4 1Gi", "dev 1 1Gi"));
}

TEST_F(ApplicationSets, AGeneratorsTemplateAndThePatchGoOverTheTemplate) {
  expand(R"(generators:
  - list:
      elements: [{env: prod}]
      template: {metadata: {}, spec: {project: '', source: {path: own}}}
template:
  spec: {project: shop, syncPolicy: {}, source: {path: common, helm: {valueFiles: [a, b]}}}
templatePatch: |
  spec:
    syncPolicy: null
    source: {helm: {valueFiles: [{{env}}.yaml]}}
)");
  EXPECT_EQ(compact(last.applications.at(0).object["spec"]),
            R"({"project":"shop","source":{"path":"own","helm":{"valueFiles":["prod.yaml"]}}})");
}

TEST_F(ApplicationSets, ClustersGiveOneApplicationThatStandsForMany) {
  folder.write("repo/apps/api/x", "");
  const std::string matrix = R"({matrix: {generators: [
      {git: {repoURL: ours, directories: [{path: 'apps/*'}]}},
      {clusters: {selector: {matchLabels: {env: prod}}}}]},
    selector: {matchLabels: {metadata.labels.tier: gold}}})";
  EXPECT_THAT(names(matrix, "{{path.basename}} {{metadata.labels.env}} {{name}}"),
              ElementsAre("api prod ${name} (open)"));
  EXPECT_EQ(last.unread, "its clusters generator, which needs Argo CD's list of clusters");
  // No default stands in for what a cluster may have.
  EXPECT_THAT(
      names(matrix, R"({{.metadata.labels.env}} {{.metadata.labels.size | default "s"}})", true),
      ElementsAre("prod ${.metadata.labels.sizedefaults} (open)"));
}

TEST_F(ApplicationSets, AMergeOverClustersGivesEachThatItNamesAndTheRest) {
  EXPECT_THAT(names(R"({merge: {mergeKeys: [name], generators: [
      {clusters: {values: {folder: base}}},
      {list: {elements: [{name: eu, values.folder: large}]}}]}})",
                    "{{name}} {{values.folder}}"),
              ElementsAre("${name} base (open)", "eu large (open)"));
}

TEST_F(ApplicationSets, AGeneratorThatNeedsAServerIsNamedAndTheOthersStillRun) {
  EXPECT_THAT(names("{pullRequest: {github: {}}}, {list: {elements: [{number: '7'}]}},"
                    "{git: {repoURL: theirs, directories: [{path: '*'}]}}",
                    "api-{{.number}}", true),
              ElementsAre("api-${number} (open)", "api-7"));
  EXPECT_EQ(last.unread,
            "its git generator, which reads another repository; its pullRequest generator, which "
            "needs a server");
}

TEST_F(ApplicationSets, HelmEvaluatesSprigFunctionsInOneRun) {
  SKIP_WITHOUT("helm");
  folder.write_script("bin/helm", fmt::format("echo run >> {}; exec {} \"$@\"", folder.path("runs"),
                                              program_path("helm")));
  const ScopedVariable counted("PATH", folder.path("bin") + ":" + environment("PATH"));
  expand(R"(goTemplate: true
generators: [{list: {elements: [{app: My_Api, files: [a, b]}, {app: web, ns: edge}]}}]
template:
  metadata: {name: '{{ .app | normalize }}.{{ default "shop" .ns | upper }}'}
templatePatch: |
  {{- if .files }}
  spec:
    sources:
    {{- range .files }}
      - {{ . }}.yaml
    {{- end }}
  {{- end }}
)");
  ASSERT_EQ(last.applications.size(), 2);
  EXPECT_EQ(last.applications[0].object["metadata"]["name"].text(), "my-api.SHOP");
  EXPECT_THAT(last.applications[0].object["spec"]["sources"].texts(),
              ElementsAre("a.yaml", "b.yaml"));
  EXPECT_EQ(last.applications[1].object["metadata"]["name"].text(), "web.EDGE");
  EXPECT_EQ(last.unread, "");
  EXPECT_EQ(read_text(folder.path("runs")), "run\n");
}

TEST_F(ApplicationSets, AFileCanHoldTheElementsOfAList) {
  SKIP_WITHOUT("helm");
  folder.write("repo/apps.yaml", "apps: [{app: api}, {app: web}]");
  EXPECT_THAT(names(R"({matrix: {generators: [
      {git: {repoURL: ours, files: [{path: apps.yaml}]}},
      {list: {elements: [], elementsYaml: '{{ .apps | toJson }}'}}]}})",
                    "{{ title .app }}", true),
              ElementsAre("Api", "Web"));
  EXPECT_EQ(last.unread, "");
}

TEST_F(ApplicationSets, WhatCannotBeEvaluatedIsNamedAndNeverGuessed) {
  SKIP_WITHOUT("helm");
  const std::string list = "{list: {elements: [{app: api}]}}";
  for (const auto& [name, unread] : std::map<std::string, std::string>{
           {"{{ .app | slugify }}", "the template function slugify"},
           {"{{ randAlpha 4 }}", "the template function randAlpha"},
           {"{{ fail .app }}", "its template functions (Helm fails on them)"},
           {"{{ .app", "its template functions (Helm fails on them)"},
           {"{{ .typo }}", ".typo, which no generator gives"}}) {
    EXPECT_THAT(names(list, name, true), ElementsAre(testing::MatchesRegex("[${].* .open.")));
    EXPECT_EQ(last.unread, unread);
  }
  expand(R"(goTemplate: true
generators: [{clusters: {}}]
templatePatch: '{{ if eq .name "eu" }}{spec: {source: {path: large}}}{{ end }}')");
  EXPECT_TRUE(last.applications.at(0).lacks_patch);
}

TEST_F(ApplicationSets, AHugeMatrixIsNotExpanded) {
  Doc elements = Doc::list();
  for (int i = 0; i < 100; ++i) elements.push(Doc::map({{"a", std::to_string(i)}}));
  const std::string list = "{list: {elements: " + compact(elements) + "}}";
  const auto square = [](const std::string& one) {
    return "{matrix: {generators: [" + one + "," + one + "]}}";
  };
  EXPECT_THAT(names(square(square(list)), "api"), ElementsAre("api (open)"));
  EXPECT_EQ(last.unread, "its generators, which give over 5000 Applications");
}

TEST_F(ApplicationSets, WhatArgoCdRefusesIsAnError) {
  EXPECT_THAT(error_of([&] { names("{matrix: {generators: [{list: {}}]}}", "a"); }),
              HasSubstr("its matrix generator does not have exactly two generators"));
  folder.write("repo/a.yaml", "a: 1\nb: [\n");
  EXPECT_THAT(error_of([&] { names("{git: {repoURL: ours, files: [{path: a.yaml}]}}", "a"); }),
              HasSubstr("a.yaml:"));
}

TEST(Gaps, MayStandForValuesButNotForKeys) {
  EXPECT_EQ(with_gaps("a: {{name}}\nb: x-{{ .y }}\n"), "a: ${name}\nb: x-${.y}\n");
  EXPECT_FALSE(with_gaps("a:\n  {{ .b }}"));
  EXPECT_FALSE(with_gaps("a: {{ .b | toYaml }}"));
  EXPECT_FALSE(with_gaps("a: {{ if .b }}1{{ end }}"));
}

TEST_F(ApplicationSets, AGapInAPathIsTriedWithEachFolderAndFileThatFits) {
  for (const std::string name : {"envs/eu/values-big.yaml", "envs/us/x", "other/x"}) {
    folder.write("repo/" + name, "");
  }
  const auto choices = [&](const std::string& source) {
    std::vector<std::string> all;
    const Doc application = parse_yaml("{name: 'api-${name}', spec: {source: " + source + "}}", "");
    for (const Doc& one : choices_for_gaps(application, [&](const std::string&) { return root; })) {
      all.push_back(one["name"].text() + " " +
                    join(one.at_path("spec.source.helm.valueFiles").texts(), ","));
    }
    return all;
  };
  EXPECT_THAT(choices("{path: 'envs/${name}', helm: {ignoreMissingValueFiles: true, valueFiles: "
                      "['values-${size}.yaml']}}"),
              ElementsAre("api-eu values-big.yaml", "api-eu ", "api-us "));
  EXPECT_THAT(choices("{path: '${name}'}"), ElementsAre("api-${name} "));
}

}  // namespace snug::application_sets_test
