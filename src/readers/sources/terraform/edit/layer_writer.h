#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sources/releases/release.h"
#include "sources/terraform/edit/wishes.h"

namespace snug::tf {

// The `write` of a layer of values that Terraform computes.
struct LayerWriter {
  std::shared_ptr<const Survey> survey;
  std::string root;
  std::string address;
  Path place;  // In the declaration's view.
  void (*change)(Doc& part, std::span<const Edit> edits) = nullptr;

  void operator()(std::span<const Edit> edits, Drafts& drafts) const;
};

struct ReleaseEdits {
  const Release& release;
  std::span<const std::vector<Edit>> by_layer;

  // Whether it has edits, and all are of such layers.
  bool are_terraforms() const;
};

// One for each. Releases that share text, as the instances of a module do, can only be edited
// together.
std::vector<Answer> write_together(std::span<const ReleaseEdits> all, Drafts& drafts);

}  // namespace snug::tf
