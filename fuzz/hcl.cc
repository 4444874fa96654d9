// The input is a Terraform file, and then a template. Each is refused, or gives a tree whose every
// part says truly which bytes it stands in.

#include <algorithm>
#include <string>

#include "base/error.h"
#include "sources/terraform/hcl/layout.h"
#include "targets.h"

namespace snug::fuzz {
namespace {

void check_places(const hcl::File& file, const hcl::Node& node, int depth) {
  promise(depth <= 3 * hcl::kMaxDepth, "a tree is not too deep to walk");
  promise(node.begin <= node.end && node.end <= file.text.size(), "a node lies in its file");
  const std::string_view bytes =
      std::string_view(file.text).substr(node.begin, node.end - node.begin);
  if (node.kind == hcl::Kind::kNumber ||
      (node.kind == hcl::Kind::kText && bytes.size() == node.text.size())) {
    promise(bytes == node.text, "a literal has the bytes of its place");
  }
  std::size_t done = node.begin;
  for (const hcl::Node& part : node.parts) {
    promise(part.begin >= done && part.end <= node.end, "the parts of a node lie in it, in order");
    done = part.end;
    check_places(file, part, depth + 1);
  }
}

// Gives the first argument another value, which is the input itself.
void check_edit(const hcl::File& file) {
  const auto entry = std::ranges::find(file.root.parts, hcl::Kind::kEntry, &hcl::Node::kind);
  if (entry == file.root.parts.end()) return;
  const hcl::Node& value = entry->parts[1];
  const std::string text = hcl::spliced_and_aligned(
      file, {{value.begin, value.end, '"' + hcl::escaped(file.text) + '"'}});
  const auto edited = hcl::parse(text, "edited.tf");
  promise(edited->root.parts.size() == file.root.parts.size(), "an edit keeps the other parts");
  promise(edited->root.find(entry->key())->plain_text() == file.text, "any text can be quoted");
}

}  // namespace

void hcl_syntax(std::string_view input) {
  for (const auto parse : {hcl::parse, hcl::parse_template}) {
    std::shared_ptr<const hcl::File> file;
    try {
      file = parse(std::string(input), "main.tf");
    } catch (const Error&) {
      continue;
    }
    check_places(*file, file->root, 0);
    if (parse == hcl::parse) check_edit(*file);
  }
}

}  // namespace snug::fuzz
