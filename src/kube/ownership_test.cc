#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kube/meta.h"
#include "kube/ownership.h"
#include "kube/workload.h"
#include "support/objects.h"

namespace snug::kube_ownership_test {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kReleased = "annotations: {meta.helm.sh/release-name: rel}";
const std::string kByAks = "labels: {kubernetes.azure.com/managedby: aks}";
const std::string kByGardener = "labels: {resources.gardener.cloud/managed-by: gardener}";
const std::string kByKafka = "ownerReferences: [{kind: Kafka, name: bus, controller: true}]";

std::string web(const std::string& metadata) {
  return fmt::format(
      "---\n{{kind: Deployment, metadata: {{name: web, {}}}, "
      "spec: {{template: {{spec: {{containers: [{{name: app}}]}}}}}}}}\n",
      metadata);
}

std::string tracked(const std::string& application, const std::string& name = "web") {
  return fmt::format(
      "annotations: {{argocd.argoproj.io/tracking-id: '{}:apps/Deployment:default/{}'}}",
      application, name);
}

std::string application(const std::string& metadata, const std::string& rest) {
  return fmt::format(
      "---\n{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{{}}}, {}}}\n",
      metadata, rest);
}

Owner traced(const std::string& metadata, const std::string& others = "") {
  const Inventory inventory = inventory_of(web(metadata) + others);
  return find_workloads(inventory).at(0).owner;
}

TEST(Ownership, EachMarkerNamesItsManagerAndWhatTheTeamCanDo) {
  using enum OwnerReach;
  const std::string kustomized =
      "labels: {kustomize.toolkit.fluxcd.io/name: k, kustomize.toolkit.fluxcd.io/namespace: f}";
  const std::string instance = "labels: {app.kubernetes.io/instance: a}";
  const std::vector<std::tuple<std::string, std::string, OwnerReach>> cases{
      {"", "nobody", kHere},
      {kReleased, "Helm release rel", kHere},
      {"labels: {app.kubernetes.io/managed-by: Helm, helm.sh/chart: c-1}", "nobody", kHere},
      {instance, "nobody", kHere},
      {instance + ", managedFields: [{manager: helm}]", "Helm release a", kHere},
      {instance + ", managedFields: [{manager: argocd-controller}]", "Argo CD Application a",
       kHere},
      {"managedFields: [{manager: argocd-controller}]", "Argo CD Application", kHere},
      {"labels: {argocd.argoproj.io/instance: team_a}", "Argo CD Application team/a", kHere},
      {tracked("team_shop"), "Argo CD Application team/shop", kHere},
      {tracked("shop", "other") + ", labels: {argocd.argoproj.io/instance: shop}", "nobody", kHere},
      {kustomized, "Flux Kustomization f/k", kHere},
      {kustomized + ", annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}", "nobody",
       kHere},
      {kReleased + ", labels: {helm.toolkit.fluxcd.io/name: h}", "Flux HelmRelease h", kHere},
      {kReleased + ", " + kByKafka, "Kafka/bus", kSetting},
      {kReleased + ", ownerReferences: [{kind: ConfigMap, name: c}]", "Helm release rel", kHere},
      {"labels: {olm.owner: op.v1, olm.owner.kind: ClusterServiceVersion}",
       "ClusterServiceVersion/op.v1", kSetting},
      {kByAks, "AKS", kOutOfReach},
      {kByAks + ", annotations: {kubernetes.azure.com/override-requests-limits: enabled}", "AKS",
       kSetting},
      {"managedFields: [{manager: eks}]", "EKS add-on", kSetting},
      {"labels: {eks.amazonaws.com/component: coredns}", "EKS add-on", kSetting},
      {"labels: {eks.amazonaws.com/component: coredns}, " + kReleased, "Helm release rel", kHere},
      {"labels: {addonmanager.kubernetes.io/mode: Reconcile}", "addon-manager", kOutOfReach},
      {"labels: {addonmanager.kubernetes.io/mode: EnsureExists}", "nobody", kHere},
      {"labels: {kubernetes.io/cluster-service: 'true'}", "addon-manager", kOutOfReach},
      {"labels: {kubernetes.io/cluster-service: 'true'}, " + tracked("a"), "Argo CD Application a",
       kHere},
      {kByGardener, "Gardener", kOutOfReach},
      {kByGardener + ", annotations: {resources.gardener.cloud/ignore: 'false'}", "Gardener",
       kOutOfReach},
      {kByGardener + ", annotations: {resources.gardener.cloud/ignore: 'true'}", "Gardener",
       kSetting},
      {kByGardener + ", annotations: {resources.gardener.cloud/preserve-resources: 'true'}",
       "Gardener", kSetting},
      {"ownerReferences: [{kind: Node, name: n}]", "the kubelet", kOutOfReach},
  };
  for (const auto& [metadata, manager, reach] : cases) {
    SCOPED_TRACE(metadata);
    const Owner owner = traced(metadata);
    EXPECT_EQ(manager_in_words(owner), manager);
    EXPECT_EQ(owner.reach(), reach);
    EXPECT_TRUE(owner.manager == Manager::kNone || !owner.evidence.empty());
  }
}

TEST(Ownership, GardenerKeepsTheResourcesOfAWorkloadWithAVpa) {
  const Owner owner = traced(kByGardener, R"(---
{kind: VerticalPodAutoscaler, metadata: {name: v}, spec: {targetRef: {kind: Deployment, name: web}}})");
  EXPECT_EQ(owner.reach(), OwnerReach::kSetting);
  EXPECT_THAT(owner.evidence, Contains("target of VerticalPodAutoscaler/v"));
}

TEST(Ownership, AnApplicationGivesItsSourcesAndItsOwnManager) {
  const Owner owner = traced(
      tracked("shop"),
      application("name: shop, namespace: argocd, labels: {argocd.argoproj.io/instance: root}",
                  "spec: {sources: [{repoURL: 'https://me:pw@git.test/shop', path: web}, "
                  "{repoURL: charts.test, chart: redis, targetRevision: 1.2.3}]}") +
          application("name: root, namespace: argocd, labels: {argocd.argoproj.io/instance: root}",
                      "spec: {source: {path: apps}}"));
  EXPECT_EQ(owner.ns, "argocd");
  EXPECT_THAT(owner.sources, ElementsAre(FieldsAre("https://git.test/shop", "web", "", ""),
                                         FieldsAre("charts.test", "", "redis", "1.2.3")));
  ASSERT_TRUE(owner.managed_by);
  EXPECT_EQ(owner.managed_by->name, "root");
  EXPECT_FALSE(owner.managed_by->managed_by);
}

TEST(Ownership, TwoApplicationsOfOneNameAreNotGuessedBetween) {
  const std::string both = application("name: shop, namespace: a", "spec: {source: {path: a}}") +
                           application("name: shop, namespace: b", "spec: {source: {path: b}}");
  EXPECT_THAT(traced(tracked("shop"), both).sources, IsEmpty());
  EXPECT_EQ(traced(tracked("b_shop"), both).sources.at(0).path, "b");
}

TEST(Ownership, AnApplicationsStatusCountsOnlyInItsOwnCluster) {
  const auto listing = [](const std::string& server) {
    return application("name: shop",
                       "spec: {destination: {server: '" + server +
                           "'}}, status: {resources: [{group: apps, kind: Deployment, "
                           "namespace: default, name: web}]}");
  };
  EXPECT_EQ(traced("", listing("https://kubernetes.default.svc")).name, "shop");
  EXPECT_EQ(traced("", listing("https://other.test")).manager, Manager::kNone);
}

TEST(Ownership, AHelmReleaseLeadsToItsRepository) {
  const Owner owner = traced(
      kReleased + ", labels: {helm.toolkit.fluxcd.io/name: h, helm.toolkit.fluxcd.io/namespace: f}",
      R"(---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: h, namespace: f},
 spec: {chart: {spec: {chart: redis, version: 1.x, sourceRef: {kind: HelmRepository, name: r}}}}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: r, namespace: f},
 spec: {url: 'https://charts.test/?token=t'}})");
  EXPECT_EQ(owner.release, "rel");
  EXPECT_THAT(owner.sources, ElementsAre(FieldsAre("https://charts.test/", "", "redis", "1.x")));
}

TEST(Ownership, KustomizesOriginNamesTheFile) {
  const Owner owner = traced(
      R"(annotations: {config.kubernetes.io/origin: "path: base/web.yaml\nrepo: https://t@git.test/x\nref: v1\n"})");
  EXPECT_THAT(owner.sources,
              ElementsAre(FieldsAre("https://git.test/x", "base/web.yaml", "", "v1")));
}

TEST(Ownership, AnOperatorsResourceIsOutOfReachWithItsManagerUntilThatIsClaimed) {
  Owner owner = traced(
      kByKafka, "---\n{apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: bus, " +
                    kByGardener + "}}");
  EXPECT_FALSE(owner.changeable);
  EXPECT_THAT(owner.how, HasSubstr("Gardener"));
  claim_owner(owner, {"AKS"});
  EXPECT_FALSE(owner.changeable);
  claim_owner(owner, {"Gardener"});
  EXPECT_EQ(owner.reach(), OwnerReach::kSetting);
}

TEST(Ownership, AManifestIsTheTeamsToChangeAndADumpIsNot) {
  const auto read = [](const std::string& metadata, const std::string& release = "") {
    Inventory inventory;
    add_object(inventory, yaml(web(metadata)), {.file = "web.yaml", .rendered_as = release});
    return owner_of(inventory.controllers.at(0).meta);
  };
  EXPECT_EQ(read(kByAks).reach(), OwnerReach::kHere);
  EXPECT_FALSE(read(kByAks + ", creationTimestamp: '2026-01-01T00:00:00Z'").changeable);
  EXPECT_EQ(manager_in_words(read(kByAks, "shop")), "Helm release shop");
}

TEST(Ownership, NoFormOfAddressKeepsItsLogin) {
  for (const auto& [address, shown] : std::vector<std::pair<std::string, std::string>>{
           {"https://git.test/a.git", "https://git.test/a.git"},
           {"https://token@git.test/a", "https://git.test/a"},
           {"https://me:p/w@d@git.test:8443/a", "https://git.test:8443/a"},
           {"https://git.test/a?private_token=t#x", "https://git.test/a"},
           {"git@git.test:a/b.git", "git.test:a/b.git"},
           {"https://me:p?w@git.test/a", ""}}) {
    EXPECT_EQ(without_login(address), shown);
  }
}

}  // namespace snug::kube_ownership_test
