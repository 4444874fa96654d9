#include "report/views/trail.h"

#include <gmock/gmock.h>

#include <map>

#include "report/views/advice.h"

namespace snug::trail_view_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Timestamp kNow = 100 * kDay;

Resources cpu(std::int64_t millicores) { return {.requests = {millicores, kGi}}; }

Advice row(const std::string& name, std::int64_t current, std::int64_t suggested) {
  return {.key = {{"shop", name, "Deployment"}, "app"},
          .current = cpu(current),
          .suggested = cpu(suggested)};
}

std::vector<std::string> lines_of(const Section& section) {
  return mapped(std::get<Table>(section.blocks.back()).rows, [](const Row& cells) {
    return join(mapped(cells,
                       [](const Cell& cell) {
                         return cell.before.empty() ? cell.text : cell.before + ">" + cell.text;
                       }),
                " ");
  });
}

TEST(TrailView, ComparesWithWhatHeldAWeekAgo) {
  const std::map<std::string, std::vector<TrailPoint>> trails = {
      {"taken",
       {{kNow - 30 * kDay, cpu(900), cpu(900)},
        {kNow - 8 * kDay, cpu(900), cpu(200)},
        {kNow - kDay, cpu(200), cpu(200)}}},
      {"edited", {{kNow - 9 * kDay, cpu(900), cpu(200)}}},
      {"moved", {{kNow - 9 * kDay, cpu(900), cpu(200)}}},
      {"drifted", {{kNow - 9 * kDay, cpu(900), cpu(200)}}},
      {"young", {{kNow - kDay, cpu(900), cpu(200)}}}};
  ClusterState state(History{.window = {0, kNow}}, Scope{});
  const std::vector<Advice> rows = {row("taken", 200, 200), row("edited", 500, 200),
                                    row("moved", 900, 220), row("drifted", 900, 219),
                                    row("young", 900, 200)};
  EXPECT_THAT(trail_until_now(rows[0], state), IsEmpty());
  state.trail_of = [&](const ContainerKey& key) { return trails.at(key.workload.name); };
  EXPECT_THAT(lines_of(changes_section(pointers_to(rows), state)),
              ElementsAre("shop/taken app Advice taken 900m>200m 200m 1Gi 1Gi",
                          "shop/edited app Requests changed 900m>500m 200m 1Gi 1Gi",
                          "shop/moved app Advice changed 900m 200m>220m 1Gi 1Gi",
                          "shop/young app New 900m 200m 1Gi 1Gi"));
  EXPECT_EQ(week_in_words(trail_until_now(rows[0], state)),
            "Since " + format_time(kNow - 7 * kDay) + ", the CPU request went from 900m to 200m.");
  EXPECT_EQ(week_in_words(trail_until_now(rows[4], state)),
            "Since " + format_time(kNow - kDay) + ", its requests and advice are the same.");
}

TEST(TrailView, AHeldCutIsShownWithItsReasonAndIsNotInTheCopy) {
  std::vector<Advice> rows = {row("held", 900, 900), row("free", 900, 200)};
  rows[0].provisional = cpu(150);
  rows[0].held = {{Resource::kCpu, "under a week", "It needs a week."}};
  EXPECT_THAT(lines_of(waiting_section(pointers_to(rows))),
              ElementsAre("shop/held app CPU request 900m 150m It needs a week."));
  EXPECT_THAT(std::get<Code>(yaml_section(rows[0]).blocks.at(1)).text, HasSubstr("cpu: 900m"));
}

}  // namespace snug::trail_view_test
