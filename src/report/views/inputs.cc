#include "report/views/inputs.h"

#include <fmt/format.h>

#include <algorithm>

namespace snug {
namespace {

Doc input_document(const InputRecord& input) {
  const std::string reason(trim(input.reason + " " + input.next_step));
  return Doc::map({{"type", name_of(input.type)},
                   {"kind", text_or_null(input.kind)},
                   {"name", input.name},
                   {"namespace", text_or_null(input.ns)},
                   {"file", text_or_null(input.origin.file)},
                   {"line", input.origin.line > 0 ? Doc(input.origin.line) : Doc()},
                   {"status", name_of(input.status)},
                   {"reason", text_or_null(reason)}});
}

std::ptrdiff_t count_with(std::span<const InputRecord> inputs, InputRecord::Status status) {
  return std::ranges::count(inputs, status, &InputRecord::status);
}

}  // namespace

Doc inputs_document(std::span<const InputRecord> inputs) { return list_of(inputs, input_document); }

bool is_wholly_read(std::span<const InputRecord> inputs) {
  return count_with(inputs, InputRecord::Status::kRead) == std::ssize(inputs);
}

std::string inputs_in_words(std::span<const InputRecord> inputs) {
  using enum InputRecord::Status;
  if (is_wholly_read(inputs)) {
    return inputs.size() > 1 ? fmt::format("Sources read: all {}.", inputs.size()) : "";
  }
  std::string text =
      fmt::format("Sources read: {} of {} in full", count_with(inputs, kRead), inputs.size());
  for (const InputRecord::Status status : {kValuesOnly, kUnread}) {
    const auto count = count_with(inputs, status);
    if (count > 0) text += fmt::format(", {} {}", count, name_of(status));
  }
  return text + ".";
}

void say_inputs(Section& section, std::span<const InputRecord> inputs) {
  std::string text = inputs_in_words(inputs);
  if (text.empty()) return;
  section.say(std::move(text), is_wholly_read(inputs) ? Tone::kDim : Tone::kCaution);
}

}  // namespace snug
