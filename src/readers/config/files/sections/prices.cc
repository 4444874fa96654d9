#include <unistd.h>

#include "base/text.h"
#include "config/fargate_prices.h"
#include "config/files/node_types_file.h"
#include "config/files/types.h"
#include "config/policy.h"
#include "config/price_text.h"

namespace snug::policy {
namespace {

// It may also be written as a price list shows it.
Type<double> listed_price() {
  Type<double> type = price();
  type.schema.set("type", Doc::list({"string", "number"}));
  type.schema.set("pattern", "^(USD|US\\$|\\$)? ?[0-9.]+ ?(USD|\\$)?$");
  type.read = [plain = type.read](const Value& value) {
    const auto number = parse_price(value.doc.text());
    if (!number || value.doc.type() != Doc::Type::kString) return plain(value);
    Doc bare(*number);
    bare.set_line(value.doc.line());
    return plain({bare, value.file, value.path});
  };
  return type;
}

void read_node_file(const Value& value, Prices& prices) {
  if (!prices.node_file.starts_with('/')) {
    prices.node_file.insert(0, value.file.substr(0, value.file.rfind('/') + 1));
  }
  if (prices.node_file == "-" || access(prices.node_file.c_str(), R_OK) != 0) {
    throw value.error("cannot read " + printable(prices.node_file),
                      "Give the path of a CSV file, from the folder of the policy");
  }
  prices.node_types = read_node_types(prices.node_file);
}

void check_prices(const Value& value, Prices& prices) {
  if (prices.rates.cpu.has_value() != prices.rates.memory.has_value()) {
    throw value.error("prices has only one of cpu and memory", "Give both, or neither");
  }
  if (prices.fargate_rates.cpu.has_value() != prices.fargate_rates.memory.has_value()) {
    throw value.error("prices has only one of fargateCpu and fargateMemory",
                      "Give both, or neither");
  }
  if (const auto step = mend_region(prices)) {
    throw value["region"].error("unknown region '" + excerpt(prices.region) + "'", *step);
  }
  prices.currency = currency_label(prices.currency);
  if (prices.mislabels_dollars()) {
    throw value["currency"].error("the built-in prices are in USD, and snug does not convert them",
                                  "Give your own cpu and memory rates, or a file in nodes");
  }
  if (!prices.node_file.empty()) read_node_file(value["nodes"], prices);
}

}  // namespace

Field<Policy> prices_section() {
  return field<Policy>(
      "prices", "What requests cost. Without it, list prices of the nodes and of Fargate.",
      map_of<Prices>(
          {
              field<Prices>(
                  "cpu", "The price of one requested core for an hour.", listed_price(),
                  [](Prices & prices) -> auto& { return prices.rates.cpu; }),
              field<Prices>(
                  "memory", "The price of one requested GiB for an hour.", listed_price(),
                  [](Prices & prices) -> auto& { return prices.rates.memory; }),
              field<Prices>(
                  "fargateCpu", "The price of one vCPU on Fargate for an hour.", listed_price(),
                  [](Prices & prices) -> auto& { return prices.fargate_rates.cpu; }),
              field<Prices>(
                  "fargateMemory", "The price of one GB on Fargate for an hour.", listed_price(),
                  [](Prices & prices) -> auto& { return prices.fargate_rates.memory; }),
              field<Prices>("region",
                            "The AWS region of Fargate's list prices, in place of the nodes' own.",
                            text(), &Prices::region),
              field<Prices>("currency", "The label of your own prices, such as EUR.", text(),
                            &Prices::currency),
              field<Prices>("nodes",
                            "A CSV file of node types that extends or overrides the built-in ones.",
                            text(), &Prices::node_file),
              field<Prices>("spotDiscount",
                            "How much less than on demand a spot node costs, such as 65%.", share(),
                            &Prices::spot_discount),
          },
          check_prices),
      &Policy::prices);
}

}  // namespace snug::policy
