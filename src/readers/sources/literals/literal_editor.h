#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/edit/patcher.h"
#include "sources/graph/rendering.h"

// Edits a number where it stands, in whatever language: in a template, a subchart, a variable, the
// values of a chart that declares Applications, or a program's source.
namespace snug {

enum class LiteralTurn : std::uint8_t {
  // Before the source's own editor, for numbers that stand in a file which that would not edit but
  // override. A change is made whole, or left to that editor.
  kFirst,
  // For what is left. A literal that feeds several containers then gets the largest need.
  kLast,
};

// Whether its object may be made from files other than the one that defines it.
bool may_have_literals(const Change& change, const SourceTree& sources);

// One for each change, in order. Nothing where this has no more to say than the source's own
// editor. `today` has the drafts, and only verified edits are added to those.
std::vector<std::optional<ChangeOutcome>> edit_literals(std::span<const Change* const> changes,
                                                        LiteralTurn turn, const Rendering& today,
                                                        const PatchInput& input, Drafts& drafts);

// "FILE:LINE" of each CPU limit in the team's charts that no container gets, since it stands in a
// branch or a subchart that the values turn off.
std::vector<std::string> find_unrendered_cpu_limits(const SourceTree& sources,
                                                    const Drafts& drafts);

}  // namespace snug
