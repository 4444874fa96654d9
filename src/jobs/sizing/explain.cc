#include "sizing/explain.h"

#include <algorithm>

#include "cluster/served_history.h"
#include "sizing/advise.h"
#include "sizing/strategy.h"

namespace snug {

std::vector<Explanation> explain(const ClusterState& state, const Settings& settings,
                                 const PlatformChoice& platform, const std::string& container) {
  std::vector<Explanation> all;
  const std::vector<Advice> rows = advise(state, settings, platform);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const ContainerKey& key = rows[i].key;
    if (!container.empty() && key.container != container) continue;
    Settings own = settings.for_container(key);
    Explanation one{{own.strategy, rows[i]}, {}, history_of(state, key)};
    own.overrides = {};  // Or they would put its strategy back.
    for (const Strategy& strategy : all_strategies()) {
      if (strategy.name == one.chosen.strategy) continue;
      own.strategy = strategy.name;
      one.others.push_back({own.strategy, advise(state, own, platform)[i]});
    }
    all.push_back(std::move(one));
  }
  return all;
}

}  // namespace snug
