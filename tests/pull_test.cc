// --pull, with the real Helm and a chart repository on loopback.

#include <gmock/gmock.h>

#include <filesystem>

#include "base/json.h"
#include "base/text.h"
#include "shop_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::pull_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Pull : public ShopTest {
 protected:
  // Version 1.N.0 of the chart `api` asks for N + 1 CPUs.
  void SetUp() override {
    SKIP_WITHOUT("helm");
    for (const int minor : {0, 1}) {
      home.write("api/Chart.yaml",
                 fmt::format("{{apiVersion: v2, name: api, version: 1.{}.0}}", minor));
      home.write(
          "api/values.yaml",
          fmt::format("resources: {{requests: {{cpu: {}}}, limits: {{cpu: 4}}}}\n", minor + 1));
      home.write("api/templates/api.yaml", api("{{ toJson .Values.resources }}"));
      run("helm package ~/api --destination ~/served");
    }
    run("helm repo index ~/served");
  }

  SnugResult run(const std::string& command) const {
    return shell("export HOME=" + home.path() +
                 "; unset XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME; " + command);
  }
  SnugResult check(const std::string& flags = "--pull") const {
    return run(R"("$snug" check -f . -o json )" + flags);
  }
  // The CPU request of each container that was seen.
  static std::vector<std::string> requests_in(const SnugResult& result) {
    std::vector<std::string> all;
    for (const Doc document = result.json(); const Doc& container : document["containers"]) {
      all.push_back(container.at_path("current.cpu_request_millicores").text());
    }
    return all;
  }

  StandInReply serve(const SeenRequest& request) const {
    const bool is_private = request.path.starts_with("/private/");
    if (is_private && request.header("authorization") != "Basic " + encode_base64("me:sesame")) {
      return {.status = 401};
    }
    const std::string path = home.path("served") + request.path.substr(is_private ? 8 : 0);
    if (!std::filesystem::is_regular_file(path)) return {.status = 404};
    return {.body = read_file(path), .content_type = "application/octet-stream"};
  }
  std::vector<std::string> asked() const {
    std::vector<std::string> paths;
    for (const SeenRequest& request : server.requests()) paths.push_back(request.path);
    return paths;
  }

  void write_application(const std::string& ns, const std::string& url, const std::string& version,
                         const std::string& chart = "api") const {
    folder.write(ns + ".yaml", fmt::format(R"(apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: {0}}}
spec:
  destination: {{namespace: {0}}}
  source: {{repoURL: '{1}', chart: '{2}', targetRevision: '{3}'}}
)",
                                           ns, url, chart, version));
  }
  void write_helm_release() const {
    folder.write("release.yaml", fmt::format(R"(apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {{name: charts, namespace: flux}}
spec: {{url: '{}'}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: api, namespace: flux}}
spec:
  chart: {{spec: {{chart: api, version: 1.0.0, sourceRef: {{kind: HelmRepository, name: charts}}}}}}
)",
                                             server.url()));
  }
  void write_umbrella(const std::string& repository) const {
    folder.write("shop/Chart.yaml",
                 "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: api, "
                 "version: 1.0.0, repository: '" +
                     repository + "'}]}\n");
    folder.write("shop/values.yaml", "api:\n  replicas: 1\n");
  }

  TempFolder home;
  StandIn server{[this](const SeenRequest& request) { return serve(request); }};
};

TEST_F(Pull, AChartIsFetchedOnceForAllWhoPinItAndThenComesFromTheCache) {
  write_application("argo", server.url(), "1.0.0");
  write_helm_release();
  write_umbrella(server.url());
  const std::string files = run("find . -type f | sort").output;

  EXPECT_THAT(requests_in(check()), ElementsAre("1000", "1000", "1000"));
  EXPECT_THAT(asked(), ElementsAre("/index.yaml", "/api-1.0.0.tgz"));
  EXPECT_EQ(run("find . -type f | sort").output, files);
  EXPECT_THAT(run("ls -A ~/.cache/snug/charts/*").output, "api@1.0.0\n");

  EXPECT_THAT(requests_in(check()), ElementsAre("1000", "1000", "1000"));
  EXPECT_EQ(asked().size(), 2);
}

TEST_F(Pull, ARangeIsResolvedInEachRun) {
  write_application("shop", server.url(), ">=1.0.0 <2");
  EXPECT_THAT(requests_in(check()), ElementsAre("2000"));
  run("rm ~/served/api-1.1.0.tgz; helm repo index ~/served");
  EXPECT_THAT(requests_in(check()), ElementsAre("1000"));
}

TEST_F(Pull, TheEditGoesToTheReleaseAndNeverToTheCache) {
  write_application("shop", server.url(), "1.0.0");
  const SnugResult result = run("fix -f . --pull --write");
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_THAT(file("shop.yaml"), HasSubstr("cpu: null"));
  EXPECT_THAT(run("cat ~/.cache/snug/charts/*/*/values.yaml").output,
              HasSubstr("limits: {cpu: 4}"));
}

TEST_F(Pull, RunsAtOnceShareOneWholeCopy) {
  write_application("shop", server.url(), "1.0.0");
  run(R"(export XDG_CACHE_HOME=~/other; for i in 1 2 3; do "$snug" check -f . --pull -o json > ~/$i.json & done; wait)");
  for (const std::string name : {"1", "2", "3"}) {
    EXPECT_THAT(requests_in(run("cat ~/" + name + ".json")), ElementsAre("1000"));
  }
  EXPECT_EQ(run("ls -A ~/other/snug/charts | wc -l | tr -d ' '").output, "1\n");
}

TEST_F(Pull, AChartThatIsNotThereIsAskedForOnceAndNamed) {
  write_application("one", server.url(), "9.0.0");
  write_application("two", server.url(), "9.0.0");
  const SnugResult result = check();
  EXPECT_LT(result.status, 2);
  EXPECT_THAT(result.output, HasSubstr("annot pull the chart api from " + server.url()));
  EXPECT_THAT(asked(), ElementsAre("/index.yaml"));
  EXPECT_EQ(run("ls -A ~/.cache/snug/charts").output, "");
}

TEST_F(Pull, TheLoginOfTheUsersOwnRepositoryApplies) {
  write_application("shop", server.url() + "/private", "1.1.0");
  write_umbrella("@ours");
  EXPECT_THAT(check().output, HasSubstr("Helm has no repository named ours"));
  EXPECT_THAT(requests_in(check()), IsEmpty());
  run("helm repo add ours --username me --password sesame " + server.url() + "/private/");
  EXPECT_THAT(requests_in(check()), testing::UnorderedElementsAre("1000", "2000"));
}

TEST_F(Pull, NoCredentialReachesAMessageOrAFoldersName) {
  const std::string host = server.url().substr(7);
  write_application("one", "http://me:hunter2@" + host + "/private", "1.0.0");
  write_application("two", "http://" + host + "/private?token=hunter2", "1.0.0");
  write_application("three", "http://me:sesame@" + host + "/private", "1.0.0");
  const SnugResult result = check();
  EXPECT_THAT(requests_in(result), ElementsAre("1000"));
  EXPECT_THAT(result.output, HasSubstr("401"));
  EXPECT_THAT(result.output + result.errors, Not(HasSubstr("hunter2")));
  EXPECT_THAT(run("find ~/.cache/snug").output, Not(HasSubstr("sesame")));
}

TEST_F(Pull, AnAddressCannotBecomeAFlagOrAPath) {
  write_application("a", server.url(), "1.0.0", "--help");
  write_application("b", server.url(), "1.0.0", "../../api");
  write_application("c", server.url(), "../1.0.0");
  write_application("d", "file://" + home.path("served"), "1.0.0");
  write_application("e", "plug://" + server.url().substr(7), "1.0.0");
  const SnugResult result = check();
  EXPECT_THAT(requests_in(result), IsEmpty());
  EXPECT_THAT(result.output, HasSubstr("that is not a chart's name"));
  EXPECT_THAT(result.output, HasSubstr("neither a version nor a range"));
  EXPECT_THAT(result.output, HasSubstr("not an https, http or oci address"));
  EXPECT_THAT(asked(), IsEmpty());
}

TEST_F(Pull, AnIndexCannotStartAPlugin) {
  home.write("plugins/plug/plugin.yaml",
             "{name: plug, version: 1.0.0, downloaders: [{command: get, protocols: [plug]}]}");
  home.write_script("plugins/plug/get", "touch ~/started");
  run("helm repo index ~/served --url plug://" + server.url().substr(7));
  write_application("shop", server.url(), "1.0.0");
  run(R"(HELM_PLUGINS=~/plugins "$snug" check -f . --pull)");
  EXPECT_FALSE(std::filesystem::exists(home.path("started")));
  // Helm by itself does start it.
  run("HELM_PLUGINS=~/plugins helm pull api -d ~ --repo " + server.url());
  EXPECT_TRUE(std::filesystem::exists(home.path("started")));
}

TEST_F(Pull, AChartComesFromARegistryOverTls) {
  std::map<std::string, std::string> blobs;
  const auto add = [&](const std::string& type, const std::string& content) {
    const std::string path = home.write("blob", content);
    const std::string digest = "sha256:" + run("sha256sum " + path).output.substr(0, 64);
    blobs[digest] = content;
    return Doc::map({{"mediaType", type}, {"digest", digest}, {"size", content.size()}});
  };
  const std::string type = "application/vnd.oci.image.manifest.v1+json";
  const Doc config = add("application/vnd.cncf.helm.config.v1+json",
                         R"({"apiVersion":"v2","name":"api","version":"1.1.0"})");
  const Doc layer = add("application/vnd.cncf.helm.chart.content.v1.tar+gzip",
                        read_file(home.path("served/api-1.1.0.tgz")));
  const std::string manifest =
      add(type, compact(Doc::map({{"schemaVersion", 2},
                                  {"config", config},
                                  {"layers", Doc::list({layer})}})))["digest"]
          .text();
  const Certificate certificate = make_certificate();
  const StandIn registry(
      [&](const SeenRequest& request) -> StandInReply {
        if (request.path == "/v2/team/api/tags/list") return {.body = R"({"tags":["1.1.0"]})"};
        const std::string last(split(request.path, '/').back());
        const auto blob = blobs.find(last == "1.1.0" ? manifest : last);
        if (blob == blobs.end()) return {.status = 404};
        return {.body = blob->second,
                .content_type = blob->first == manifest ? type : "application/octet-stream",
                .headers = {{"Docker-Content-Digest", blob->first}}};
      },
      StandInTls{certificate});
  // Argo CD writes a registry's address without its scheme.
  write_application("exact", fmt::format("127.0.0.1:{}/team", registry.port()), "1.1.0");
  write_application("range", fmt::format("127.0.0.1:{}", registry.port()), "1.*", "team/api");
  const SnugResult result = run("SSL_CERT_FILE=" + home.write("ca.pem", certificate.pem) +
                                R"( "$snug" check -f . -o json --pull)");
  EXPECT_THAT(requests_in(result), ElementsAre("2000", "2000")) << compact(result.json()["inputs"]);
}

TEST_F(Pull, WithoutTheFlagNoProgramAsksTheServerForAnything) {
  SKIP_WITHOUT("kustomize");
  write_application("argo", server.url(), "1.0.0");
  write_helm_release();
  write_umbrella(server.url());
  const std::string url = server.url();
  const std::string schema = R"({"properties": {"resources": {"$ref": ")" + url + R"(/s.json"}}})";
  for (const std::string chart : {"schema", "nested/charts/api", "packed"}) {
    write_chart(chart);
    folder.write(chart + "/values.schema.json", schema);
  }
  write_chart("escaped");
  folder.write("escaped/values.schema.json", R"({"\u0024ref": ")" + url + R"(/s.json"})");
  write_chart("meta");
  folder.write("meta/values.schema.json", R"({"$schema": ")" + url + R"(/meta.json"})");
  for (const std::string parent : {"nested", "holder"}) {
    folder.write(parent + "/Chart.yaml", "{apiVersion: v2, name: " + parent + ", version: 1.0.0}");
  }
  run("helm package packed --destination holder/charts; rm -r packed");

  int count = 0;
  for (
      const std::string field :
      {"resources: [api.yaml, '{}/a.yaml']", "bases: ['{}/team/repo.git//base']",
       "components: ['{}/team/repo.git//part?ref=v1']", "patches: [{{path: '{}/p.yaml'}}]",
       "patchesStrategicMerge: ['{}/p.yaml']", "transformers: ['{}/t.yaml']",
       "patchesJson6902: [{{target: {{kind: Deployment, name: api}}, path: '{}/p.json'}}]",
       "generators: ['{}/g.yaml']", "configurations: ['{}/c.yaml']", "crds: ['{}/c.json']",
       "openapi: {{path: '{}/o.json'}}", "replacements: [{{path: '{}/r.yaml'}}]",
       "configMapGenerator: [{{name: a, files: ['key={}/f']}}]",
       "secretGenerator: [{{name: a, envs: ['{}/e']}}]",
       "helmCharts: [{{name: api, version: 1.0.0, repo: '{}'}}]",
       R"(transformers: ['{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: a}}, path: "{}/p.yaml"}}'])"}) {
    const std::string base = fmt::format("k{}/", count++);
    folder.write(base + "base/api.yaml", api());
    folder.write(base + "base/kustomization.yaml", fmt::format(fmt::runtime(field), url) + "\n");
    folder.write(base + "prod/kustomization.yaml", "resources: [../base]\n");
  }
  folder.write("indirect/kustomization.yaml", "transformers: [patcher.yaml]\n");
  folder.write("indirect/patcher.yaml",
               "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: '" + url +
                   "/indirect.yaml'}\n");

  const SnugResult result = check("");
  EXPECT_LT(result.status, 2) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("--pull"));
  run("fix -f . --write");
  EXPECT_THAT(asked(), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(home.path(".cache/snug")));
}

}  // namespace snug::testbed::pull_test
