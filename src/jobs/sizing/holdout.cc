#include "sizing/holdout.h"

#include <algorithm>

namespace snug {
namespace {

constexpr int kWeek = 7;

bool has_both(Days days) {
  const Aggregate all(days);
  return all.minutes.cpu > 0 && all.minutes.memory > 0;
}

}  // namespace

int whole_days(const Summary& summary) {
  return summary.days.empty() ? 0 : static_cast<int>((summary.end - 1 - summary.origin) / kDay);
}

int days_to_learn(int whole_days) { return whole_days > kWeek ? kWeek : whole_days / 2; }

std::optional<Split> split_days(const Summary& summary, int learn_days) {
  if (learn_days == 0 || summary.days.empty()) return std::nullopt;
  const Timestamp wanted = summary.origin + learn_days * kDay;
  const Timestamp first = summary.days.front().start;
  Timestamp cut = first + round_up(wanted - first - kHour, kDay);
  // Rounding up must leave a day to test on, if that leaves half a day to learn from. A week is
  // never cut short, since its weekly peak might be lost.
  if (learn_days < kWeek && cut > wanted && summary.end > wanted && summary.end - cut < kDay &&
      cut - kDay - summary.origin >= kDay / 2) {
    cut -= kDay;
  }
  const auto from = [&](Timestamp at) {
    return std::ranges::lower_bound(summary.days, at, {}, &Day::start);
  };
  const Split split{
      {summary.days.begin(), from(cut)}, {from(cut), from(wanted + kWeek * kDay)}, cut};
  return has_both(split.learn) && has_both(split.test) ? std::optional(split) : std::nullopt;
}

std::optional<Split> own_split(const Summary& summary) {
  return split_days(summary, days_to_learn(whole_days(summary)));
}

Score score(const Size& size, const Aggregate& test) {
  const Distribution& cpu = test.cpu();
  // A minute's mean is a float, which can lie just above a request that it equals.
  const double cpu_request = static_cast<double>(size.cpu) * (1 + 1e-6);
  Score made{.containers = 1,
             .reserved = {static_cast<double>(size.cpu), static_cast<double>(size.memory)},
             .used = {cpu.mean_capped_at(size.cpu), test.memory().mean_capped_at(size.memory)},
             .memory_limits = static_cast<double>(size.memory_limit),
             .cpu_demand = cpu.mean(),
             .cpu_minutes = static_cast<double>(test.minutes.cpu)};
  made.cpu_minutes_above = made.cpu_minutes * cpu.share_above(cpu_request);
  for (const Day& day : test.days) {
    if (day.usage.memory.minutes() == 0) continue;
    ++made.days;
    made.days_above_request += day.usage.memory.peak > size.memory ? 1 : 0;
    made.days_above_limit += day.usage.memory.peak > size.memory_limit ? 1 : 0;
  }
  return made;
}

}  // namespace snug
