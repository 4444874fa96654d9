#include "sizing/explain.h"

#include "sizing/advise.h"
#include "sizing/strategy.h"

namespace snug {

std::vector<Explanation> explain(const Estate& estate, const Settings& settings,
                                 const std::string& container) {
  std::vector<Explanation> all;
  for (const Advice& advice : advise(estate, settings)) {
    all.push_back({{settings.strategy, advice}, {}, estate.history.find(advice.key)});
  }
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.name == settings.strategy) continue;
    Settings other = settings;
    other.strategy = strategy.name;
    const std::vector<Advice> rows = advise(estate, other);
    for (std::size_t i = 0; i < rows.size(); ++i)
      all[i].others.push_back({other.strategy, rows[i]});
  }
  std::erase_if(all, [&](const Explanation& one) {
    return !container.empty() && one.chosen.advice.key.container != container;
  });
  return all;
}

}  // namespace snug
