#pragma once

#include <span>
#include <string>
#include <string_view>

#include "config/settings.h"
#include "sizing/advice.h"
#include "sizing/strategy.h"

namespace snug {

constexpr std::string_view kSetByHold = "held, so unchanged";

// One container's advice while the steps of sizing work on it.
struct Draft {
  Settings settings;  // This container's own.
  const Strategy& strategy;
  const Workload& workload;
  const Container& container;
  const Summary& summary;  // Empty if there is no history.
  Window window;
  const Inventory& inventory;
  Timestamp read_at = 0;  // Of the objects.
  Advice advice;
  // No later step may go under these, not even to leave a small difference alone.
  Resources least;
  std::vector<Hold> holds;        // Of the request and the limit.
  std::vector<Hold> limit_holds;  // Of the memory limit alone.

  const Resources& current() const { return advice.current; }
  Resources& suggested() { return *advice.suggested; }
  // The suggestion, or else today's.
  const Resources& next() const { return advice.suggested ? *advice.suggested : advice.current; }
  // False for a container that only some of the workload's other pods have.
  bool is_in_pod() const { return workload.spec.find(container.name) != nullptr; }
  bool on_fargate() const { return advice.fargate.has_value(); }
  bool runs_to_completion() const { return workload.is_batch || container.role == Role::kInit; }
  // Whether history or a kill gave its request.
  bool is_measured(Resource which) const;
  bool is_held(Resource which) const;
  const UnreadLimits* unread_limits() const;  // Of its namespace, or null.
  bool has_tie(CpuLimitTie::Kind kind) const;
  MemoryLimitRule memory_limit_rule() const;
  Bounds bounds() const { return {strategy, settings}; }

  // The resource is not lowered. The row says so only if it would have been.
  void hold(Resource which, std::string label, std::string reason);
  // The memory limit is neither lowered nor added, even if the user asks for that.
  void hold_limit(std::string label, std::string reason);

  // Tells the user of a number that does stay.
  void say_held(Hold hold);

  // `harm` is a danger that has come true.
  void harm(std::string label, std::string text, Reason::Topic topic = {});
  void danger(std::string label, std::string text, Reason::Topic topic = {});
  void caution(std::string label, std::string text, Reason::Topic topic = {});
  void note(std::string label, std::string text);

  // Both also record the amount in `least`, and say whether the number moved. An unset limit is
  // higher than any amount, and stays.
  bool raise_request(Resource which, std::int64_t amount, SetBy set_by);
  bool raise_limit(Resource which, std::int64_t amount, SetBy set_by);
  void set_request(Resource which, Amount amount, SetBy set_by);
  void set_limit(Resource which, Amount amount, SetBy set_by);
};

// Raises the measured requests by one factor until the sum is reached, each at most to today's if
// `only_cuts_less`.
void share_out(std::span<Draft* const> counted, Resource which, std::int64_t sum,
               bool only_cuts_less, const std::string& set_by);

}  // namespace snug
