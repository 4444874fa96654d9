#pragma once

#include <map>
#include <string>

#include "sources/read/source_tree.h"

namespace snug {

// Which files may be edited on the word of the graph alone, since it has all that rests on them.
class EditableFiles {
 public:
  explicit EditableFiles(const SourceTree& sources) : sources_(sources) {}

  // Whole sentences, with the next step. Empty if it may be edited. The path is real.
  const std::string& why_not(const std::string& file) const;

  // Whether the graph has every way in which this one deploys.
  bool is_followed(const Deployer& deployer) const;

 private:
  // Something that uses the file, and is not in the graph. Empty if there is none.
  const std::string& outside_user(const std::string& file) const;
  std::string find_outside_user(const std::string& file) const;
  bool deploys(const Deployer& deployer, const std::string& file) const;

  const SourceTree& sources_;
  mutable std::map<std::string, std::string> reasons_;
  mutable std::map<std::string, std::string> outside_users_;
  mutable std::map<std::string, std::string> chart_users_;
};

}  // namespace snug
