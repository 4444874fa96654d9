// What the page says, as the program sends it.

#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "base/text.h"
#include "base/yaml.h"
#include "service_fixture.h"

namespace snug::page_words_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The first group of each match. Short pieces keep std::regex within its stack.
std::set<std::string> matches_of(const std::string& text, const char* pattern) {
  const std::regex wanted(pattern);
  std::set<std::string> found;
  for (const std::string_view piece : split(text, '<')) {
    for (std::cregex_iterator at(piece.data(), piece.data() + piece.size(), wanted), end; at != end;
         ++at)
      found.insert((*at)[1]);
  }
  return found;
}

// The first screen, every chapter and every row.
std::string whole_page(const Service& service) {
  service.wait_until_ready();
  const std::string first = service.get("/page/view").body;
  std::string all = first;
  for (const std::string& id : matches_of(first, "^a href='#(\\w+)'>"))
    all += service.get("/page/chapter?id=" + id).body;
  for (const std::string& id : matches_of(first, "data-id='([^']+)'"))
    all += service.get("/page/row?id=" + id).body;
  return all;
}

// A flag in quotes belongs to the command that it is quoted with, and one in code to that code.
std::set<std::string> flags_named(const std::string& page, const std::string& command) {
  const std::regex quoted("(&#39;|')[a-z]{2,} .*?\\1");
  std::set<std::string> named;
  for (const std::string_view piece : split(page, '<')) {
    if (piece.starts_with("code>") || !contains(piece, " -")) continue;
    const std::string prose = std::regex_replace(std::string(piece), quoted, "");
    for (const std::string& flag : matches_of(prose, "[ (](--[a-z][a-z-]+|-[a-zA-Z])\\b"))
      named.insert(command + " " + flag);
  }
  named.merge(matches_of(page, "&#39;snug (\\w+ --?[a-zA-Z-]+)"));
  return named;
}

TEST(PageWords, EveryFlagThatIsNamedCanBeGiven) {
  const TempFolder folder;
  std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (int minute = 0; minute < 600; minute += 5)
    csv += std::to_string(1'780'012'800 + 60 * minute) + ",shop,api,api,app,0.2,1e8\n";
  const std::string usage = folder.write("usage.csv", csv);
  const std::string objects = folder.write("objects.yaml", R"(
--- {apiVersion: v1, kind: Node, metadata: {name: a, labels: {node.kubernetes.io/instance-type: odd}}, status: {
  allocatable: {cpu: 4, memory: 8Gi, pods: "58"}, conditions: [{type: Ready, status: "True"}]}}
--- {apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: api}, status: {phase: Running}, spec: {
  nodeName: a, containers: [{name: app, resources: {requests: {cpu: 1, memory: 2Gi}}}]}}
--- {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: kube-system, name: coredns, labels: {
  k8s-app: kube-dns, eks.amazonaws.com/component: coredns}}, spec: {template: {spec: {
  containers: [{name: coredns, image: coredns}]}}}}
)");
  std::set<std::string> named;
  for (const Arguments& arguments :
       std::vector<Arguments>{{"demo", "serve"},
                              {"serve", "--usage", usage},
                              {"serve", "-f", objects},
                              {"serve", "-f", objects, "--platform", "fargate"},
                              {"serve", "-f", objects, "--usage", usage}}) {
    // A saved page has the same words, but packs them.
    const std::string page = whole_page(Service(arguments));
    for (const char* command : {"report", "serve"}) named.merge(flags_named(page, command));
  }
  EXPECT_THAT(named,
              testing::IsSupersetOf({"dns --addon-config", "dns --addon-version", "fit --use",
                                     "serve --usage", "report --allow-short-history"}));
  std::map<std::string, std::set<std::string>> taken;
  for (const std::string& use : named) {
    const std::string command = use.substr(0, use.find(' '));
    if (!taken.contains(command))
      taken[command] =
          matches_of(run_snug({command, "--help"}).output, "(?:\n +|, )(--?[a-zA-Z-]+)");
    EXPECT_TRUE(taken[command].contains(use.substr(command.size() + 1))) << use;
  }
}

TEST(PageWords, AFargatePodHasTodaysSizeAndOneOther) {
  const Service service({"demo", "serve"});
  service.wait_until_ready();
  std::string page = service.get("/page/row?id=partners/Deployment/webhooks/webhooks").body;
  for (const std::string id : {"fargate", "check"}) {
    const std::string chapter = service.get("/page/chapter?search=webhooks&id=" + id).body;
    EXPECT_THAT(chapter, HasSubstr("0.25vCPU 1GB")) << id;
    page += chapter;
  }
  EXPECT_THAT(matches_of(page, "([0-9.]+vCPU [0-9.]+GB)"),
              ElementsAre("0.25vCPU 1GB", "0.5vCPU 3GB"));
  EXPECT_THAT(matches_of(page, "(Fill|Drop)"), IsEmpty());
}

TEST(PageWords, AnInjectedSidecarsCopyIsItsAnnotations) {
  const Service service({"demo", "serve"});
  service.wait_until_ready();
  const std::string row = service.get("/page/row?id=shop/Deployment/checkout/istio-proxy").body;
  const std::size_t start = row.find("<code>") + std::string_view("<code>").size();
  const std::string code = std::regex_replace(row.substr(start, row.find("</code>") - start),
                                              std::regex("&quot;"), "\"");
  const Doc annotations = parse_yaml(code, "the copy").at_path("metadata.annotations");
  const Doc document = service.get("/api/v1/report").json();
  Doc suggested;
  for (const Doc& one : document["containers"]) {
    if (one["container"].text() == "istio-proxy") suggested = one["suggested"];
  }
  EXPECT_EQ(annotations["sidecar.istio.io/proxyCPU"].text(),
            suggested["cpu_request_millicores"].text() + "m");
  EXPECT_EQ(annotations["sidecar.istio.io/proxyMemory"].text(),
            std::to_string(suggested["memory_request_bytes"].integer().value() >> 20) + "Mi");
  EXPECT_EQ(annotations["sidecar.istio.io/proxyMemoryLimit"].text(), "1Gi");
}

}  // namespace snug::page_words_test
