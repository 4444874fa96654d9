#include "sources/generators/scratch_copy.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostCopiedBytes = std::uintmax_t{2} << 30;

struct TreeCopier {
  std::string root;
  std::string copy;
  std::uintmax_t bytes = 0;

  // A link into the repository leads into the copy, and any other to where it led.
  void copy_link(const fs::path& from, const fs::path& to) const {
    const std::string target = (from.parent_path() / fs::read_symlink(from)).lexically_normal();
    const std::string real = real_path(target);
    const std::string& inside = lies_in(target, root) ? target : real;
    const bool is_inside = inside == root || lies_in(inside, root);
    fs::create_symlink(is_inside ? copy + inside.substr(root.size()) : target, to);
  }

  // Each package has its own link. So a cache or a reinstall stays in the copy, and a package of
  // the team's own workspace is the copy's.
  void link_packages(const fs::path& from, const fs::path& to) const {
    fs::create_directory(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
      const std::string name = entry.path().filename();
      if (name == ".cache") continue;
      if (entry.is_symlink()) {
        copy_link(entry, to / name);
      } else if (!entry.is_directory()) {
        fs::copy_file(entry, to / name);
      } else if (name.starts_with('@')) {
        link_packages(entry, to / name);
      } else {
        fs::create_directory_symlink(entry, to / name);
      }
    }
  }

  // Enough for `git rev-parse` and `git describe`. Git never writes to an alternate.
  void copy_git(const fs::path& from, const fs::path& to) {
    fs::create_directories(to / "objects/info");
    write_file(to / "objects/info/alternates", (from / "objects").string() + "\n");
    for (const char* name : {"HEAD", "index", "packed-refs", "shallow", "refs"}) {
      if (fs::exists(from / name)) copy_entry(fs::directory_entry(from / name), to / name);
    }
  }

  void copy_entry(const fs::directory_entry& from, const fs::path& to) {
    const std::string name = from.path().filename();
    if (name == ".git") {
      if (from.is_directory()) copy_git(from, to);
    } else if (from.is_symlink()) {
      copy_link(from, to);
    } else if (from.is_regular_file()) {
      copy_regular(from, to);
    } else if (from.is_directory() && is_package_folder(from.path())) {
      link_packages(from, to);
    } else if (from.is_directory() && name != "__pycache__" && !lies_in(copy, from.path())) {
      copy_folder(from, to);
    }
  }

  void copy_folder(const fs::path& from, const fs::path& to) {
    fs::create_directory(to);
    for (const auto& entry :
         fs::directory_iterator(from, fs::directory_options::skip_permission_denied)) {
      copy_entry(entry, to / entry.path().filename());
    }
  }

  // With its time, so that make rebuilds only what an edit reaches.
  void copy_regular(const fs::directory_entry& from, const fs::path& to) {
    bytes += from.file_size();
    if (bytes > kMostCopiedBytes) {
      throw Error(shown_path(root) + " holds over 2 GiB, which is too much to copy for a trial",
                  "Run snug in a fresh checkout");
    }
    std::error_code unreadable;
    if (fs::copy_file(from, to, unreadable)) fs::last_write_time(to, from.last_write_time());
  }
};

}  // namespace

bool is_package_folder(const std::string& folder) {
  return is_one_of(last_name_of(folder), {"node_modules", ".terraform"}) ||
         is_file(folder + "/pyvenv.cfg");
}

std::string ScratchCopy::with_edits(const EditedTexts& edited,
                                    const std::function<std::string(const std::string&)>& task) {
  const std::scoped_lock lock(mutex_);
  if (copy_.empty()) {
    // Under the same name, which some generators print.
    const std::string copy = path_in(scratch_.emplace().path(), last_name_of(root_));
    try {
      TreeCopier{root_, copy}.copy_folder(root_, copy);
    } catch (const fs::filesystem_error& error) {
      throw Error(
          fmt::format("cannot copy {}: {}", shown_path(error.path1()), error.code().message()),
          "Check its permissions, and the room in the temporary folder");
    }
    copy_ = copy;
  }
  for (const std::string& real : changed_) {
    if (!edited.contains(real)) put(real, read_file(real));
  }
  changed_.clear();
  for (const auto& [real, text] : edited) {
    if (!lies_in(real, root_) || !is_file(real)) continue;
    changed_.insert(real);
    put(real, encode_like(read_file(real), text, real));
  }
  return task(copy_);
}

void ScratchCopy::put(const std::string& real, const std::string& bytes) const {
  const std::string path = copy_ + real.substr(root_.size());
  if (!lies_in(real_path(folder_of(path)) + "/", copy_) || !lies_in(real_path(path), copy_)) {
    throw Error(shown_path(real) + " is part of an installed package", "Edit its source");
  }
  write_file(path, bytes);
}

}  // namespace snug
