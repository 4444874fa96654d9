#pragma once

#include <string>
#include <string_view>

#include "base/doc.h"

// What a generator gives an ApplicationSet's template. With `goTemplate` it is a tree. Without, it
// is a flat map whose keys have dots. A value that only a cluster or a server knows holds `{{ }}`.
namespace snug {

// A map with this key has further keys, which are not known.
constexpr std::string_view kOtherKeys = "{{}}";

// A map of which nothing is known.
Doc open_map();

// Whether any part of it is not known.
bool is_open(const Doc& value);

// A scalar as Go prints it, to which every number is a float.
std::string as_go_prints(const Doc& scalar);

// {a: {b: [x]}} gives {a.b.0: x}.
Doc flattened(const Doc& parameters);

// Maps are merged, and anything else in `upper` replaces.
Doc laid_over(Doc lower, const Doc& upper);

// Argo CD's `normalize`.
std::string normalized_name(std::string_view name);

}  // namespace snug
