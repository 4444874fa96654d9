#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sources/graph/rendering.h"
#include "sources/literals/literal_files.h"

// Which literal a number comes from: each candidate gets a marker, and the sources are rendered.
namespace snug {

// What 1 may stand for, where the program adds the suffix.
std::span<const std::int64_t> units_of(Resource which);

struct LiteralRoute {
  Spot spot;
  std::int64_t unit = 1;
};

// A site's index, and that of one of its slots.
using SiteSlot = std::pair<std::size_t, std::size_t>;

// The entries that must all go for a limit to: the one that sets it, and each that then shows.
struct Removal {
  std::set<Spot> entries;
  bool is_complete = false;
};

// A field of an object, other than a container's resources.
struct FieldPlace {
  std::string object;  // Its id.
  Path path;
};

struct LiteralRoutes {
  std::map<SiteSlot, LiteralRoute> slots;
  std::map<SiteSlot, Spot>
      expressions;  // The entry that works a limit out: `cpu: {{ .Values.cpu }}`.
  std::map<SiteSlot, Removal> removals;
  std::map<std::size_t, Spot> fields;  // By their index.
};

class LiteralProber {
 public:
  LiteralProber(const Rendering& today, const std::vector<ContainerSite>& sites,
                const LiteralFiles& files)
      : today_(today), sites_(sites), files_(files) {}

  // `literals` are the candidates. Each of `limits` is to be removed.
  LiteralRoutes find(std::set<Spot> literals, const std::vector<FieldPlace>& fields,
                     const std::set<SiteSlot>& limits);

 private:
  using Markers = std::vector<Spot>;
  using OnRendering = std::function<void(const Rendering&, const Markers&)>;

  void probe(Markers spots, const OnRendering& read);
  Rendering render(const Markers& markers, std::vector<TextSplice> splices) const;
  void read_slots(const Rendering& probed, const Markers& markers,
                  const std::function<void(SiteSlot, const LiteralRoute&)>& on_route) const;
  std::set<Spot> limit_entries(const std::set<SiteSlot>& limits, bool are_literals) const;
  bool follow_removals(const std::set<Spot>& entries, LiteralRoutes& routes) const;

  const Rendering& today_;
  const std::vector<ContainerSite>& sites_;
  const LiteralFiles& files_;
  std::set<Spot> harmless_;  // Their markers broke no render.
};

}  // namespace snug
