#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/doc.h"
#include "sizing/advice.h"

// What a result is of, and what it rests on, in the same words for every format.
namespace snug {

// The first sentence of a result of `snug demo`.
constexpr std::string_view kSampleNotice = "A sample cluster with generated data.";

// Sets `source`, `window` and `data_span`.
void add_history_keys(Doc& document, const History& history, std::optional<Window> span);

// A sentence on those keys. Empty if the document lacks them.
std::string history_in_words(const Doc& document);
std::string history_in_words(const History& history, std::optional<Window> span);

// "prod · only in shop, data · read 2026-03-09 14:00 UTC"
std::string scope_in_words(const Doc& document);

}  // namespace snug
