#include "serve/confinements.h"

#include "base/text.h"

namespace snug {
namespace {

constexpr std::chrono::minutes kPartIsKept(1);
constexpr std::size_t kMostPartsKept = 64;

// A warning can name anything, so only one whose words are fixed is passed on.
Answer confined_answer(const Answer& whole, const Namespaces& visible, const Policy& policy) {
  Answer part{std::make_shared<Analysis>(confined(*whole.analysis, visible, policy))};
  part.as_of = whole.as_of;
  if (has(whole.warnings.messages, kSampledWarning)) part.warnings.add(kSampledWarning);
  if (whole.warnings.incomplete) {
    part.warnings.add_failure(
        "a read failed, so something may be missing. The service's log has the cause.");
  }
  return part;
}

}  // namespace

std::shared_ptr<const Namespaces> Confinements::candidates(
    const std::shared_ptr<const Answer>& answer) {
  if (!answer) return std::make_shared<const Namespaces>();
  const std::lock_guard lock(mutex_);
  if (listed_.lock() != answer) {
    candidates_ = std::make_shared<const Namespaces>(namespaces_of(*answer->analysis));
    listed_ = answer;
  }
  return candidates_;
}

ServiceStatus Confinements::status_for(const ServiceStatus& whole, const Namespaces& visible) {
  return {.answer = whole.answer ? part_of(whole.answer, visible) : nullptr,
          .failure = whole.failure.empty() ? "" : "The service's log has the cause."};
}

std::shared_ptr<const Answer> Confinements::part_of(const std::shared_ptr<const Answer>& whole,
                                                    const Namespaces& visible) {
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find_if(
      kept_, [&](const Kept& one) { return one.whole.lock() == whole && one.visible == visible; });
  if (known != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, known);
    known->used = ServiceClock::now();
    return known->part;
  }
  lock.unlock();
  auto part = std::make_shared<const Answer>(confined_answer(*whole, visible, policy_));
  lock.lock();
  kept_.push_front({whole, visible, part, ServiceClock::now()});
  std::size_t rows = 0;
  std::size_t parts = 0;
  std::erase_if(kept_, [&](const Kept& one) {
    rows += one.part->analysis->advice.rows.size();
    return ++parts > kMostPartsKept || rows > whole->analysis->advice.rows.size();
  });
  return part;
}

void Confinements::tidy(const std::shared_ptr<const Answer>& latest) {
  const std::lock_guard lock(mutex_);
  std::erase_if(kept_, [&](const Kept& one) {
    return one.whole.lock() != latest || ServiceClock::now() - one.used > kPartIsKept;
  });
}

}  // namespace snug
