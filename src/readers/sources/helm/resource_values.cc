#include <algorithm>
#include <limits>

#include "base/text.h"
#include "sources/helm/routes.h"

namespace snug {
namespace {

struct FedSlot {
  std::size_t site = 0;
  ValueName slot;
};

// One value, and all that it fills.
struct Feed {
  SlotRoute route;
  std::vector<FedSlot> slots;
};

std::int64_t rank_of(const Amount& amount, const ValueName& slot) {
  return amount.value_or(slot.is_limit ? std::numeric_limits<std::int64_t>::max() : -1);
}

class ResourceWriter {
 public:
  ResourceWriter(const std::vector<ContainerSite>& sites, const SiteNeeds& needs,
                 ValuesLayer& layer)
      : sites_(sites), needs_(needs), layer_(layer), touched_(needs.pinned) {
    for (std::size_t at = 0; at < sites.size(); ++at) {
      planned_.push_back(sites[at].today);
      for (const ValueName& slot : kValueNames) {
        const std::optional<SlotRoute>& route = sites[at].routes[index_of(slot)];
        if (!route) continue;
        const auto is_same = [&](const Feed& feed) { return feed.route.value == route->value; };
        auto feed = std::ranges::find_if(feeds_, is_same);
        if (feed == feeds_.end()) feed = feeds_.insert(feed, {*route});
        feed->slots.push_back({at, slot});
      }
    }
  }

  std::vector<Resources> write() {
    for (const Feed& feed : feeds_) {
      if (!helps(feed)) continue;
      for (const FedSlot& fed : feed.slots) touched_.insert(fed.site);
    }
    for (const Feed& feed : feeds_) {
      // A block that is set at all replaces a preset or a wider value, so it must say everything.
      const bool is_unsaid = is_blank(effective(feed.route.value)) &&
                             std::ranges::any_of(feed.slots, [&](const FedSlot& fed) {
                               return touched_.contains(fed.site);
                             });
      if (helps(feed) || is_unsaid) settle(feed);
    }
    for (const std::size_t at : touched_) keep_the_rest(at);
    layer_.set(sets_);
    // These go last: a value that is set under a null brings back the defaults beside it.
    for (const Path& path : removals_) layer_.remove(path);
    return planned_;
  }

 private:
  const Doc& effective(const Path& path) const { return value_at(layer_.effective(), path); }
  Amount today_of(const FedSlot& fed) const { return sites_[fed.site].today[fed.slot]; }

  const Resources& need_of(std::size_t site) const {
    const auto wanted = needs_.wanted.find(site);
    return wanted == needs_.wanted.end() ? sites_[site].today : wanted->second;
  }

  // Never in its memory limit, which could kill what was not measured.
  bool follows(const FedSlot& fed, const Feed& feed) const {
    if (fed.slot.is_limit && fed.slot.resource == Resource::kMemory) return false;
    return sites_[fed.site].is_init && !needs_.wanted.contains(fed.site) &&
           std::ranges::any_of(feed.slots, [&](const FedSlot& other) {
             return needs_.wanted.contains(other.site) &&
                    sites_[other.site].object == sites_[fed.site].object;
           });
  }

  Amount largest_need(const Feed& feed) const {
    const bool must_stay =
        needs_.unremovable.contains(text_of(feed.route.value)) ||
        std::ranges::any_of(feed.slots, [](const FedSlot& fed) { return !fed.slot.is_limit; });
    Amount largest;
    Amount implied;  // With no request beside it, a limit is the request.
    for (const FedSlot& fed : feed.slots) {
      if (follows(fed, feed)) continue;
      Amount need = need_of(fed.site)[fed.slot];
      if (!need && fed.slot.is_limit && must_stay) need = today_of(fed);
      if (!need && fed.slot.is_limit) return std::nullopt;
      if (!need) implied = std::max(implied, need_of(fed.site).limits[fed.slot.resource]);
      largest = std::max(largest, need);
    }
    if (!largest) return std::nullopt;
    return round_up(std::max(*largest, implied.value_or(0)),
                    std::max<std::int64_t>(feed.route.unit, 1));
  }

  // Whether the largest need brings some container nearer to what is wanted of it.
  bool helps(const Feed& feed) const {
    const Amount largest = largest_need(feed);
    return std::ranges::any_of(feed.slots, [&](const FedSlot& fed) {
      const std::int64_t today = rank_of(today_of(fed), fed.slot);
      const std::int64_t need = rank_of(need_of(fed.site)[fed.slot], fed.slot);
      const std::int64_t then = rank_of(largest, fed.slot);
      return (need < today && then < today) || (need > today && then > today);
    });
  }

  Doc spelled(const Feed& feed, std::int64_t amount) const {
    const Doc& old = effective(feed.route.value);
    if (feed.route.unit != 0) {
      const Doc count = amount / feed.route.unit;
      return old.type() == Doc::Type::kString ? Doc(count.text()) : count;
    }
    const FedSlot& first = feed.slots.front();
    if (today_of(first) == amount) return value_at(sites_[first.site].written, path_of(first.slot));
    const std::string text = quantity_of(first.slot.resource, amount);
    return {old.type() == Doc::Type::kNumber && is_digits(text) ? old.type() : Doc::Type::kString,
            text};
  }

  void settle(const Feed& feed) {
    const Amount amount = largest_need(feed);
    for (const FedSlot& fed : feed.slots) planned_[fed.site][fed.slot] = amount;
    if (amount) {
      sets_.push_back({feed.route.value, spelled(feed, *amount)});
    } else {
      removals_.push_back(feed.route.value);
    }
  }

  void keep_the_rest(std::size_t at) {
    const std::optional<Path> block = sites_[at].values_block();
    if (!block || !is_blank(effective(*block))) return;
    for (const Edit& other : rest_of_block(sites_[at].written)) {
      sets_.push_back({*block + other.path, other.value});
    }
    // An empty block would still fall back.
    if (planned_[at] == Resources{}) sets_.push_back({*block + path_of("requests"), Doc::map()});
  }

  const std::vector<ContainerSite>& sites_;
  const SiteNeeds& needs_;
  ValuesLayer& layer_;
  std::set<std::size_t> touched_;
  std::vector<Feed> feeds_;
  std::vector<Resources> planned_;
  std::vector<Edit> sets_;
  std::vector<Path> removals_;
};

}  // namespace

std::vector<Resources> write_resources(const std::vector<ContainerSite>& sites,
                                       const SiteNeeds& needs, ValuesLayer& layer) {
  return ResourceWriter(sites, needs, layer).write();
}

}  // namespace snug
