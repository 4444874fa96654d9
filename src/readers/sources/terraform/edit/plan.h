#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "sources/terraform/eval/value.h"
#include "sources/terraform/hcl/layout.h"

namespace snug::tf {

using Splices = std::map<const hcl::File*, std::vector<hcl::Splice>>;

// What is added to, and taken from, one block, object or tuple.
struct ContainerEdit {
  const hcl::File* file = nullptr;
  std::set<const hcl::Node*> removed;
  struct Addition {
    std::string key;  // Empty in a tuple.
    Doc value;
    enum class Form : std::uint8_t { kLiteral, kField, kBlock, kJson, kYamlList } form;
    const hcl::Node* after = nullptr;  // Null for wherever it fits.
  };
  std::vector<Addition> added;
};

// Finds the literals behind a value, and the splices that would give it another.
class Planner {
 public:
  // Throws Error for a part that is computed.
  void change(const Value& old, const Doc& wanted);
  Splices splices() const;

 private:
  void change_map(const Value& old, const Doc& wanted);
  void change_list(const Value& old, const Doc& wanted);
  void replace(const Value& old, const Doc& wanted);
  void remove(const Value& member);
  void add(const Value& map, const Doc& member);
  void add_setting(const Value& settings, const Doc& member);
  void edit_document(const Value& inside, const Path& below, std::optional<Doc> value);
  ContainerEdit& edit_of(const hcl::File* file, const hcl::Node* container);

  Splices replacements_;
  std::map<const hcl::Node*, ContainerEdit> containers_;
  std::map<const Decoded*, std::vector<Edit>> documents_;
};

// Why it cannot be edited.
Error is_computed(const Value& value);

// printing.cc

std::string literal_in_place_of(Spot spot, const Doc& value);
std::vector<hcl::Splice> splices_for(const hcl::Node& container, const ContainerEdit& edit);

// embedded.cc

// Makes the edits in the files that the document's text stands in. Throws Error.
void splice_document(const Decoded& document, std::span<const Edit> edits, Splices& splices);

}  // namespace snug::tf
