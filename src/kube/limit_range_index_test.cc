#include "kube/limit_range_index.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "kube/admission.h"
#include "kube/neighbours.h"

namespace snug::limit_range_index_test {

std::string any_bundle() { return *rc::gen::element<std::string>("/a/x", "/a/y", "/b/x"); }

LimitRange any_range() {
  const auto amount = [] {
    return *rc::gen::inRange(0, 4) == 0 ? Amount(*rc::gen::inRange(1, 9)) : Amount();
  };
  LimitRangeItem item{.per_pod = *rc::gen::arbitrary<bool>()};
  for (const Resource which : kResources) {
    item.min[which] = amount();
    item.max[which] = amount();
    item.max_ratio[which] = amount();
    item.defaults.requests[which] = amount();
    item.defaults.limits[which] = amount();
  }
  return {{.ns = "shop", .name = std::to_string(*rc::gen::inRange(0, 200)), .bundle = any_bundle()},
          {item}};
}

RC_GTEST_PROP(LimitRangeIndex, AdmitsAsAllTheNeighboursWould, ()) {
  std::vector<LimitRange> ranges(*rc::gen::inRange(0, 80));
  std::vector<const LimitRange*> all;
  for (LimitRange& range : ranges) all.push_back(&(range = any_range()));
  const Meta own{.bundle = any_bundle()};
  const std::vector definitions{&own};
  const auto expected = neighbours_of(own, definitions, all);
  const auto found = LimitRangeIndex(ranges).ranges_for("shop", own, definitions);

  RC_ASSERT(admitted(Resources{}, found) == admitted(Resources{}, expected));
  const auto sources = [](const Allowed& allowed) {
    const auto of = [](const auto& bound) { return bound ? bound->range : nullptr; };
    return std::array{of(allowed.min), of(allowed.max), of(allowed.max_ratio),
                      of(allowed.default_limit)};
  };
  for (const Resource which : kResources) {
    for (const bool per_pod : {false, true}) {
      const bool agree = sources(allowed_by(found, which, per_pod)) ==
                         sources(allowed_by(expected, which, per_pod));
      RC_ASSERT(agree);
    }
  }
}

}  // namespace snug::limit_range_index_test
