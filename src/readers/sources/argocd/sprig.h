#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/doc.h"
#include "sources/read/manifests.h"

namespace snug {

// Evaluates Go templates with the user's Helm, which has the same Sprig functions as Argo CD. They
// are gathered first, so that one run answers them all.
class SprigEvaluator {
 public:
  // Nothing if it cannot be evaluated, or until `answer_questions` has run.
  std::optional<std::string> ask(std::string_view text, const Doc& parameters);
  // False if there were none.
  bool answer_questions(const ManifestOptions& options);

  // Why a template has no answer, as a clause. Empty if all have one.
  const std::string& failure() const { return failure_; }

 private:
  struct Answer {
    bool is_awaited = true;
    std::optional<std::string> text;
  };

  // By the template, and its parameters as JSON.
  std::map<std::pair<std::string, std::string>, Answer> answers_;
  std::string failure_;
};

}  // namespace snug
