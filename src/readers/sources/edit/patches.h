#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/doc.h"
#include "kube/edit.h"

// Edits as the patches that kubectl and kustomize take. A JSON patch (RFC 6902) names a list's
// items by their place in the object.
namespace snug {

// The tokens of a JSON pointer to the path, unescaped. A named item that is not there yet is "-".
std::vector<std::string> pointer_tokens(const Doc& object, const Path& path);
std::string pointer_of(const std::vector<std::string>& tokens);

// A merge patch. Only a strategic one may have edits that run through a list's named item.
Doc merge_patch(std::span<const Edit> edits);

// The operations of a JSON patch (RFC 6902). `outline` is what is known of the object: a map that
// it lacks is made, and a named item is tested before it is edited. An index is taken on trust.
Doc json_patch(Doc outline, std::span<const Edit> edits);

// Adds the edits of an object that is known whole to a patch, which is null if it is new.
// JSON 6902 counts a list's items, so a `test` of each one's name fails the build if they move.
Doc json_patch_with(Doc patch, const Doc& built, const std::vector<Edit>& edits);

// A patch that turns the rendered object into `wanted`, as kustomize's `patches` and Flux's
// `postRenderers` take it. It is a merge, or else a list of operations, and holds only what
// differs.
Doc post_render_patch(const Doc& today, const Doc& wanted);

}  // namespace snug
