#include "sources/literals/probe.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/text.h"
#include "sources/helm/side_effects.h"

namespace snug {
namespace {

// Each ends in 1, so no two are the same amount in different units. They are small, since one may
// turn out to count a loop.
constexpr std::int64_t kFirstLiteralMarker = 1001;
constexpr std::int64_t kMarkerStep = 10;
// Enough to find a few markers that break a render among hundreds.
constexpr std::size_t kMostRendersOfLiterals = 48;
// Fewer in a large repository, where each may run Helm hundreds of times.
constexpr std::size_t kMostUnitsToRender = 3000;
constexpr std::size_t kFewestRendersOfLiterals = 8;
constexpr int kMostLayersOfALimit = 6;

std::optional<Spot> spot_of(std::int64_t number, const std::vector<Spot>& markers) {
  const std::int64_t index = (number - kFirstLiteralMarker) / kMarkerStep;
  if (number < kFirstLiteralMarker || number % kMarkerStep != 1 || index >= std::ssize(markers))
    return std::nullopt;
  return markers[index];
}

const Doc& slot_in(const RenderedObjects& objects, const ContainerSite& site, ValueName slot) {
  return value_at(value_at(object_in(objects, site.object), site.block), path_of(slot));
}

}  // namespace

std::span<const std::int64_t> units_of(Resource which) {
  static constexpr std::int64_t kOfCpu[] = {kCore, 1};
  static constexpr std::int64_t kOfMemory[] = {
      kGi * kKi, kGi, kMi, kKi, 1'000'000'000'000, 1'000'000'000, 1'000'000, 1000, 1};
  return which == Resource::kCpu ? std::span<const std::int64_t>(kOfCpu) : kOfMemory;
}

Rendering LiteralProber::render(const Markers& markers, std::vector<TextSplice> splices) const {
  for (std::size_t at = 0; at < markers.size(); ++at) {
    splices.push_back(files_.marked(
        markers[at], kFirstLiteralMarker + kMarkerStep * static_cast<std::int64_t>(at)));
  }
  return {today_.tree, files_.texts_with(std::move(splices), today_.tree.edits())};
}

// All at once. Those in the files of a unit that then fails are tried again, half at a time.
void LiteralProber::probe(Markers spots, const OnRendering& read) {
  const Graph& graph = today_.tree.graph();
  std::deque<Markers> batches;
  if (!spots.empty()) batches.push_back(std::move(spots));
  const std::size_t most = std::clamp<std::size_t>(
      kMostUnitsToRender / graph.units.size(), kFewestRendersOfLiterals, kMostRendersOfLiterals);
  for (std::size_t renders = 0; !batches.empty() && renders < most; ++renders) {
    const Markers batch = std::move(batches.front());
    batches.pop_front();
    const Rendering probed = render(batch, {});
    read(probed, batch);
    std::set<std::string> failing;
    for (const std::string& unit : probed.units_lost_since(today_))
      failing.merge(graph.files_behind(graph.units.at(unit)));
    Markers doubted;
    for (const Spot& spot : batch) {
      failing.contains(files_.all()[spot.file].path) ? doubted.push_back(spot)
                                                     : void(harmless_.insert(spot));
    }
    if (batch.size() == 1 || doubted.empty()) continue;
    const auto middle = doubted.begin() + (std::ssize(doubted) + 1) / 2;
    batches.emplace_back(doubted.begin(), middle);
    if (middle != doubted.end()) batches.emplace_back(middle, doubted.end());
  }
}

void LiteralProber::read_slots(
    const Rendering& probed, const Markers& markers,
    const std::function<void(SiteSlot, const LiteralRoute&)>& on_route) const {
  for (std::size_t at = 0; at < sites_.size(); ++at) {
    for (const ValueName& slot : kValueNames) {
      const Amount amount =
          parse_amount(slot.resource, slot_in(probed.objects, sites_[at], slot).text());
      if (!amount || amount == sites_[at].today[slot]) continue;
      for (const std::int64_t unit : units_of(slot.resource)) {
        const auto spot = *amount % unit == 0 ? spot_of(*amount / unit, markers) : std::nullopt;
        if (spot) on_route({at, index_of(slot)}, {*spot, unit});
      }
    }
  }
}

std::set<Spot> LiteralProber::limit_entries(const std::set<SiteSlot>& limits,
                                            bool are_literals) const {
  std::set<Resource> resources;
  for (const auto& [site, slot] : limits) resources.insert(kValueNames.at(slot).resource);
  std::set<Spot> found;
  for (std::size_t file = 0; file < files_.all().size(); ++file) {
    const std::vector<LiteralEntry>& entries = files_.all()[file].found.entries;
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const auto is_its = [&](Resource which) { return entries[at].is_limit_of(which); };
      if (entries[at].literal.has_value() == are_literals && std::ranges::any_of(resources, is_its))
        found.insert({file, at, true});
    }
  }
  return found;
}

// Renders without the entries so far, and adds to each removal what then sets its limit.
bool LiteralProber::follow_removals(const std::set<Spot>& entries, LiteralRoutes& routes) const {
  std::set<Spot> gone;
  for (const auto& [limit, removal] : routes.removals)
    gone.insert(removal.entries.begin(), removal.entries.end());
  std::vector<TextSplice> splices;
  for (const Spot& entry : gone) splices.push_back(files_.without(entry));
  Markers markers;
  for (const Spot& entry : entries) {
    const Spot literal{entry.file, files_.entry(entry).literal.value_or(0)};
    if (!gone.contains(entry) && harmless_.contains(literal)) markers.push_back(literal);
  }
  const Rendering probed = render(markers, std::move(splices));
  std::map<SiteSlot, Spot> shown;
  read_slots(probed, markers,
             [&](SiteSlot slot, const LiteralRoute& route) { shown[slot] = route.spot; });

  bool has_grown = false;
  for (auto& [limit, removal] : routes.removals) {
    const ContainerSite& site = sites_[limit.first];
    removal.is_complete =
        probed.objects.contains(site.object) &&
        has_slot(probed.objects, site, kValueNames.at(limit.second), std::nullopt);
    std::optional<Spot> next;
    if (routes.expressions.contains(limit)) next = routes.expressions.at(limit);
    if (shown.contains(limit)) next = files_.entry_of(shown.at(limit));
    if (!removal.is_complete && next) has_grown |= removal.entries.insert(*next).second;
  }
  return has_grown;
}

LiteralRoutes LiteralProber::find(std::set<Spot> literals, const std::vector<FieldPlace>& fields,
                                  const std::set<SiteSlot>& limits) {
  const std::set<Spot> entries = limit_entries(limits, true);
  for (const Spot& entry : entries)
    literals.insert({entry.file, files_.entry(entry).literal.value_or(0)});
  LiteralRoutes routes;
  probe({literals.begin(), literals.end()}, [&](const Rendering& probed, const Markers& markers) {
    read_slots(probed, markers, [&](SiteSlot slot, const LiteralRoute& route) {
      // Else the number is worked out from the literal, and is not it.
      const double amount = parse_number(files_.literal(route.spot).number).value_or(0) *
                            static_cast<double>(route.unit);
      if (std::abs(amount -
                   static_cast<double>(
                       sites_[slot.first].today[kValueNames.at(slot.second)].value_or(-2))) < 1)
        routes.slots[slot] = route;
    });
    for (std::size_t at = 0; at < fields.size(); ++at) {
      const auto number = parse_integer(
          value_at(object_in(probed.objects, fields[at].object), fields[at].path).text());
      if (const auto spot = spot_of(number.value_or(0), markers)) routes.fields[at] = *spot;
    }
  });
  const std::set<Spot> expressions = limit_entries(limits, false);
  probe({expressions.begin(), expressions.end()},
        [&](const Rendering& probed, const Markers& markers) {
          read_slots(probed, markers, [&](SiteSlot slot, const LiteralRoute& route) {
            routes.expressions[slot] = route.spot;
          });
        });

  for (const SiteSlot& limit : limits) {
    const auto route = routes.slots.find(limit);
    const auto entry =
        route == routes.slots.end() ? std::nullopt : files_.entry_of(route->second.spot);
    if (entry && entries.contains(*entry)) {
      routes.removals[limit].entries = {*entry};
    } else if (routes.expressions.contains(limit)) {
      routes.removals[limit].entries = {routes.expressions.at(limit)};
    }
  }
  for (int layer = 0; layer < kMostLayersOfALimit && !routes.removals.empty(); ++layer) {
    if (!follow_removals(entries, routes)) break;
  }
  return routes;
}

}  // namespace snug
