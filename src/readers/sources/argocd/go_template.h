#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Enough of Go's template syntax to tell what an action needs.
namespace snug {

// What stands between `{{` and `}}`.
struct GoAction {
  // In the template, with the braces and with any space that `{{-` and `-}}` trim.
  std::size_t begin = 0;
  std::size_t end = 0;
  // Parts of the template: `index`, `.path.segments`, `$name`, `"text"`, `1`, `|`, `(`.
  std::vector<std::string_view> words;

  // Whether it has a meaning without the actions around it.
  bool stands_alone() const;
};

// An action that is not closed runs to the end, and has no words.
std::vector<GoAction> go_actions_in(std::string_view text);

// The keys that a word follows: {"a", "b"} for `.a.b` and `$.a.b`, and none for `.` and `$`.
bool is_field_word(std::string_view word);
std::vector<std::string> keys_of_field(std::string_view word);

}  // namespace snug
