#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/doc.h"

namespace snug {

struct FileChange {
  std::string path;                   // The real one, with links followed.
  std::optional<std::string> before;  // Its bytes. Nothing if the file is new.
  std::string after;
};

// Files as they would be after the edits so far. Nothing here writes to a disk, and a copy is a
// point to go back to.
class Drafts {
 public:
  // As UTF-8 with no byte-order mark; empty if there is no such file. Throws Error for a file that
  // cannot be edited, such as a compressed one.
  const std::string& text(const std::string& path) { return draft_of(path).text; }
  // The same before any edit.
  std::string original_text(const std::string& path);
  void set_text(const std::string& path, std::string text) {
    draft_of(path).text = std::move(text);
  }

  // Gives each document of a file to `change`, and rewrites those that it alters. A file with no
  // document gives one null. Documents that do not parse are passed over. If this throws Error, the
  // draft is as it was.
  void edit_documents(const std::string& path, const std::function<void(Doc&)>& change);

  // The files that differ, by path, each in its own encoding.
  std::vector<FileChange> changes() const;
  // The same as text, by real path.
  std::shared_ptr<const std::map<std::string, std::string>> texts() const;

 private:
  struct Draft {
    std::optional<std::string> bytes;
    std::string text;
  };
  Draft& draft_of(const std::string& path);

  std::map<std::string, Draft> drafts_;
};

using WallTime = std::chrono::system_clock::time_point;

// Some of the files may have an `interim` content, which all get before any gets its last.
std::vector<const FileChange*> replacements_in_order(std::span<const FileChange> files,
                                                     std::span<const FileChange> interim);

// Writes all of the files or none: each is on the disk beside its place before the first is
// replaced. A file that was touched since `read_from`, or that has hard links, is refused. Missing
// folders are made. `on_saved` hears of each file at once, so that even a killed run has said which
// are new. An Error says so too.
void save_files(std::span<const FileChange> files, std::span<const FileChange> interim,
                WallTime read_from, const std::function<void(const std::string& path)>& on_saved);

}  // namespace snug
