#include "cost/pricing.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "config/files/policy_file.h"
#include "support/error_of.h"
#include "support/temp_folder.h"
#include "unit/scenario.h"

namespace snug::cost_pricing_test {

using ::testing::HasSubstr;

// Two cores and 8 GiB are worth 24 GiB, so a GiB costs a 24th of the node.
std::string node(const std::string& name, const std::string& type, const std::string& labels = "") {
  return fmt::format(
      "---\n{{kind: Node, metadata: {{name: {}, labels: {{node.kubernetes.io/instance-type: '{}', "
      "{}}}}}, status: {{allocatable: {{cpu: 2, memory: 8Gi}}}}}}\n",
      name, type, labels);
}

struct Priced {
  std::optional<double> gib_hour;
  std::string notes;
};

// Of one workload, with a pod on each of `hosts`.
Priced price(std::string yaml, const std::vector<std::string>& hosts, const Prices& prices = {}) {
  yaml +=
      "---\n{kind: StatefulSet, metadata: {name: app}, spec: {template: {spec: {containers: "
      "[{name: main}]}}}}\n";
  for (const std::string& host : hosts) {
    yaml += fmt::format(
        "---\n{{kind: Pod, metadata: {{name: app-{0}, ownerReferences: [{{kind: StatefulSet, name: "
        "app, controller: true}}]}}, spec: {{nodeName: {0}, containers: [{{name: main}}]}}}}\n",
        host);
  }
  std::vector<Advice> rows(1);
  rows[0].key = {{"default", "app", "StatefulSet"}, "main"};
  const Pricing pricing = price_rows(rows, state_of(yaml), prices);
  return {rows[0].rates ? std::optional(rows[0].rates->memory) : std::nullopt,
          join(pricing.notes, " ")};
}

auto costs(double node_price) {
  return testing::Optional(testing::DoubleNear(node_price / 24, 1e-12));
}

RC_GTEST_PROP(Pricing, AFullNodeAddsUpToItsPrice, ()) {
  const Total room{*rc::gen::inRange<Millicores>(1, 400 * kCore),
                   *rc::gen::inRange<Bytes>(1, 4096 * kGi)};
  const double hourly = *rc::gen::inRange(1, 100'000) / 1000.0;
  const Rates rates = split_price(hourly, room);
  RC_ASSERT(std::abs(hourly_cost({room.cpu, room.memory}, rates) - hourly) < 1e-9);
  RC_ASSERT(rates.cpu == 8 * rates.memory);
}

TEST(Pricing, FollowsTheNodesOfThePodsOrElseTheCluster) {
  const std::string nodes =
      node("a", "m6i.large") + node("b", "r6i.large") + node("c", "c6i.large");
  EXPECT_THAT(price(nodes, {"a"}).gib_hour, costs(0.096));
  EXPECT_THAT(price(nodes, {"a", "b"}).gib_hour, costs((0.096 + 0.126) / 2));
  EXPECT_THAT(price(nodes, {}).gib_hour, costs((0.096 + 0.126 + 0.085) / 3));
}

TEST(Pricing, AnUnlistedTypeBorrowsOnlyFromItsPool) {
  const std::string nodes =
      node("a", "m6i.large") + node("b", "new.large") + node("c", "gpu.huge", "agentpool: gpu");
  EXPECT_THAT(price(nodes, {"b"}).gib_hour, costs(0.096));
  EXPECT_THAT(price(nodes, {"b"}).notes, HasSubstr("The pool's rates stand in for new.large."));
  EXPECT_EQ(price(nodes, {"a", "c"}).gib_hour, std::nullopt);
  EXPECT_THAT(price(nodes, {"c"}).notes, HasSubstr("No price is known for gpu.huge"));
  EXPECT_EQ(price("", {"a"}).gib_hour, std::nullopt);
}

TEST(Pricing, SpotIsUnknownWithoutADiscount) {
  for (const char* label :
       {"eks.amazonaws.com/capacityType: SPOT", "karpenter.sh/capacity-type: spot",
        "kubernetes.azure.com/scalesetpriority: spot", "cloud.google.com/gke-spot: 'true'"}) {
    const std::string nodes = node("a", "m6i.large", label) + node("b", "m6i.large");
    EXPECT_EQ(price(nodes, {"a"}).gib_hour, std::nullopt) << label;
    EXPECT_THAT(price(nodes, {"a"}).notes, HasSubstr("prices.spotDiscount"));
    EXPECT_THAT(price(nodes, {"a"}, {.spot_discount = 0.75}).gib_hour, costs(0.024));
  }
}

TEST(Pricing, SaysWhichRegionThePricesAreOf) {
  EXPECT_EQ(
      price(node("a", "standard_d2s_v3", "topology.kubernetes.io/region: westeurope"), {"a"}).notes,
      "Node prices are on-demand Linux list prices of eastus on 2026-06-18. Prices in "
      "westeurope, where nodes run, may differ.");
}

TEST(Pricing, OwnRatesOutrankNodes) {
  EXPECT_EQ(price(node("a", "m6i.large"), {"a"}, {.rates = {0.5, 0.25}}).gib_hour, 0.25);
}

TEST(Catalogue, EveryBuiltInTypeIsCompleteAndDated) {
  EXPECT_GT(built_in_node_types().size(), 300);
  for (const NodeType& type : built_in_node_types()) {
    EXPECT_TRUE(type.size.cpu && type.size.memory && type.price && !type.price_date.empty() &&
                !type.price_region.empty() && is_one_of(type.arch, {"amd64", "arm64"}) &&
                type.max_pods.has_value() == (type.provider == "aws"))
        << type.name;
  }
}

TEST(Catalogue, AUsersFileOverridesCellByCellAndCurrenciesNeverMix) {
  const TempFolder folder;
  Prices prices{
      .node_types = read_node_types(folder.write(
          "n.csv",
          "Our nodes\r\n\r\nName;Price per hour;Team\r\nM5.large;0,07;a\r\nrack;2\r\n;;"))};
  const Catalogue catalogue(prices);
  EXPECT_EQ(catalogue.find("m5.large")->price, 0.07);
  EXPECT_EQ(catalogue.find("m5.large")->size, (Amounts{2000, 8 * kGi}));
  EXPECT_EQ(catalogue.find("m5.large")->price_region, "");
  EXPECT_EQ(catalogue.find("rack")->price, 2);
  EXPECT_EQ(catalogue.find("m6i.large")->price, 0.096);
  prices.currency = "EUR";
  EXPECT_EQ(Catalogue(prices).find("m6i.large")->price, std::nullopt);
  EXPECT_EQ(Catalogue(prices).find("m5.large")->price, 0.07);
}

TEST(Catalogue, NamesTheLineOfEachMistake) {
  const TempFolder folder;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"name,price_per_hour\na,free", "n.csv:2: price_per_hour cannot be 'free'"},
      {"name,price_per_hour\na,0", "n.csv:2: price_per_hour cannot be '0'"},
      {"name,price_per_hour\na,0,5", "n.csv:2: the row has more cells than the header"},
      {"name,price_per_hour\na,1\nA,2", "n.csv:3: 'A' is already on line 2"},
      {"name,price_per_hour\n,1", "n.csv:2: the row has no name"},
      {"name,price_per_hour,vcpus\n", "n.csv:1: unknown column 'vcpus'. Did you mean 'vcpu'?"},
      {"name,price\na,1", "n.csv:1: the header has no column 'price_per_hour'"},
      {"name,price_per_hour\n", "n.csv has no node types"},
      {"a,1\n", "n.csv has no header"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT(error_of([&] { read_node_types(folder.write("n.csv", one.first)); }),
                HasSubstr(one.second));
  }
}

}  // namespace snug::cost_pricing_test
