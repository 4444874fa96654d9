#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "sources/read/parsed_input.h"

namespace snug {

// Those of a Flux Kustomization's `postBuild`.
struct Variables {
  std::map<std::string, std::optional<std::string>> values;  // Nothing for a Secret's.
  std::string unread;  // A ConfigMap or Secret that is not among the files, and may set any other.
};

// Fills in `${NAME}` and `${NAME:=default}` as Flux does. What is not known stays as it is written.
class Substitution {
 public:
  // With no variables, Flux fills in nothing.
  Substitution(const std::optional<Variables>& variables, const Declared& deployer)
      : variables_(variables), deployer_(deployer) {}

  // Nothing for a workload whose CPU or memory is not known.
  std::optional<Doc> applied_to(const Doc& object);
  // Of all objects so far.
  void note_doubts(ParsedInput& parsed) const;

 private:
  Doc filled(const Doc& part, bool is_release, bool in_autoscaling = false);
  std::string filled_text(std::string_view text, int depth);
  std::optional<std::string> value_of(std::string_view expression, int depth);

  const std::optional<Variables>& variables_;
  const Declared& deployer_;
  bool has_guessed_ = false;  // In the text at hand, a default was taken that may be overridden.
  bool sizes_by_guess_ = false;
  std::set<std::string> left_out_;
};

}  // namespace snug
