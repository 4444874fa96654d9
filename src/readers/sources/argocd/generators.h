#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/argocd/gaps.h"
#include "sources/argocd/git_generator.h"
#include "sources/argocd/set_templates.h"
#include "sources/read/manifests.h"

namespace snug {

// The parameters of one Application.
struct GeneratedRow {
  Doc parameters = Doc::map();
  bool is_many = false;  // It stands for any number, which only a cluster or a server knows.
};
using GeneratedRows = std::vector<GeneratedRow>;

// Runs the generators of one ApplicationSet. One that needs more than the repository gives a single
// row, with what is known of all its results.
class SetGenerators {
 public:
  SetGenerators(SetTemplates& templates, const RootOfRepository& root_of,
                const ManifestOptions& options)
      : templates_(templates), root_of_(root_of), options_(options) {}

  // `entry` is an item of `generators`. In a matrix, `given` is a row of the generator before it.
  // Throws Error for what Argo CD refuses too.
  GeneratedRows run(const Doc& entry, const Doc& given = Doc::map(), int depth = 0);

  const std::set<std::string>& files() const { return files_; }
  const std::set<std::string>& unread() const { return unread_; }  // Clauses.

 private:
  GeneratedRows run_kind(const Doc& generator, const Doc& given, int depth);
  GeneratedRows run_list(const Doc& list);
  GeneratedRows run_git(const Doc& git);
  GeneratedRows run_clusters(const Doc& clusters);
  GeneratedRows run_matrix(const Doc& matrix, const Doc& given, int depth);
  GeneratedRows run_merge(const Doc& merge, const Doc& given, int depth);
  GeneratedRows unknown_rows(const std::string& what);
  void add_values(const Doc& values, const Doc& given, GeneratedRow& row);

  SetTemplates& templates_;
  const RootOfRepository& root_of_;
  const ManifestOptions& options_;
  std::map<std::string, GitMatches> git_matches_;  // A matrix asks for the same ones many times.
  std::set<std::string> files_;
  std::set<std::string> unread_;
  std::size_t rows_made_ = 0;
};

}  // namespace snug
