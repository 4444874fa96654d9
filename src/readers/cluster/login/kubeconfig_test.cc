#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.h"
#include "base/os/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cluster/login/connection.h"
#include "cluster/login/kubeconfig.h"
#include "support/error_of.h"
#include "support/programs.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::cluster_kubeconfig_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string config_text(const std::string& user, const std::string& cluster = "") {
  return fmt::format(R"(current-context: dev
contexts: [{{name: dev, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: "https://127.0.0.1:1/k8s/", {}}}}}]
users: [{{name: u, user: {{{}}}}}]
)",
                     cluster, user);
}

class KubeconfigTest : public testing::Test {
 protected:
  Endpoint endpoint(const std::string& user, const std::string& cluster = "") const {
    return api_endpoint(load_kubeconfig(folder.write("config", config_text(user, cluster)), ""));
  }

  // A plugin that notes each run in the file "runs", whose length is then its `$run`.
  Login plugin(const std::string& script, const std::string& settings = "") const {
    folder.write_script("bin/login", fmt::format("cd {}; echo >> runs; run=$(wc -l < runs)\n{}",
                                                 folder.path(), script));
    return endpoint(
               "exec: {command: bin/login, apiVersion: client.authentication.k8s.io/v1, "
               "interactiveMode: Never, " +
                   settings + "}",
               "certificate-authority-data: Y2FjYQ==")
        .login;
  }

  static std::string prints(const std::string& status) {
    return fmt::format(R"(cat <<END
{{"kind": "ExecCredential", "apiVersion": "client.authentication.k8s.io/v1", "status": {{{}}}}}
END)",
                       status);
  }

  TempFolder folder;
  ScopedVariable home{"HOME", folder.path()};
  ScopedVariable no_list{"KUBECONFIG", std::nullopt};
  ScopedVariable no_pod{"KUBERNETES_SERVICE_HOST", std::nullopt};
  ScopedVariable no_namespace{"POD_NAMESPACE", std::nullopt};
};

TEST_F(KubeconfigTest, MergesFilesAsKubectlDoes) {
  SKIP_WITHOUT("kubectl");
  folder.write("b/ca.crt", "authority");
  const std::string first = folder.write("a/config", R"(
contexts: [{name: dev, context: {cluster: c, user: u, namespace: shop}}]
users: [{name: u, user: {token: first}}])");
  const std::string second = folder.write(
      "b/config", config_text("token: second, as: admin", "certificate-authority: ca.crt"));
  const ScopedVariable list("KUBECONFIG", fmt::format("{}:{}::{}:{}", folder.path("none"), first,
                                                      folder.write("empty", ""), second));
  const Doc view = parse_json(
      output_of({"kubectl", "config", "view", "--minify", "--flatten", "-o", "json"}), "kubectl");
  const auto only = [&](const std::string& kind) {
    return view[kind + "s"].children().at(0)[kind];
  };
  const Kubeconfig config = load_kubeconfig("", "");
  const Endpoint made = api_endpoint(config);
  EXPECT_EQ(config.context, view["current-context"].text());
  EXPECT_EQ(config.ns, only("context")["namespace"].text());
  EXPECT_EQ(encode_base64(made.ca_pem), only("cluster")["certificate-authority-data"].text());
  EXPECT_EQ(made.login(nullptr).bearer_token, only("user")["token"].text());
  EXPECT_EQ(made.headers.size(), only("user")["as"].is_null() ? 0 : 1);
  EXPECT_EQ(load_kubeconfig(second, "").ns, "default");
}

TEST_F(KubeconfigTest, SaysWhatIsMissing) {
  const auto error = [](const std::string& file, const std::string& context) {
    return error_of([&] { load_kubeconfig(file, context); });
  };
  EXPECT_THAT(error("", ""), HasSubstr("there is no kubeconfig at " + folder.path(".kube/config")));
  const std::string file = folder.write(".kube/config", config_text(""));
  EXPECT_EQ(error("", "deb"),
            "there is no context 'deb' in " + file + ". Did you mean 'dev'? Choose from dev.");
  EXPECT_THAT(error(folder.path("none"), ""), HasSubstr("cannot read"));
  EXPECT_THAT(error(folder.write("pod", "kind: Pod"), ""), HasSubstr("is not a kubeconfig"));
  EXPECT_THAT(error(folder.write("idle", "contexts: [{name: a}]"), ""),
              HasSubstr("Pass --context"));
  EXPECT_THAT(error(folder.path("idle"), "a"), HasSubstr("idle:1: context 'a' names the cluster"));
  EXPECT_THAT(error(folder.write("twice", "users:\n- name: a\n- name: a"), ""),
              HasSubstr("twice:3: user 'a' is defined twice"));
}

TEST_F(KubeconfigTest, RefusesContradictionsWithoutQuotingSecrets) {
  const std::pair<const char*, const char*> cases[] = {
      {"token: SECRET, username: a, password: SECRET", "config:4: user 'u' has both a token"},
      {"client-certificate: a, client-certificate-data: SECRET", "has both client-certificate"},
      {"client-certificate-data: SECRET", "has a client certificate but no key"},
      {"client-certificate-data: YQ==, client-key-data: SECRET!", "is not base64"},
      {"client-certificate-data: YQ==, client-key: SECRET", "client-key whose file is missing"},
      {"token: \"SECRET", "config:"},
      {"as-groups: [a]", "but no user"},
      {"auth-provider: {name: gcp, config: {access-token: SECRET}}", "gke-gcloud-auth-plugin"},
      {"exec: {command: a, apiVersion: client.authentication.k8s.io/v1alpha1}", "v1alpha1"},
      {"exec: {command: a, apiVersion: client.authentication.k8s.io/v1}", "interactiveMode"}};
  for (const auto& each : cases) {
    EXPECT_THAT(error_of([&] { endpoint(each.first); }),
                AllOf(HasSubstr(each.second), Not(HasSubstr("SECRET"))));
  }
  EXPECT_THAT(error_of([&] {
                endpoint("", "insecure-skip-tls-verify: true, certificate-authority-data: YQ==");
              }),
              HasSubstr("Remove insecure-skip-tls-verify"));
  EXPECT_THAT(error_of([&] { endpoint("", "proxy-url: 'ftp://a:SECRET@127.0.0.1'"); }),
              AllOf(HasSubstr("proxy-url"), Not(HasSubstr("SECRET"))));
}

TEST_F(KubeconfigTest, CarriesTheConnectionsSettings) {
  const Endpoint made = endpoint(
      "username: a, password: b, as: c, as-uid: '7', as-groups: [g], as-user-extra: {a.io/s: [v]}",
      "tls-server-name: api.test, proxy-url: 'socks5://127.0.0.1:2'");
  EXPECT_EQ(made.url.text(), "https://127.0.0.1:1/k8s");
  EXPECT_EQ(made.tls_server_name, "api.test");
  EXPECT_EQ(made.proxy_url, "socks5://127.0.0.1:2");
  EXPECT_EQ(made.login(nullptr), (Credentials{.username = "a", .password = "b"}));
  EXPECT_THAT(made.headers, ElementsAre("Impersonate-Uid: 7", "Impersonate-Group: g",
                                        "Impersonate-Extra-a.io%2Fs: v", "Impersonate-User: c"));
  EXPECT_EQ(
      endpoint("auth-provider: {name: oidc, config: {id-token: id}}").login(nullptr).bearer_token,
      "id");
}

TEST_F(KubeconfigTest, SendsNoLoginOverPlainHttp) {
  Kubeconfig config = load_kubeconfig(folder.write("config", config_text("token: a")), "");
  config.cluster.fields.set("server", "http://127.0.0.1:1");
  EXPECT_FALSE(api_endpoint(config).login);
}

TEST_F(KubeconfigTest, APodUsesItsServiceAccountAndSeesItsTokenRotate) {
  const ScopedVariable host("KUBERNETES_SERVICE_HOST", "::1");
  const ScopedVariable port("KUBERNETES_SERVICE_PORT", "1");
  folder.write("account/token", "old\n");
  folder.write("account/ca.crt", "authority");
  folder.write("account/namespace", "tools");
  const Kubeconfig config = load_kubeconfig("", "", folder.path("account"));
  const Endpoint made = api_endpoint(config);
  EXPECT_EQ(config.ns, "tools");
  EXPECT_EQ(made.url.text(), "https://[::1]:1");
  EXPECT_EQ(made.ca_pem, "authority");
  EXPECT_EQ(made.login(nullptr).bearer_token, "old");
  folder.write("account/token", "new");
  EXPECT_EQ(made.login(nullptr).bearer_token, "new");

  folder.write(".kube/config", config_text(""));
  EXPECT_EQ(load_kubeconfig("", "", folder.path("account")).context, "dev");
}

TEST_F(KubeconfigTest, APluginRunsOnceUntilItsTokenIsRefused) {
  const Login login = plugin(prints(R"("token": "t$run")"));
  parallel_for(8, 8, [&](std::size_t) { EXPECT_EQ(login(nullptr).bearer_token, "t1"); });
  const Credentials refused{"t1"};
  parallel_for(8, 8, [&](std::size_t) { EXPECT_EQ(login(&refused).bearer_token, "t2"); });
}

TEST_F(KubeconfigTest, APluginThatKubercForbidsNeverRuns) {
  const auto log_in = [&](const std::string& preferences) {
    folder.write(".kube/kuberc",
                 "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n" + preferences);
    plugin(prints(R"("token": "a")"))(nullptr);
  };
  const std::string listing = "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: ";
  const std::pair<std::string, const char*> refusals[] = {
      {"credentialPluginPolicy: DenyAll", "may not run: credentialPluginPolicy is DenyAll in"},
      {listing + "[{command: login}]", "not in the credentialPluginAllowlist"},
      {listing + "[]", "kuberc:3: the policy Allowlist has no"},
      {listing + "[{}]", "kuberc:4: this entry names no program"},
      {"credentialPluginPolicy: denyall", "Write AllowAll, DenyAll or Allowlist"},
      {"credentialPluginAllowlist: [{command: login}]", "needs the policy Allowlist"},
      {"credentialPluginPolicy: [", "kuberc:"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT(error_of([&] { log_in(refusal.first); }), HasSubstr(refusal.second));
  }
  EXPECT_THAT(error_of([&] { read_file(folder.path("runs")); }), HasSubstr("No such file"));

  log_in("credentialPluginPolicy: AllowAll");
  log_in(listing + "[{command: other}, {command: " + folder.path("bin/login") + "}]");
  const ScopedVariable path("PATH", folder.path("bin") + ":" + environment("PATH"));
  log_in(listing + "[{name: login}]");
  const ScopedVariable off("KUBERC", "off");
  log_in("credentialPluginPolicy: DenyAll");
  EXPECT_EQ(read_file(folder.path("runs")), "\n\n\n\n");
}

TEST_F(KubeconfigTest, APluginRunsAgainWhenItsTokenHasExpired) {
  const Login login =
      plugin(prints(R"("token": "t$run", "expirationTimestamp": "2001-01-01T00:00:00Z")"));
  EXPECT_EQ(login(nullptr).bearer_token, "t1");
  EXPECT_EQ(login(nullptr).bearer_token, "t2");
}

TEST_F(KubeconfigTest, APluginGetsItsArgumentsVariablesAndCluster) {
  const Login login =
      plugin("echo \"$KUBERNETES_EXEC_INFO\" > info\n" + prints(R"("token": "$1/$A")"),
             "args: ['$x; y'], env: [{name: A, value: b}], provideClusterInfo: true");
  EXPECT_EQ(login(nullptr).bearer_token, "$x; y/b");
  const Doc spec = parse_json(read_file(folder.path("info")), "info")["spec"];
  EXPECT_EQ(spec["interactive"].text(), "false");
  EXPECT_EQ(spec.at_path("cluster.certificate-authority-data").text(), "Y2FjYQ==");
}

TEST_F(KubeconfigTest, AFailedPluginIsNamedAndNotRunAgain) {
  const Login login = plugin("echo SECRET; exit $run");
  for (int call = 0; call < 2; ++call) {
    EXPECT_EQ(error_of([&] { login(nullptr); }),
              "the login program 'bin/login' failed with exit code 1. Log in again, until `kubectl "
              "get pods` works.");
  }
  EXPECT_THAT(error_of([&] { plugin("echo '{SECRET'")(nullptr); }),
              AllOf(HasSubstr("printed no ExecCredential"), Not(HasSubstr("SECRET"))));
  EXPECT_THAT(error_of([&] { plugin(prints(""))(nullptr); }), HasSubstr("neither a token"));
}

TEST_F(KubeconfigTest, AMissingPluginShowsItsHintUnlessATokenMakesItNeedless) {
  const std::string exec =
      "exec: {command: ./absent, apiVersion: client.authentication.k8s.io/v1beta1, "
      "installHint: Install the cloud's tool.}";
  EXPECT_EQ(error_of([&] { endpoint(exec).login(nullptr); }),
            "the login program './absent' was not found. Install the cloud's tool.");
  EXPECT_EQ(endpoint("token: a, " + exec).login(nullptr).bearer_token, "a");
}

}  // namespace snug::cluster_kubeconfig_test
