#pragma once

#include <span>
#include "kube/edit.h"

// Arithmetic on the paths into a document.
namespace snug {

Path first_steps(const Path& path, std::size_t count);
bool starts_with(const Path& path, const Path& front);
// How many of the path's steps lead to something.
std::size_t steps_found(const Doc& doc, const Path& path);

// The deepest place that holds them all.
Path common_path(std::span<const Path> paths);
Path common_path(std::span<const Edit> edits);

}  // namespace snug
