#include "kube/jvm.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace snug {
namespace {

// The JVM's sizes: digits and then k, m, g or t in either case, all binary.
Amount parse_size(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::string unit = lower(text.substr(digits.size(), 1));
  if (unit.empty() || !contains("kmgt", unit)) return parse_units(digits);
  return parse_units(std::string(digits) + static_cast<char>(std::toupper(unit[0])) + "i");
}

// What follows the last use of a flag, since the JVM takes the last.
std::optional<std::string_view> after_last(std::string_view text, std::string_view flag) {
  const auto at = text.rfind(flag);
  if (at == std::string_view::npos) return std::nullopt;
  return text.substr(at + flag.size());
}

void read_flags(std::string_view text, JvmHeap& heap) {
  if (!contains(text, "-X")) return;
  for (const std::string_view flag : {"-Xmx", "-XX:MaxHeapSize="}) {
    // Which variable wins depends on the image's start script, so the largest is the safe reading.
    if (const auto rest = after_last(text, flag)) {
      heap.max_bytes = std::max(heap.max_bytes, parse_size(*rest));
    }
  }
  if (const auto rest = after_last(text, "-XX:MaxRAMPercentage=")) {
    const auto percent = parse_number(rest->substr(0, rest->find_first_not_of("0123456789.")));
    if (percent > 0 && percent <= 100) heap.percent_of_limit = percent;
  }
}

}  // namespace

JvmHeap read_jvm_heap(const Doc& container) {
  JvmHeap heap;
  for (const Doc& variable : container["env"]) read_flags(variable["value"].text(), heap);
  read_flags(join(container["command"].texts(), " ") + " " + join(container["args"].texts(), " "),
             heap);
  if (heap.max_bytes) heap.percent_of_limit.reset();
  return heap;
}

}  // namespace snug
