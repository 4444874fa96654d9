#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "sources/reach/named_paths.h"
#include "sources/read/source_tree.h"

namespace snug {

// The configuration of any tool that the graph lacks, or could not work out, and the files that it
// leads to. Paths are real.
class UnreadUsers {
 public:
  explicit UnreadUsers(const SourceTree& sources);

  // Whole sentences, with the next step. Empty if nothing but the graph seems to deploy the file.
  std::string why_shared(const std::string& file) const;

 private:
  void add(const std::string& user, const std::set<std::string>& files);
  void add_unread_parts(const SourceTree& sources, const NamedPaths& paths);
  void add_other_files(const SourceTree& sources, const NamedPaths& paths);
  void add_charts_of_deployers(const Graph& graph, const NamedPaths& paths);
  void add_unrendered_environments(const SourceTree& sources, const NamedPaths& paths);

  std::map<std::string, std::set<std::string>> users_;  // By the file that they use.
  std::set<std::string> deployed_;  // The files of which the graph knows a deployment.
};

}  // namespace snug
