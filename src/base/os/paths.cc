#include "base/os/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace snug {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_small_file(const std::string& path) {
  constexpr std::uintmax_t kSmallFileBytes = 16 << 20;
  std::error_code ignored;
  return is_file(path) && fs::file_size(path, ignored) <= kSmallFileBytes;
}

bool has_manifest_extension(const std::string& path) {
  const std::string name = lower(path);
  return name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
}

bool lies_in(const std::string& path, const std::string& folder) {
  return folder == "/" || path.starts_with(folder + "/");
}

std::string real_path(const std::string& path) {
  std::error_code failed;
  const fs::path real = fs::canonical(path, failed);
  return failed ? path : real.string();
}

std::string from_working_folder(const std::string& real) {
  const std::string here = real_path(".");
  if (real == here) return ".";
  return real.starts_with(here + "/") ? real.substr(here.size() + 1) : real;
}

std::string path_in(const std::string& folder, const std::string& relative) {
  const fs::path joined = fs::path(folder) / relative;
  std::string plain = joined.lexically_normal().string();
  if (plain.size() > 1 && plain.ends_with('/')) plain.pop_back();
  // After a link, ".." is not the folder that the text suggests.
  const std::string real = contains(joined.string(), "..") ? real_path(joined) : "";
  return real.empty() || real == joined || real == real_path(plain) ? plain : real;
}

std::string folder_of(const std::string& path) {
  if (is_folder(path)) return path_in(path, "..");
  const std::string folder = fs::path(path).parent_path().string();
  return folder.empty() ? "." : folder;
}

std::string last_name_of(const std::string& path) { return fs::path(path).filename().string(); }

std::vector<std::string> folders_above(const std::string& path) {
  std::vector<std::string> folders;
  std::error_code ignored;
  for (std::string at = path; !fs::exists(fs::path(at) / ".git", ignored);) {
    std::string above = folder_of(at);
    if (!is_folder(above) || real_path(above) == real_path(at)) break;
    folders.push_back(at = std::move(above));
  }
  return folders;
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code failed;
  for (fs::directory_iterator entry(folder, failed), end; !failed && entry != end;
       entry.increment(failed)) {
    const std::string name = entry->path().filename().string();
    std::string path = path_in(folder, name);
    if (!name.starts_with('.') || !is_folder(path)) paths.push_back(std::move(path));
  }
  if (failed) {
    throw Error(fmt::format("cannot read the folder {}: {}", printable(folder), failed.message()),
                "Check its permissions");
  }
  std::ranges::sort(paths);
  return paths;
}

std::string shown_path(const std::string& real) { return printable(from_working_folder(real)); }

}  // namespace snug
