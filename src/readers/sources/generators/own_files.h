#pragma once

#include <set>
#include <string>
#include <vector>

#include "sources/read/manifests.h"

namespace snug {

// The real folder beyond which a source may name no file: its repository, or with none the widest
// of the working folder and the folders of -f that hold it.
std::string boundary_of(const std::string& path, const ManifestOptions& options);

// Reads the files that a source names, and remembers them.
class OwnFiles {
 public:
  OwnFiles(const std::string& source, const ManifestOptions& options)
      : options_(options), boundary_(boundary_of(source, options)) {}

  const ManifestOptions& options() const { return options_; }
  const std::string& boundary() const { return boundary_; }
  // Real paths.
  const std::set<std::string>& read() const { return read_; }

  // Whether it exists within the boundary, with links followed, and is not Git's own.
  bool holds(const std::string& path) const;
  // The files that it holds and that match a shell's pattern, sorted.
  std::vector<std::string> matching(const std::string& folder, const std::string& pattern) const;
  // As it is edited. Throws Error for a file that it does not hold.
  std::string text(const std::string& path);

 private:
  const ManifestOptions& options_;
  std::string boundary_;
  std::set<std::string> read_;
};

}  // namespace snug
