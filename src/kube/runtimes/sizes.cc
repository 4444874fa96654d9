#include "kube/runtimes/launch.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kLongestSize = 20;
constexpr std::size_t kLongestUse = 100;
constexpr std::string_view kNumberCharacters = "0123456789.";

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>()(text);
  }
};
using Spellings =
    std::unordered_map<std::string, std::vector<SpelledOption>, TextHash, std::equal_to<>>;

Spellings index_spellings() {
  Spellings index;
  for (const Runtime& runtime : runtimes()) {
    for (const RuntimeOption& option : runtime.options) {
      for (const std::string_view spelling : option.spellings) {
        std::string dashed(spelling);
        std::string lined(spelling);
        if (std::islower(spelling.front()) != 0) {
          std::ranges::replace(dashed, '_', '-');
          std::ranges::replace(lined, '-', '_');
        }
        index[dashed].push_back({&runtime, &option});
        if (lined != dashed) index[lined].push_back({&runtime, &option});
      }
    }
  }
  return index;
}

bool parts_words(char character) {
  static constexpr auto kParts = [] {
    std::array<bool, 256> table{};
    for (const unsigned char one : std::string_view(" \t\r\n\"'=,;\\[]&|")) table[one] = true;
    return table;
  }();
  return kParts[static_cast<unsigned char>(character)];
}

bool is_suffix(std::string_view word) {
  return word.size() == 2 && is_one_of(lower(word), {"kb", "mb", "gb", "tb"});
}

std::string size_or_use(std::string_view word) {
  if (word.empty() || word.size() > kLongestUse) return "";
  const bool is_size = word.size() <= kLongestSize && (parse_size(word, SizeUnit::kBytes) ||
                                                       parse_size(word, SizeUnit::kHexBytes));
  return is_size || variable_use(word) ? std::string(word) : "";
}

std::optional<double> parse_hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, 16);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return static_cast<double>(number);
}

// "7z -mx9" sets no heap.
bool is_old_heap_flag(std::string_view value) {
  return value.starts_with('$') || (!value.empty() && !is_digits(value));
}

// It takes a unit, and "60m" is as likely a time.
std::optional<double> size_in_flag(std::string_view flag, std::string_view value) {
  static constexpr Word kFlags[] = {"*mem*", "*heap*", "*cache*", "*buffer*"};
  if (!flag.starts_with("--") || value.empty() || value.size() > kLongestSize ||
      value.back() == 'm' || kNumberCharacters.find(value.back()) != std::string_view::npos ||
      !fits_any(kFlags, lower(flag))) {
    return std::nullopt;
  }
  const auto size = parse_size(value, SizeUnit::kBytes);
  return size >= 32.0 * kMi ? size : std::nullopt;
}

}  // namespace

std::span<const SpelledOption> options_spelled(std::string_view word) {
  static const Spellings kIndex = index_spellings();
  const auto found = kIndex.find(word);
  return found == kIndex.end() ? std::span<const SpelledOption>() : found->second;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '#' || (text[at] == ';' && (at == 0 || text[at - 1] == '\n'))) {
      at = text.find('\n', at);
    } else if (parts_words(text[at])) {
      ++at;
    } else {
      const std::size_t start = at;
      while (at < text.size() && !parts_words(text[at])) ++at;
      // The colon after a key of YAML or JSON.
      const std::size_t end = text[at - 1] == ':' ? at - 1 : at;
      if (end > start) words.push_back(text.substr(start, end - start));
    }
  }
  return words;
}

std::optional<VariableUse> variable_use(std::string_view word) {
  if (!word.starts_with('$') || word.size() < 2) return std::nullopt;
  const char closer = word[1] == '(' ? ')' : word[1] == '{' ? '}' : '\0';
  word.remove_prefix(closer == '\0' ? 1 : 2);
  const auto end = std::ranges::find_if(
      word, [](unsigned char one) { return std::isalnum(one) == 0 && one != '_'; });
  VariableUse use{.name = word.substr(0, end - word.begin())};
  use.rest = word.substr(use.name.size());
  if (closer == '\0') return use;
  const std::size_t close = use.rest.find(closer);
  if (close == std::string_view::npos) return VariableUse{};
  if (use.rest.starts_with(":-")) use.fallback = use.rest.substr(2, close - 2);
  use.rest.remove_prefix(close + 1);
  return use;
}

bool may_hold_flags(std::string_view name) {
  static constexpr Word kNames[] = {"*OPTS*", "*OPTIONS", "*ARGS", "*ARGUMENTS",
                                    "*FLAGS", "*PARAMS",  "*_MEM", "*ConfigMapKeyRef"};
  return fits_any(kNames, name);
}

Sizes find_sizes(std::string_view text) {
  text = trim(text);
  Sizes found{.whole = size_or_use(text), .is_blank = text.empty() || text == "off"};
  const std::vector<std::string_view> words = words_of(text);
  const auto word_at = [&](std::size_t index) { return index < words.size() ? words[index] : ""; };
  std::optional<double> largest_flag;
  std::string_view its_value;
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::string_view word = words[index];
    if (const auto size = size_in_flag(word, word_at(index + 1));
        size > largest_flag && (word == "--memory" || options_spelled(word.substr(2)).empty())) {
      largest_flag = size;
      its_value = word_at(index + 1);
    }
    if (const auto use = variable_use(word)) {
      if (may_hold_flags(use->name)) found.variables.emplace_back(use->name);
      continue;
    }
    std::string value;
    if (word.starts_with("-J-")) word.remove_prefix(2);  // A launcher passes it on to the JVM.
    if (word.starts_with("--")) {
      word.remove_prefix(2);
    } else if (word.starts_with('-')) {
      // The value may follow with no gap, as in -Xmx2g.
      const std::size_t start = word.starts_with("-Xm") ? 4 : word.find_first_of("0123456789$");
      if (start < word.size()) value = word.substr(start);
      word = word.substr(0, start);
    }
    if (options_spelled(word).empty()) continue;
    if (is_one_of(word, {"-mx", "-ms"}) && !is_old_heap_flag(value)) continue;
    // "memory" is a section of many files, and an option only as a flag.
    if (words[index] == "memory") continue;
    if (word == "Transient") ++index;  // Its kind of storage comes before its size.
    if (value.empty()) value = word_at(index + 1);
    if (is_suffix(word_at(index + 2))) value += word_at(index + 2);
    found.mentions.push_back({std::string(word), size_or_use(value)});
  }
  if (largest_flag) found.mentions.push_back({std::string(kSizeFlag), std::string(its_value)});
  return found;
}

std::optional<double> parse_size(std::string_view text, SizeUnit unit) {
  using enum SizeUnit;
  if (unit == kHexBytes || unit == kHexPercent) return parse_hex(text);
  const std::string_view digits = text.substr(0, text.find_first_not_of(kNumberCharacters));
  const auto number = digits.empty() ? std::nullopt : parse_number(digits);
  const std::string suffix = number ? lower(text.substr(digits.size())) : "";
  if (unit == kFraction) {
    return number >= 1 && suffix.empty() ? std::optional(100 / *number) : std::nullopt;
  }
  if (!number || suffix == "b") return number;
  if (suffix.empty() && unit == kGibibytes) return *number * kGi;
  if (suffix.empty()) return *number * (unit == kMebibytes ? kMi : unit == kPages ? 8 * kKi : 1);
  const std::size_t power = std::string_view("kmgt").find(suffix.front());
  if (unit == kPercent || power == std::string_view::npos ||
      !is_one_of(suffix.substr(1), {"", "b", "i", "ib"})) {
    return std::nullopt;
  }
  return *number * std::pow(unit == kRedisBytes && suffix.size() == 1 ? 1000 : 1024, power + 1);
}

bool Word::fits(std::string_view name) const {
  const bool open_start = text.starts_with('*');
  std::string_view core = text.substr(open_start ? 1 : 0);
  if (!core.ends_with('*')) return open_start ? name.ends_with(core) : name == core;
  core.remove_suffix(1);
  return open_start ? contains(name, core) : name.starts_with(core);
}

}  // namespace snug
