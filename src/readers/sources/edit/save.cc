#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <set>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/interrupt.h"
#include "base/os/staged_file.h"
#include "base/os/system.h"
#include "base/text.h"
#include "sources/edit/drafts.h"

namespace snug {
namespace {

namespace fs = std::filesystem;

// The bytes that were edited were read after the history, which can take minutes. So the time of
// the last change counts too, unless it lies ahead: that is another machine's clock.
bool has_changed(const FileChange& file, WallTime read_from) {
  const auto changed = last_change_ns(file.path);
  if (!changed) return file.before.has_value();
  const std::chrono::sys_time<std::chrono::nanoseconds> touched{std::chrono::nanoseconds(*changed)};
  return (touched > read_from && touched <= std::chrono::system_clock::now()) ||
         file.before != read_file(file.path);
}

// Those that are still empty in the end are removed again.
class NewFolders {
 public:
  NewFolders() = default;
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders() {
    std::error_code ignored;
    for (const fs::path& folder : made_) fs::remove(folder, ignored);
  }

  void make(const fs::path& folder) {
    std::error_code failed;
    if (fs::exists(folder, failed) || !folder.has_relative_path()) return;
    make(folder.parent_path());
    if (!fs::create_directory(folder, failed) && failed) {
      throw Error(fmt::format("cannot make the folder {}: {}", folder.string(), failed.message()),
                  "Check its permissions");
    }
    made_.push_front(folder);
  }

 private:
  std::list<fs::path> made_;
};

// A new file would take the place of only one of its names, and writing in place can be cut short.
void refuse_hard_links(const FileChange& file) {
  struct stat status {};
  if (stat(file.path.c_str(), &status) != 0 || status.st_nlink < 2) return;
  throw Error(file.path + " has hard links, which replacing it would break",
              "Every file is unchanged. Make the other names symbolic links or copies, or make "
              "the edit by hand");
}

std::string names_of(std::span<const FileChange* const> files) {
  std::set<std::string> names;
  for (const FileChange* file : files) names.insert(file->path);
  return names.empty() ? "none" : join(names, ", ");
}

}  // namespace

std::vector<const FileChange*> replacements_in_order(std::span<const FileChange> files,
                                                     std::span<const FileChange> interim) {
  std::vector<const FileChange*> steps;
  // A kustomization must never name a patch that is not there yet.
  const auto add = [&](std::span<const FileChange> round, const auto& is_needed) {
    for (const bool is_new : {true, false}) {
      for (const FileChange& file : round) {
        if (file.before.has_value() != is_new && is_needed(file)) steps.push_back(&file);
      }
    }
  };
  add(interim, [&](const FileChange& file) {
    return std::ranges::count(files, file.path, &FileChange::path) > 0;
  });
  add(files, [&](const FileChange& file) {
    const auto earlier = std::ranges::find(interim, file.path, &FileChange::path);
    return earlier == interim.end() || earlier->after != file.after;
  });
  return steps;
}

void save_files(std::span<const FileChange> files, std::span<const FileChange> interim,
                WallTime read_from, const std::function<void(const std::string& path)>& on_saved) {
  std::ranges::for_each(files, refuse_hard_links);
  const std::vector<const FileChange*> steps = replacements_in_order(files, interim);
  const SignalsHeld held;
  NewFolders folders;
  std::list<StagedFile> staged;
  try {
    for (const FileChange* file : steps) {
      folders.make(fs::path(file->path).parent_path());
      staged.emplace_back(file->path, file->after);
    }
  } catch (const Error& error) {
    throw Error(error.cause(),
                "Every file is unchanged. Check the permissions and the free space, and run again");
  }
  for (const FileChange& file : files) {
    if (!has_changed(file, read_from)) continue;
    throw Error(file.path + " changed while snug ran", "snug wrote no file. Run it again");
  }
  std::set<std::string> told;
  for (std::size_t saved = 0; StagedFile & file : staged) {
    try {
      file.commit();
    } catch (const Error& error) {
      throw Error(error.cause(),
                  fmt::format("New: {}. Still old: {}. Run again before you apply any of them",
                              names_of(std::span(steps).first(saved)),
                              names_of(std::span(steps).subspan(saved))));
    }
    const std::string& path = steps[saved++]->path;
    if (told.insert(path).second) on_saved(path);
  }
}

}  // namespace snug
