#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/edit.h"

// The fields in which a built object must change, and how a patch names them.
namespace snug {

inline bool is_list_step(const Step& step) { return step.item || step.index; }
Path first_steps(const Path& path, std::size_t count);
bool starts_with(const Path& path, const Path& front);
// How many of the path's steps lead to something.
std::size_t steps_found(const Doc& doc, const Path& path);

// One edit for each value that differs. A list that loses an item, or gains one with no name, is
// one value.
std::vector<Edit> field_edits(const Doc& built, const Doc& wanted);

// Where `built` is not as `wanted`, if anywhere. Two side effects of a patch, which mean nothing to
// a cluster, pass: it drops nulls, and leaves an empty map where it removed the last key.
std::optional<Path> first_mismatch(const Doc& wanted, const Doc& built,
                                   const std::vector<Edit>& edits);

// Whether a strategic merge patch can name the field alone. It replaces most lists whole.
bool merges_at(const Doc& object, const Path& path);

// The tokens of a JSON pointer to the path, unescaped. An item that is not there yet is "-".
std::vector<std::string> pointer_tokens(const Doc& object, const Path& path);
std::string pointer_of(const std::vector<std::string>& tokens);

}  // namespace snug
