#include "cli/fix_flags.h"

#include "base/text.h"
#include "cli/addon_flags.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

const Flag kOnly{"only", 0, "RULE",
                 "Fix only this: a rule's id, advice (the numbers from history) or defaults (the "
                 "policy's). Repeatable"};
const Flag kMaxReduction{"max-reduction", 0, "PERCENT",
                         "Lower no number by more than this in one run, such as 25%"};

std::vector<std::string> only_from(const Flags& flags) {
  const std::vector<std::string> names = fix_names();
  std::vector<std::string> only;
  for (const std::string& list : flags.values(kOnly)) {
    for (const std::string_view part : split(list, ',')) {
      only.push_back(lower(trim(part)));
      if (has(names, only.back())) continue;
      // The list is long, so a part of a name narrows it.
      std::vector<std::string> near = names;
      std::erase_if(near, [&](const std::string& name) { return !contains(name, only.back()); });
      throw Error("--only takes a rule, advice or defaults, not '" + excerpt(part) + "'",
                  choose_from(only.back(), near.empty() ? names : near));
    }
  }
  return only;
}

std::optional<double> max_reduction_from(const Flags& flags) {
  if (!flags.has(kMaxReduction)) return std::nullopt;
  std::string text = flags.value(kMaxReduction);
  const bool has_sign = text.ends_with('%');
  if (has_sign) text.pop_back();
  const std::optional<double> percent = parse_number(text);
  // A bare 0.25 could mean a quarter, or a quarter of a percent.
  if (percent < 0 || percent > 100 || (!has_sign && percent > 0 && percent < 1)) {
    throw bad_value(flags, kMaxReduction, "a percentage from 0 to 100", "Write it like 25%");
  }
  return *percent / 100;
}

}  // namespace

FlagGroup fix_flags() {
  Flag only = kOnly;
  only.choices = fix_names();  // Too many for its help.
  return {"What to change", {only, kMaxReduction}};
}

FixOptions fix_options_from(const Flags& flags, Warnings& warnings) {
  return {.only = only_from(flags),
          .max_reduction = max_reduction_from(flags),
          .addon = addon_from(flags, warnings)};
}

}  // namespace snug
