#pragma once

#include <initializer_list>
#include <string_view>

// What the name of a file, a namespace or a context says about its environment.
namespace snug {

// Whether one of `wanted` stands in the text, between anything but letters and digits.
bool has_word(std::string_view text, std::initializer_list<std::string_view> wanted);

bool names_environment(std::string_view text);

// Whether one is plainly production's, and the other is plainly not.
bool are_other_environments(std::string_view one, std::string_view other);

}  // namespace snug
