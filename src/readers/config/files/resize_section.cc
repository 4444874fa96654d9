#include "base/text.h"
#include "config/files/schema.h"
#include "config/policy.h"

namespace snug::policy {
namespace {

Type<Seconds> length_of_time() {
  return {Doc::map({{"type", "string"}}), [](const Value& value) {
            const auto length = parse_duration(value.doc.text());
            if (!(length > 0))
              throw value.wrong("a length of time", "Write it like 90s, 10m or 1d");
            return *length;
          }};
}

Type<int> count_from_one() {
  return {Doc::map({{"type", "integer"}, {"minimum", 1}, {"maximum", kMaxCount}}),
          [](const Value& value) {
            const auto number = value.doc.integer();
            if (!(number >= 1) || number > kMaxCount) {
              throw value.wrong("a whole number from 1 to a million", "Write it like 4");
            }
            return static_cast<int>(*number);
          }};
}

// Always with its namespace, so that no name opts in more than was meant.
Type<Pattern> namespace_and_workload() {
  return {text().schema, [](const Value& value) {
            const std::string name = text().read(value);
            const auto parts = split(name, '/');
            if (parts.size() != 2 || has(parts, "")) {
              throw value.wrong("NAMESPACE/WORKLOAD", "Write it like shop/api, or shop/*");
            }
            return Pattern{{std::string(parts[0]), std::string(parts[1]), "*"}, value.doc.line()};
          }};
}

}  // namespace

Field<Policy> resize_section() {
  using Own = ResizePolicy;
  return field<Policy>(
      "resize", "How snug resize and snug serve --resize change running pods.",
      map_of<Own>({
          field<Own>("workloads",
                     "Workloads that may be resized without the annotation, as NAMESPACE/WORKLOAD.",
                     list_of(namespace_and_workload(), "Write it like [shop/api]"),
                     &Own::workloads),
          field<Own>("soak", "How long the first pod is watched before the others follow.",
                     length_of_time(), &Own::soak),
          field<Own>("coolDown", "How long nothing of a workload is lowered after a pod failed.",
                     length_of_time(), &Own::cool_down),
          field<Own>("pendingTimeout", "How long a node may take before a resize is withdrawn.",
                     length_of_time(), &Own::pending_timeout),
          field<Own>("podsPerMinute", "The most pods to lower in a minute, and the most to raise.",
                     count_from_one(), &Own::pods_per_minute),
          field<Own>("maxGrowth",
                     "A limit grows to at most this many times what the pod began with.",
                     count_from_one(), &Own::max_growth),
      }),
      &Policy::resize);
}

}  // namespace snug::policy
