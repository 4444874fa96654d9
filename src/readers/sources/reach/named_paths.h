#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "sources/read/source_tree.h"

namespace snug {

// The configuration files of a checkout, and which of them a text leads to. Nothing is parsed, so
// it serves for any tool. Paths are real.
class NamedPaths {
 public:
  explicit NamedPaths(const Checkout& checkout) : checkout_(checkout) {}

  void add(const std::string& root);
  const std::set<std::string>& files() const { return files_; }

  // The files that `text`, a part of `file`, names, and those that a chart, a kustomization or a
  // folder that it names is made of. A path that is computed in part may be any that fits.
  std::set<std::string> files_named_by(std::string_view text, const std::string& file) const;

 private:
  void search(const std::string& folder, int depth);
  void add_matches(const std::string& pattern, std::set<std::string>& found) const;
  void add_folder(const std::string& folder, std::set<std::string>& found) const;
  void add_imports(std::string_view text, const std::string& file,
                   std::set<std::string>& found) const;

  const Checkout& checkout_;
  std::set<std::string> files_;
  std::set<std::string> folders_;
  std::multimap<std::string, std::string> by_name_;
};

}  // namespace snug
