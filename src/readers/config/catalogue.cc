#include "config/catalogue.h"

#include "base/text.h"

namespace snug {
namespace {

void lay_over(NodeType& type, const NodeType& own) {
  if (!own.provider.empty()) type.provider = own.provider;
  if (!own.arch.empty()) type.arch = own.arch;
  for (const Resource which : kResources) {
    if (own.size[which]) type.size[which] = own.size[which];
  }
  if (own.max_pods) type.max_pods = own.max_pods;
  if (!own.price) return;
  type.price = own.price;
  type.price_region = own.price_region;
  type.price_date = own.price_date;
  type.own_price = true;
}

}  // namespace

std::string currency_label(std::string_view written) {
  return is_one_of(lower(trim(written)), {"usd", "$"}) ? std::string(kDollars)
                                                       : excerpt(written, 20);
}

Catalogue::Catalogue(const Prices& prices) {
  for (NodeType type : built_in_node_types()) {
    if (prices.currency != kDollars) type.price.reset();
    types_.emplace(lower(type.name), type);
  }
  for (const NodeType& own : prices.node_types) {
    lay_over(types_.try_emplace(lower(own.name), own).first->second, own);
  }
}

const NodeType* Catalogue::find(std::string_view name) const {
  const auto found = types_.find(lower(name));
  return found != types_.end() ? &found->second : nullptr;
}

std::optional<double> parse_price(std::string_view text) {
  // A spreadsheet sets the sign off with a no-break space.
  for (const std::string_view mark : {"USD", "US$", "$", "\u00a0"}) {
    text = trim(text);
    if (text.starts_with(mark)) text.remove_prefix(mark.size());
    if (text.ends_with(mark)) text.remove_suffix(mark.size());
  }
  return parse_number(trim(text));
}

}  // namespace snug
