// Faults in front of the real API server, logins that expire, and redirects.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <mutex>

#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "fault_fixture.h"

namespace snug::testbed::cluster_faults_test {

using testing::HasSubstr;

bool lists_pods(const SeenRequest& request) { return request.path.ends_with("/pods"); }

class ClusterFaultsTest : public LiveTest {
 protected:
  void SetUp() override {
    LiveTest::SetUp();
    if (IsSkipped()) return;
    // Only its pod tells of a bare pod, so a page that is lost or read twice shows in the rows.
    History history;
    for (const char* name : {"first", "second"}) {
      create("v1", "Pod", name, kOneContainer);
      history = history + steady_usage(name, 200, 300, {kEnd - 6 * kHour, kEnd});
    }
    cluster->run_pods(space, 2);
    prometheus.emplace(history);
    clean = recommend({"--prometheus", prometheus->url(), "--history", "6h"}).json();
    ASSERT_THAT(row_names(clean), testing::ElementsAre("first/app", "second/app"));
  }

  // `user` is a flow-style YAML map.
  Arguments arguments(const std::string& server, const std::string& user) const {
    const std::string kubeconfig = folder.write(
        "kubeconfig-" + server.substr(server.rfind(':') + 1),
        fmt::format(
            "current-context: c\ncontexts: [{{name: c, context: {{cluster: c, user: c}}}}]\n"
            "clusters: [{{name: c, cluster: {{server: '{}', certificate-authority-data: "
            "{}}}}}]\nusers: [{{name: c, user: {}}}]\n",
            server, encode_base64(cluster->certificate().pem), user));
    return {"recommend",
            "-o",
            "json",
            "--end",
            std::to_string(kEnd),
            "--history",
            "6h",
            "-n",
            space,
            "--kubeconfig",
            kubeconfig,
            "--prometheus",
            prometheus->url()};
  }

  FaultCase aimed(const std::string& missing, std::function<bool(const SeenRequest&)> aim) const {
    return {.where = "the list of " + missing,
            .plan = {.origin = paging_server.url(), .aim = std::move(aim)},
            .arguments = [this](const std::string& url) { return arguments(url, admin); },
            .clean = &clean,
            .missing = missing,
            .keeps_numbers = true};
  }

  // The real server's reply, with one pod a page. It is kept, since handshakes cost the most here.
  StandInReply in_short_pages(SeenRequest request) {
    const std::string_view limit = "limit=500";
    if (const auto at = request.target.find(limit);
        lists_pods(request) && at != std::string::npos) {
      request.target.replace(at, limit.size(), "limit=1");
    }
    request.headers["authorization"] = "Bearer " + admin_token;
    const std::lock_guard lock(mutex);
    const auto [kept, is_new] = replies.try_emplace(request.target);
    if (is_new) kept->second = to_cluster(request);
    return kept->second;
  }

  StandInReply to_cluster(const SeenRequest& request) const {
    return forward(request, cluster->url(), cluster->certificate().pem);
  }

  // The token "old" works until pods are listed. `renewed` is in the file "token" from then on.
  void expect_after_expiry(const std::string& user, const std::string& renewed) {
    SCOPED_TRACE(user + " renewed to " + renewed);
    const std::string token_file = folder.write("token", "old-secret");
    std::once_flag expiry;
    std::atomic<bool> expired = false;
    const StandIn front(
        [&](SeenRequest request) {
          if (lists_pods(request)) {
            std::call_once(expiry, [&] {
              write_file(token_file, renewed);
              expired = true;
            });
          }
          if (!expired) request.headers["authorization"] = "Bearer " + admin_token;
          return to_cluster(request);
        },
        StandInTls{cluster->certificate()});
    const SnugResult result = run_snug(arguments(front.url(), user));
    EXPECT_THAT(result.errors, testing::Not(HasSubstr("secret")));
    if (renewed != admin_token) return expect_refusal(result, {front.url(), "refused the login"});
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_EQ(to_json(result.json()["containers"]), to_json(clean["containers"]));
  }

  const std::string admin_token = Cluster::kAdminToken;
  const std::string admin = "{token: " + admin_token + "}";
  TempFolder folder;
  std::optional<Prometheus> prometheus;
  Doc clean;
  std::mutex mutex;
  std::map<std::string, StandInReply> replies;
  StandIn paging_server{[this](const SeenRequest& request) { return in_short_pages(request); }};
};

TEST_F(ClusterFaultsTest, EachEndsInTheRightAnswerOrSaysWhatIsMissing) {
  std::vector<Fault> faults = all_faults();
  std::erase_if(faults, std::mem_fn(&Fault::needs_checksums));
  faults.push_back({"expired list token", [](StandInReply& reply) {
                      reply = {410, R"({"kind":"Status","reason":"Expired","code":410})"};
                    }});
  const auto second_page = [](const SeenRequest& request) {
    return lists_pods(request) && !request.parameter("continue").empty();
  };
  const std::vector<Fault> some{fault_named("500"), fault_named("login page")};
  expect_right_or_loud(
      with_faults(aimed("pods", second_page), faults) +
      with_faults(aimed("anything", [](const SeenRequest&) { return true; }), some) +
      with_faults(
          aimed("horizontalpodautoscalers",
                [](const SeenRequest& request) { return mentions(request, "autoscalers"); }),
          some));
}

TEST_F(ClusterFaultsTest, ALoginThatExpiresIsRenewedOrNamedAndNeverRedirected) {
  const std::string version = "client.authentication.k8s.io/v1beta1";
  const std::string plugin = folder.write_script(
      "login", fmt::format("echo \"{{kind: ExecCredential, apiVersion: {}, status: {{token: $(cat "
                           "{})}}}}\"",
                           version, folder.path("token")));
  for (const std::string& user :
       {fmt::format("{{tokenFile: {}}}", folder.path("token")),
        fmt::format("{{exec: {{apiVersion: {}, command: {}}}}}", version, plugin)}) {
    expect_after_expiry(user, admin_token);
    expect_after_expiry(user, "stale-secret");
  }

  const StandIn elsewhere([](const SeenRequest&) { return StandInReply{.body = "{}"}; });
  const auto redirect = [&](const SeenRequest& request) {
    return StandInReply{.status = 307, .headers = {{"Location", elsewhere.url() + request.target}}};
  };
  const StandIn api_server(redirect, StandInTls{cluster->certificate()});
  expect_refusal(run_snug(arguments(api_server.url(), admin)), {"redirects to", elsewhere.url()});
  const StandIn metrics(redirect);
  expect_refusal(
      recommend({"--prometheus", fmt::format("http://me:secret@127.0.0.1:{}", metrics.port())}),
      {"redirects to", elsewhere.url()});
  EXPECT_NE(api_server.requests().at(0).header("Authorization"), "");
  EXPECT_NE(metrics.requests().at(0).header("Authorization"), "");
  EXPECT_THAT(elsewhere.requests(), testing::IsEmpty());
}

}  // namespace snug::testbed::cluster_faults_test
