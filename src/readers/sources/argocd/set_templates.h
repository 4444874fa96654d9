#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/doc.h"
#include "sources/argocd/go_template.h"
#include "sources/argocd/sprig.h"

namespace snug {

// Fills in the templates of one ApplicationSet. What is not known keeps its `{{ }}`.
class SetTemplates {
 public:
  SetTemplates(bool is_go, SprigEvaluator& sprig) : is_go_(is_go), sprig_(sprig) {}

  bool is_go() const { return is_go_; }

  // Both throw Error once all results together are too large to hold.
  std::string filled_text(const std::string& text, const Doc& parameters);
  // Each string and each key. Lines are kept.
  Doc filled(const Doc& value, const Doc& parameters);

  // The fields that a Go template prints, and that no generator gives.
  const std::set<std::string>& missing() const { return missing_; }
  // How often a Go template was left unevaluated so far.
  std::size_t gap_count() const { return gaps_; }

 private:
  std::string filled_go_text(std::string_view text, const Doc& parameters);
  std::string value_of(const GoAction& action, std::string_view text, const Doc& parameters);
  std::string evaluated(std::string_view text, const Doc& parameters);
  void count(std::size_t bytes);

  bool is_go_;
  SprigEvaluator& sprig_;
  std::set<std::string> missing_;
  std::size_t gaps_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace snug
