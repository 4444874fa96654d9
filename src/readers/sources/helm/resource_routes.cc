#include <algorithm>

#include "base/text.h"
#include "sources/helm/routes.h"

namespace snug {
namespace {

// Six digits: Go would print more as a float.
constexpr std::int64_t kFirstMarker = 610'001;

bool mentions(const Path& path, std::initializer_list<std::string_view> words) {
  const std::string key = path.empty() ? "" : lower(path.back().key);
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(key, word); });
}

// Gives each value a number of its own, and knows it again in what is rendered.
class Markers {
 public:
  explicit Markers(const ValuesLayer& layer) : layer_(layer) {}

  // Each adds nothing if the values were marked before, or cannot hold a quantity.
  void add_block(const Path& block, std::vector<ValuesProbe>& probes) {
    ValuesProbe probe;
    for (const ValueName& slot : kValueNames)
      mark(block + path_of(slot), slot.resource, true, probe);
    if (!probe.empty()) probes.push_back(std::move(probe));
  }
  void add_value(const Path& path, Resource which, std::vector<ValuesProbe>& probes) {
    const std::string& today = value_at(layer_.effective(), path).text();
    ValuesProbe probe;
    mark(path, which, !today.empty() && !parse_number(today), probe);
    if (!probe.empty()) probes.push_back(std::move(probe));
  }

  std::optional<SlotRoute> route_of(const Doc& rendered, Resource which) const {
    const std::string& text = rendered.text();
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto found = marks_.find(parse_integer(text.substr(0, digits)).value_or(0));
    if (found == marks_.end()) return std::nullopt;
    const Edit& mark = found->second;
    if (text == mark.value.value_or(Doc()).text()) return SlotRoute{mark.path};
    const Amount unit = parse_amount(which, "1" + text.substr(digits));
    return unit ? std::optional(SlotRoute{mark.path, *unit}) : std::nullopt;
  }

 private:
  void mark(const Path& path, Resource which, bool has_suffix, ValuesProbe& probe) {
    const Doc& today = value_at(layer_.effective(), path);
    if (!layer_.has_room_for(path) || today.is_map() || today.is_list() ||
        today.type() == Doc::Type::kBool || !marked_.insert(text_of(path)).second) {
      return;
    }
    const auto number = kFirstMarker + static_cast<std::int64_t>(marks_.size());
    const Doc suffixed = std::to_string(number) + (which == Resource::kCpu ? "m" : "Mi");
    probe.push_back(marks_[number] = {path, has_suffix ? suffixed : Doc(number)});
  }

  const ValuesLayer& layer_;
  std::map<std::int64_t, Edit> marks_;
  std::set<std::string> marked_;
};

class RouteFinder {
 public:
  RouteFinder(ChartRenderer& renderer, const ChartContents& chart,
              const std::set<std::size_t>& wanted, std::vector<ContainerSite>& sites)
      : renderer_(renderer), chart_(chart), wanted_(wanted), sites_(sites), markers_(chart.layer) {}

  void find() {
    const std::vector<ValuesProbe> named = named_probes();
    try_probes(named);
    for (const Guess guess : {Guess::kComponent, Guess::kOther, Guess::kEmpty}) {
      if (is_any_unreached() || (guess == Guess::kComponent && is_any_shared())) {
        try_probes(guessed_probes(guess));
      }
    }
    // Values that were tried apart may outrank each other.
    if (renders_ > 1) try_probes(std::vector(winners_));
    if (is_any_shared()) look_beneath_overrides(named);
  }

 private:
  // How likely a mapping is to take a `resources` key that nothing names.
  enum class Guess : std::uint8_t { kComponent, kOther, kEmpty };

  const Doc& today(const Path& path) const { return value_at(chart_.layer.effective(), path); }

  void add_if_block(const Path& key, std::vector<ValuesProbe>& probes) {
    const Path parent(key.begin(), key.end() - 1);
    const Doc& value = today(key);
    if (is_one_of(key.back().key, {"requests", "limits"})) {
      markers_.add_block(parent, probes);
    } else if (is_blank(value) && !mentions(key, {"cpu", "mem", "request", "limit", "preset"}) &&
               (mentions(key, {"resources"}) || lower(key.back().key).ends_with("resource") ||
                (!parent.empty() && lower(parent.back().key) == "resources"))) {
      markers_.add_block(key, probes);
    }
  }

  void add_if_quantity(const Path& key, std::vector<ValuesProbe>& probes) {
    const Doc& value = today(key);
    const bool is_cpu = mentions(key, {"cpu", "cores"});
    const Resource which = is_cpu ? Resource::kCpu : Resource::kMemory;
    const bool is_named = is_cpu || mentions(key, {"mem"}) || lower(key.back().key) == "ram";
    const Path parent(key.begin(), key.end() - 1);
    if (value.is_scalar() && !value.text().empty() && !parse_amount(which, value.text())) return;
    if (is_named && !mentions(key, {"target", "percent"})) {
      markers_.add_value(key, which, probes);
    } else if (mentions(key, {"request", "limit"}) && mentions(parent, {"cpu", "mem"})) {
      markers_.add_value(key, mentions(parent, {"cpu"}) ? Resource::kCpu : which, probes);
    } else if (mentions(key, {"requests", "limits"})) {
      for (const Resource each : kResources) {
        markers_.add_value(key + path_of(key_of(each)), each, probes);
      }
    }
  }

  // For the keys whose names or contents speak of resources.
  std::vector<ValuesProbe> named_probes() {
    std::vector<ValuesProbe> probes;
    for (const Path& key : chart_.keys) add_if_block(key, probes);
    for (const Path& key : chart_.keys) add_if_quantity(key, probes);
    return probes;
  }

  std::vector<ValuesProbe> guessed_probes(Guess guess) {
    std::vector<ValuesProbe> probes;
    for_each_value(chart_.layer.effective(), [&](const Path& path, const Doc& value) {
      if (mentions(path, {"annotations", "labels", "selector", "securitycontext", "affinity",
                          "tolerations", "resources"})) {
        return false;
      }
      const bool is_component =
          path.empty() || std::ranges::any_of(value, [](const Doc& entry) {
            return is_one_of(entry.key(), {"image", "enabled", "replicas", "replicaCount"});
          });
      const Guess own = is_component      ? Guess::kComponent
                        : is_blank(value) ? Guess::kEmpty
                                          : Guess::kOther;
      if (!value.is_map() || own != guess) return true;
      markers_.add_block(path + path_of("resources"), probes);
      for (const Path& loose : chart_.loose) {
        if (guess == Guess::kEmpty || !mentions(loose, {"resources", "cpu", "memory"})) continue;
        add_if_block(path + loose, probes);
        add_if_quantity(path + loose, probes);
      }
      return true;
    });
    return probes;
  }

  void try_probes(const std::vector<ValuesProbe>& probes) {
    renderer_.probe(chart_.layer, probes, [&](const RenderedObjects& objects) {
      std::set<std::string> seen;
      for (ContainerSite& site : sites_) {
        const Doc& block = value_at(object_in(objects, site.object), site.block);
        for (const ValueName& slot : kValueNames) {
          const Doc& rendered = value_at(block, path_of(slot));
          const auto route = markers_.route_of(rendered, slot.resource);
          if (!route || same_value(rendered, value_at(site.written, path_of(slot)))) continue;
          site.routes[index_of(slot)] = route;
          seen.insert(text_of(route->value));
        }
      }
      if (!seen.empty()) ++renders_;
      for (const ValuesProbe& probe : probes) {
        const auto is_seen = [&](const Edit& mark) { return seen.contains(text_of(mark.path)); };
        if (std::ranges::any_of(probe, is_seen) && won_.insert(text_of(probe[0].path)).second) {
          winners_.push_back(probe);
        }
      }
    });
  }

  // The sites that each value feeds.
  std::map<std::string, std::set<std::size_t>> feeds() const {
    std::map<std::string, std::set<std::size_t>> all;
    for (std::size_t at = 0; at < sites_.size(); ++at) {
      for (const auto& route : sites_[at].routes) {
        if (route) all[text_of(route->value)].insert(at);
      }
    }
    return all;
  }

  std::size_t count_reached() const {
    std::size_t count = 0;
    for (const auto& [value, fed] : feeds()) count += fed.size();
    return count;
  }

  bool is_any_unreached() const {
    return std::ranges::any_of(wanted_, [&](std::size_t at) {
      return std::ranges::none_of(sites_[at].routes, [](const auto& route) { return !!route; });
    });
  }

  bool is_any_shared() const {
    return std::ranges::any_of(feeds(), [&](const auto& feed) {
      return feed.second.size() > 1 &&
             std::ranges::any_of(feed.second, [&](std::size_t at) { return wanted_.contains(at); });
    });
  }

  // A value that is unset today, but outranks all others once it is set, hides the narrower ones.
  void look_beneath_overrides(std::vector<ValuesProbe> probes) {
    auto fed = feeds();
    const std::size_t values = fed.size();
    const auto is_override = [&](const ValuesProbe& probe) {
      return fed[text_of(probe[0].path)].size() > 1 &&
             std::ranges::all_of(probe, [&](const Edit& one) { return today(one.path).is_null(); });
    };
    if (std::erase_if(probes, is_override) == 0) return;
    const std::vector<ContainerSite> before = sites_;
    const std::size_t reached = count_reached();
    for (ContainerSite& site : sites_) site.routes = {};
    try_probes(probes);
    if (count_reached() < reached || feeds().size() <= values) sites_ = before;
  }

  ChartRenderer& renderer_;
  const ChartContents& chart_;
  const std::set<std::size_t>& wanted_;
  std::vector<ContainerSite>& sites_;
  Markers markers_;
  std::vector<ValuesProbe> winners_;  // Those that reached a container.
  std::set<std::string> won_;
  int renders_ = 0;  // In which one did.
};

}  // namespace

void find_resource_routes(ChartRenderer& renderer, const ChartContents& chart,
                          const std::set<std::size_t>& wanted, std::vector<ContainerSite>& sites) {
  if (!wanted.empty()) RouteFinder(renderer, chart, wanted, sites).find();
}

}  // namespace snug
