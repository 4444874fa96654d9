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

// Kubernetes fills in $(NAME), and a start script's shell ${NAME}.
void expand_variables(std::string& text, const Doc& variables) {
  constexpr std::size_t kLongestSize = 20;  // Which also bounds how far the text can grow.
  for (const Doc& variable : variables) {
    const std::string& name = variable["name"].text();
    const std::string& value = variable["value"].text();
    if (value.empty() || value.size() > kLongestSize || contains(value, "$")) continue;
    for (const std::string& use : {"$(" + name + ")", "${" + name + "}"}) {
      for (auto at = text.find(use); at != std::string::npos; at = text.find(use, at)) {
        text.replace(at, use.size(), value);
      }
    }
  }
}

void read_flags(std::string text, const Doc& variables, JvmHeap& heap) {
  if (!contains(text, "-X")) return;
  expand_variables(text, variables);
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
  const Doc& variables = container["env"];
  for (const Doc& variable : variables) read_flags(variable["value"].text(), variables, heap);
  read_flags(join(container["command"].texts(), " ") + " " + join(container["args"].texts(), " "),
             variables, heap);
  if (heap.max_bytes) heap.percent_of_limit.reset();
  return heap;
}

}  // namespace snug
