#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "sources/reach/reach.h"

namespace snug {
namespace {

std::vector<std::string> name_words(std::string_view text) {
  std::string spaced = lower(text);
  std::ranges::replace_if(
      spaced, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(spaced, ' ')) {
    // "non-prod" must not pass for "prod".
    if (!words.empty() && is_one_of(words.back(), {"non", "pre"}) && word.starts_with("prod")) {
      words.back() += "prod";
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

bool names_production(std::string_view text) {
  return has_word(text, {"prod", "production", "prd"});
}

bool names_rehearsal(std::string_view text) {
  return has_word(
      text, {"staging", "stage", "stg", "dev", "development", "qa", "uat", "nonprod", "preprod"});
}

}  // namespace

bool has_word(std::string_view text, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(name_words(text),
                             [&](std::string_view word) { return has(wanted, word); });
}

bool is_example(std::string_view path) {
  return has_word(path, {"example", "examples", "sample", "samples", "ci", "tests", "testdata",
                         "docs", "crds", "templates"});
}

bool names_environment(std::string_view text) {
  return names_production(text) || names_rehearsal(text);
}

bool are_other_environments(std::string_view one, std::string_view other) {
  return names_environment(one) && names_environment(other) &&
         names_production(one) != names_production(other) &&
         names_rehearsal(one) != names_rehearsal(other);
}

}  // namespace snug
