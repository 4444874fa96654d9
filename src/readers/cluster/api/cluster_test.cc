#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>

#include "cluster/api/cluster.h"
#include "support/error_of.h"
#include "support/server_process.h"
#include "support/stand_in.h"
#include "support/temp_folder.h"

namespace snug::cluster_test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

StandInReply page(const std::string& name, const std::string& next = "") {
  return {.body = fmt::format(
              R"({{"metadata":{{"continue":"{}"}},"items":[{{"metadata":{{"name":"{}"}}}}]}})",
              next, name)};
}

// An API server that misbehaves. It is empty wherever `handler` has no answer.
class ClusterFaults : public testing::Test {
 protected:
  using Answer = std::optional<StandInReply>;

  void serve(const std::function<Answer(const SeenRequest&)>& handler) {
    static const Certificate certificate = make_certificate();
    folder.write("ca.crt", certificate.pem);
    server = std::make_unique<StandIn>(
        [handler](const SeenRequest& request) {
          return handler(request).value_or(StandInReply{.body = R"({"items":[],"groups":[]})"});
        },
        StandInTls{certificate});
    url = server->url() + "/prefix";
  }

  void serve_pods(const std::function<StandInReply(const std::string& token)>& handler) {
    serve([handler](const SeenRequest& request) -> Answer {
      if (request.path != "/prefix/api/v1/pods") return std::nullopt;
      return handler(request.parameter("continue"));
    });
  }

  Cluster connect(const std::string& tls = "certificate-authority: ca.crt") const {
    return Cluster({folder.write("config", fmt::format(R"(current-context: dev
contexts: [{{name: dev, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: "{}", {}}}}}]
users: [{{name: u, user: {{token: SECRET}}}}])",
                                                       url, tls))});
  }

  Inventory read() { return connect().read_inventory(scope, warnings); }

  TempFolder folder;
  std::unique_ptr<StandIn> server;
  std::string url;
  Scope scope;
  Warnings warnings;
};

TEST_F(ClusterFaults, AnExpiredPageRestartsTheListAndCountsNothingTwice) {
  std::atomic<int> second_pages = 0;
  serve_pods([&](const std::string& token) {
    if (token.empty()) return page("a", "x+/=");
    return token == "x+/=" && second_pages++ > 0 ? page("b") : StandInReply{410};
  });
  EXPECT_THAT(read().pods, SizeIs(2));
  EXPECT_THAT(warnings.messages, IsEmpty());
}

TEST_F(ClusterFaults, AListThatFailsMidwayContributesNothing) {
  const std::pair<StandInReply, const char*> faults[] = {
      {{410}, "HTTP 410"},
      {{200, "<html>Sign in</html>"}, "a login page"},
      {{200, R"({"kind":"Status"})"}, "is not a Kubernetes list"},
      {{200, R"({"items":[{},nul]})"}, "not valid JSON"},
      {page("b", "next"), "repeats a page"}};
  for (const auto& fault : faults) {
    serve_pods([&](const auto& token) { return token.empty() ? page("a", "next") : fault.first; });
    warnings = {};
    EXPECT_THAT(read().pods, IsEmpty());
    EXPECT_TRUE(warnings.incomplete);
    EXPECT_THAT(warnings.messages, ElementsAre(AllOf(HasSubstr("listing pods cluster-wide failed"),
                                                     HasSubstr(fault.second))));
  }
}

TEST_F(ClusterFaults, ARefusedLoginIsOneErrorAfterOneRequest) {
  serve([](const SeenRequest& request) {
    return StandInReply{401, request.header("authorization")};
  });
  EXPECT_EQ(error_of([&] { read(); }),
            "the API server at " + url +
                " refused the login (HTTP 401). The login of the context "
                "'dev' may have expired: log in again.");
  EXPECT_THAT(server->requests(), SizeIs(1));
}

TEST_F(ClusterFaults, AServerThatIsDownOrNoApiServerIsAnError) {
  serve([](const SeenRequest&) { return StandInReply{404}; });
  EXPECT_THAT(error_of([&] { read(); }), HasSubstr("answered HTTP 404"));
  url = fmt::format("https://127.0.0.1:{}", free_port());
  EXPECT_THAT(error_of([&] { read(); }), HasSubstr("cannot reach the API server at " + url));
}

TEST_F(ClusterFaults, TlsIsVerifiedUnlessTheKubeconfigSaysNot) {
  serve_pods([](const auto&) { return page("a"); });
  EXPECT_THAT(error_of([&] { connect("").read_inventory(scope, warnings); }),
              HasSubstr("TLS with"));
  EXPECT_THAT(server->requests(), IsEmpty());
  EXPECT_THAT(connect("insecure-skip-tls-verify: true").read_inventory(scope, warnings).pods,
              SizeIs(1));
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("insecure-skip-tls-verify")));
}

TEST_F(ClusterFaults, ArgoCdWithoutRolloutsIsSilent) {
  serve([](const SeenRequest& request) -> Answer {
    if (request.path == "/prefix/apis") return {{200, R"({"groups":[{"name":"argoproj.io"}]})"}};
    if (request.path.ends_with("v1alpha1"))
      return {{200, R"({"resources":[{"name":"applications"}]})"}};
    return request.path.ends_with("/rollouts") ? Answer(StandInReply{403}) : std::nullopt;
  });
  read();
  EXPECT_THAT(warnings.messages, IsEmpty());
  std::vector<std::string> paths;
  for (const SeenRequest& request : server->requests()) paths.push_back(request.path);
  EXPECT_THAT(paths, AllOf(Contains(HasSubstr("rollouts")), Not(Contains(HasSubstr("keda")))));
}

TEST_F(ClusterFaults, ANamespaceIsCheckedBeforeItEntersAPath) {
  serve_pods([](const auto&) { return page("a"); });
  scope.namespaces = {"a,b"};
  EXPECT_THAT(error_of([&] { read(); }), HasSubstr("one -n for each namespace"));
  EXPECT_THAT(server->requests(), IsEmpty());
}

TEST_F(ClusterFaults, NoPrometheusSaysToNameOne) {
  serve_pods([](const auto&) { return page("a"); });
  EXPECT_EQ(
      error_of([&] { connect().find_prometheus({}, warnings); }),
      "found no Prometheus in the cluster. Pass --prometheus URL, or a usage file with --usage. "
      "`snug record` makes one from the metrics API.");
}

}  // namespace snug::cluster_test
