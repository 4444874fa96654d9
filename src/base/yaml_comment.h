#pragma once

#include <string>
#include <string_view>

namespace snug {

// A paragraph as wrapped YAML comment lines. Nothing in `text` can end the comment.
std::string yaml_comment(std::string_view text, std::size_t indent = 0);

}  // namespace snug
