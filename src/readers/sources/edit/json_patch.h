#pragma once

#include <string>
#include <vector>
#include "kube/edit.h"

// The parts of a JSON patch (RFC 6902), which names a list's items by their place in `object`.
namespace snug {

// The tokens of a JSON pointer to the path, unescaped. A named item that is not there yet is "-".
std::vector<std::string> pointer_tokens(const Doc& object, const Path& path);
std::string pointer_of(const std::vector<std::string>& tokens);

// `value` is null for "remove".
Doc patch_operation(const char* verb, const Doc& object, const Path& path, const Doc* value);

// Makes the patch fail unless `value` is at `path`. A test that it has already is not repeated.
void add_test(Doc& patch, const Doc& object, const Path& path, const Doc& value);

}  // namespace snug
