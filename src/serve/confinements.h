#pragma once

#include <list>
#include <mutex>

#include "engine/narrowing.h"
#include "serve/throttles.h"
#include "serve/view.h"

namespace snug {

// Narrows the service's status to a viewer. A page asks many times, so the parts of the latest
// answer are kept for a while: together no more rows than the whole has. Safe from any thread.
class Confinements {
 public:
  explicit Confinements(const Policy& policy) : policy_(policy) {}

  // Those that a viewer's rights are asked about. Empty with no answer.
  std::shared_ptr<const Namespaces> candidates(const std::shared_ptr<const Answer>& answer);

  ServiceStatus status_for(const ServiceStatus& whole, const Namespaces& visible);

  // Frees the parts of older answers, and those that nobody has asked for lately.
  void tidy(const std::shared_ptr<const Answer>& latest);

 private:
  struct Kept {
    std::weak_ptr<const Answer> whole;
    Namespaces visible;
    std::shared_ptr<const Answer> part;
    ServiceClock::time_point used;
  };

  std::shared_ptr<const Answer> part_of(const std::shared_ptr<const Answer>& whole,
                                        const Namespaces& visible);

  const Policy& policy_;
  std::mutex mutex_;
  std::weak_ptr<const Answer> listed_;
  std::shared_ptr<const Namespaces> candidates_;
  std::list<Kept> kept_;  // The last to be used is first.
};

}  // namespace snug
