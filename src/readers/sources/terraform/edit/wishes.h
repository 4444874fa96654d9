#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "sources/edit/drafts.h"
#include "sources/terraform/survey.h"

namespace snug::tf {

// A change of one declaration.
struct Wish {
  std::shared_ptr<const Survey> survey;
  std::string root;  // A real path.
  std::string address;
  std::function<void(Doc& view)> change;  // It may throw Error.
};

struct Answer {
  std::optional<Error> refusal;
  std::string file;  // The first that was edited.
};

// One for each wish. An edit stays in the drafts only if every root that reads its file, worked out
// again, then has what was wished and is otherwise the same.
std::vector<Answer> grant(std::span<const Wish> wishes, Drafts& drafts);

}  // namespace snug::tf
