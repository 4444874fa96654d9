#pragma once

#include <string>
#include <vector>

// Paths as plain text. They keep the user's spelling, so that a finding names a file as they would.
namespace snug {

bool is_folder(const std::string& path);
bool is_file(const std::string& path);

// A file that is cheap to read on the chance that it matters.
bool is_small_file(const std::string& path);
bool has_manifest_extension(const std::string& path);
// Both are real paths.
bool lies_in(const std::string& path, const std::string& folder);

// With no links or dots: the same for every path to one file.
std::string real_path(const std::string& path);
// A real path, without the working folder if it lies in that.
std::string from_working_folder(const std::string& real);

// The same, fit to print.
std::string shown_path(const std::string& real);
// `relative` may climb with "..", and may be absolute.
std::string path_in(const std::string& folder, const std::string& relative);
std::string folder_of(const std::string& path);
std::string last_name_of(const std::string& path);

// The folder that holds the path, then the one above, up to the root of its repository.
std::vector<std::string> folders_above(const std::string& path);

// Sorted, and without hidden folders. Throws Error.
std::vector<std::string> list_folder(const std::string& folder);

}  // namespace snug
