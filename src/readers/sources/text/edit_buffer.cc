#include "sources/text/edit_buffer.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace snug {
namespace {

// How far the first block of this kind stands to the right of its key.
std::optional<std::size_t> first_indent(const EditBuffer& buffer, const Syntax& node,
                                        Syntax::Kind kind) {
  for (std::size_t at = 0; at < node.children.size(); ++at) {
    const Syntax& child = node.children[at];
    if (child.style != Syntax::Style::kBlock) continue;
    if (node.kind == Syntax::Kind::kMap && at % 2 == 1 && child.kind == kind) {
      const std::size_t own = buffer.column(child.content);
      const std::size_t outer = buffer.column(node.content);
      if (own >= outer) return own - outer;
    }
    if (const auto found = first_indent(buffer, child, kind)) return found;
  }
  return std::nullopt;
}

}  // namespace

EditBuffer::EditBuffer(std::string_view text, const Syntax* root) : text_(text) {
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    line_begins_.push_back(at + 1);
  }
  const std::size_t first = root != nullptr ? root->begin : 0;
  layout_.line_end = text_.substr(line_end(first), next_line(first) - line_end(first));
  if (root == nullptr) return;
  layout_.indent =
      std::max<std::size_t>(first_indent(*this, *root, Syntax::Kind::kMap).value_or(2), 1);
  layout_.dash_indent = first_indent(*this, *root, Syntax::Kind::kList).value_or(layout_.indent);
  const Syntax* lead = root;
  while (!lead->children.empty()) lead = &lead->children.front();
  layout_.is_json = root->style == Syntax::Style::kFlow &&
                    (lead->style == Syntax::Style::kDouble || lead == root);
  std::size_t from = 0;
  find_comments(*root, from);
  find_comments_before(text_.size(), from);
}

// Outside scalars, every # starts a comment.
void EditBuffer::find_comments(const Syntax& node, std::size_t& from) {
  for (const Syntax& child : node.children) find_comments(child, from);
  if (node.kind != Syntax::Kind::kScalar || node.content < from) return;
  find_comments_before(node.is_block_scalar() ? line_end(node.content) : node.content, from);
  from = node.end;
}

void EditBuffer::find_comments_before(std::size_t end, std::size_t from) {
  const std::string_view before = text_.substr(0, end);
  for (auto at = before.find('#', from); at < end; at = before.find('#', line_end(at))) {
    comments_.push_back({at, line_end(at)});
  }
}

std::size_t EditBuffer::line_begin(std::size_t at) const {
  return *std::prev(std::ranges::upper_bound(line_begins_, at));
}

std::size_t EditBuffer::line_end(std::size_t at) const {
  const std::size_t end = next_line(at) - 1;
  return end > at && text_[end - 1] == '\r' ? end - 1 : end;
}

std::size_t EditBuffer::next_line(std::size_t at) const {
  return std::min(text_.find('\n', at), text_.size() - 1) + 1;
}

bool EditBuffer::starts_line(std::size_t at) const {
  const std::size_t last = text_.substr(0, at).find_last_not_of(" \t\r");
  return last == std::string_view::npos || text_[last] == '\n';
}

std::string EditBuffer::break_to(std::size_t at) const {
  std::string lead(text_.substr(line_begin(at), column(at)));
  std::ranges::replace_if(
      lead, [](char letter) { return letter != '\t'; }, ' ');
  return layout_.line_end + lead;
}

std::vector<std::string_view> EditBuffer::comments_in(Span span) const {
  std::vector<std::string_view> found;
  for (auto at = std::ranges::lower_bound(comments_, span.begin, {}, &Span::begin);
       at != comments_.end() && at->begin < span.end; ++at) {
    found.push_back(text_.substr(at->begin, at->end - at->begin));
  }
  return found;
}

std::string EditBuffer::result() const {
  std::vector<Splice> splices = splices_;
  std::ranges::stable_sort(splices, {}, [](const Splice& splice) {
    return std::pair(splice.span.begin, splice.span.end);
  });
  std::string made;
  std::size_t from = 0;
  for (const Splice& splice : splices) {
    if (splice.span.begin < from || splice.span.end < splice.span.begin) {
      throw Error("two edits touch the same text", "Make the change by hand");
    }
    made += text_.substr(from, splice.span.begin - from);
    made += splice.with;
    from = splice.span.end;
  }
  return made += text_.substr(from);
}

}  // namespace snug
