#include "sources/text/rewrite.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "sources/text/edit_buffer.h"

namespace snug {
namespace {

using SyntaxKind = Syntax::Kind;

// Walks a document in the order in which it is read, so that at each alias the new value of its
// anchor is known.
class Rewriter {
 public:
  // `frozen_end`: the text ends in a block scalar with no line end, which any further line changes.
  Rewriter(EditBuffer& buffer, bool frozen_end) : buffer_(buffer), frozen_end_(frozen_end) {}

  void visit(const Syntax& node, const ValuePlace& place, const Doc& old, const Doc& wanted) {
    bool is_done = false;
    if (node.kind == SyntaxKind::kAlias) {
      const auto anchor = anchors_.find(node.anchor);
      is_done = anchor != anchors_.end() && same_value(anchor->second, wanted);
    } else if (node.children.empty()) {
      is_done = same_value(old, wanted);
    } else if (old.type() == wanted.type() && !wanted.children().empty()) {
      is_done = node.kind == SyntaxKind::kMap ? visit_map(node, old, wanted)
                                              : visit_list(node, old, wanted);
    }
    if (!is_done) {
      forget_anchors(node);
      replace_value(buffer_, node, place, old, wanted);
    }
    if (node.sets_anchor()) anchors_[node.anchor] = wanted;
  }

 private:
  void forget_anchors(const Syntax& node) {
    if (node.kind != SyntaxKind::kAlias) anchors_.erase(node.anchor);
    for (const Syntax& child : node.children) forget_anchors(child);
  }

  // What text that stays as it is now reads as. Nothing if it uses an anchor that is gone.
  std::optional<Doc> read(const Syntax& node) {
    if (node.kind == SyntaxKind::kAlias) {
      const auto anchor = anchors_.find(node.anchor);
      return anchor == anchors_.end() ? std::nullopt : std::optional(anchor->second);
    }
    Doc value = node.kind == SyntaxKind::kMap         ? Doc::map()
                : node.kind == SyntaxKind::kList      ? Doc::list()
                : node.style == Syntax::Style::kPlain ? resolve_plain_scalar(node.text)
                                                      : Doc(node.text);
    std::vector<Doc> parts;
    for (const Syntax& child : node.children) {
      auto part = read(child);
      if (!part) return std::nullopt;
      parts.push_back(std::move(*part));
    }
    for (std::size_t at = 0; at < parts.size(); at += value.is_map() ? 2 : 1) {
      if (value.is_list()) {
        value.push(parts[at]);
      } else if (node.children[at].is_merge_key()) {
        if (!merge_into(value, parts[at + 1])) return std::nullopt;
      } else {
        value.set(parts[at].text(), parts[at + 1]);
      }
    }
    if (!node.anchor.empty()) anchors_[node.anchor] = value;
    return value;
  }

  static std::string name_of(const Syntax& key) {
    return key.style == Syntax::Style::kPlain ? resolve_plain_scalar(key.text).text() : key.text;
  }

  // A merge stays if all that it brings is wanted, or can be overridden by a key after it.
  bool visit_merge(const WrittenEntry& slot, const Doc& wanted,
                   const std::set<std::string>& written, Doc& supplied) {
    const std::optional<Doc> source = read(*slot.value);
    Doc merged = Doc::map();
    if (!source || !merge_into(merged, *source)) return false;
    const bool stays = std::ranges::all_of(merged, [&](const Doc& entry) {
      const Doc* own = wanted.find(entry.key());
      return own != nullptr && (!written.contains(entry.key()) || same_value(*own, entry));
    });
    if (stays) merge_into(supplied, merged);
    return stays;
  }

  bool visit_map(const Syntax& node, const Doc& old, const Doc& wanted) {
    std::vector<WrittenEntry> slots = slots_of(buffer_, node);
    std::map<std::string, const WrittenEntry*> winners;
    for (const WrittenEntry& slot : slots) {
      if (slot.key->kind == SyntaxKind::kScalar) winners[name_of(*slot.key)] = &slot;
    }
    std::set<std::string> written;
    Doc supplied = Doc::map();
    for (WrittenEntry& slot : slots) {
      const std::optional<Doc> key = read(*slot.key);
      const std::string name = key ? key->text() : "";
      if (slot.key->is_merge_key()) {
        slot.is_removed = !visit_merge(slot, wanted, written, supplied);
      } else if (!key || wanted.find(name) == nullptr) {
        slot.is_removed = true;
      } else if (winners.contains(name) && winners[name] != &slot) {
        slot.is_removed = !read(*slot.value);
      } else {
        visit(*slot.value, slot.place, own_value(slot, slots, old[name]), wanted[name]);
        written.insert(name);
      }
      if (!slot.is_removed) continue;
      forget_anchors(*slot.key);
      forget_anchors(*slot.value);
    }
    std::vector<const Doc*> added;
    for (const Doc& entry : wanted) {
      const Doc* merged = supplied.find(entry.key());
      if (!written.contains(entry.key()) && (merged == nullptr || !same_value(*merged, entry))) {
        added.push_back(&entry);
      }
    }
    const bool is_emptied = std::ranges::all_of(slots, &WrittenEntry::is_removed);
    if (is_emptied && node.style == Syntax::Style::kFlow) return false;
    const bool is_stuck = frozen_end_ && !slots.back().is_removed &&
                          buffer_.next_line(node.end) == buffer_.text().size();
    change_entries(buffer_, node, slots, added, slots.size() - (is_stuck ? 1 : 0));
    return true;
  }

  // A merge after a key hides what is written there.
  Doc own_value(const WrittenEntry& slot, const std::vector<WrittenEntry>& slots,
                const Doc& effective) const {
    const bool may_be_hidden =
        std::any_of(&slot, slots.data() + slots.size(),
                    [](const WrittenEntry& later) { return later.key->is_merge_key(); });
    return may_be_hidden ? Rewriter(*this).read(*slot.value).value_or(effective) : effective;
  }

  // Items that stay at either end keep their text, and those between them are paired in order.
  bool visit_list(const Syntax& node, const Doc& old, const Doc& wanted) {
    std::vector<WrittenEntry> slots = slots_of(buffer_, node);
    const std::vector<Doc>& before = old.children();
    const std::vector<Doc>& after = wanted.children();
    if (before.size() != slots.size()) return false;
    const std::size_t shorter = std::min(before.size(), after.size());
    std::size_t head = 0;
    while (head < shorter && same_value(before[head], after[head])) ++head;
    std::size_t tail = 0;
    while (head + tail < shorter && same_value(before.rbegin()[tail], after.rbegin()[tail])) ++tail;
    const std::size_t gap = shorter - tail;
    for (std::size_t at = 0; at < slots.size(); ++at) {
      WrittenEntry& slot = slots[at];
      slot.is_removed = at >= gap && at < slots.size() - tail;
      if (slot.is_removed) {
        forget_anchors(*slot.value);
      } else {
        visit(*slot.value, slot.place, before[at],
              after[at < gap ? at : at + after.size() - slots.size()]);
      }
    }
    std::vector<const Doc*> added;
    for (std::size_t at = gap; at < after.size() - tail; ++at) added.push_back(&after[at]);
    change_entries(buffer_, node, slots, added, gap);
    return true;
  }

  EditBuffer& buffer_;
  bool frozen_end_;
  std::map<std::string, Doc> anchors_;
};

bool ends_in_block_scalar(const Syntax& node, std::size_t text_size) {
  if (!node.children.empty()) return ends_in_block_scalar(node.children.back(), text_size);
  return node.is_block_scalar() && node.end >= text_size;
}

std::multiset<std::string> comments_of(const std::string& text) {
  const std::optional<Syntax> root = read_syntax(text);
  if (!root) return {};
  const auto comments = EditBuffer(text, &*root).comments_in({0, text.size()});
  return {comments.begin(), comments.end()};
}

bool reads_as(std::string_view text, const Doc& wanted) {
  try {
    return same_value(parse_yaml(text, "the edit"), wanted);
  } catch (const Error&) {
    return false;
  }
}

std::string rewrite_checked(std::string_view text, const Doc& old, const Doc& wanted) {
  const std::string line_end = contains(text, "\r\n") ? "\r\n" : "\n";
  const bool is_ended = text.ends_with('\n');
  const std::string whole = std::string(text) + (is_ended ? "" : line_end);
  const std::optional<Syntax> root = read_syntax(whole);
  EditBuffer buffer(whole, root ? &*root : nullptr);

  std::string made;
  if (root) {
    Rewriter(buffer, !is_ended && ends_in_block_scalar(*root, text.size()))
        .visit(*root, {}, old, wanted);
    made = buffer.result();
    const std::string unended = made.substr(0, made.size() - line_end.size());
    if (!is_ended && made.ends_with(line_end) && reads_as(unended, wanted)) made = unended;
  } else {
    made = text.empty() ? "" : whole;
    for (const Doc& entry : wanted)
      made += spell_block_entry(entry, wanted.is_map(), 0, buffer.layout());
  }
  if (!reads_as(made, wanted) ||
      !std::ranges::includes(comments_of(made + line_end), comments_of(whole))) {
    throw Error("the edit would change more than it should", "Make the change by hand");
  }
  return made;
}

}  // namespace

std::string rewrite(std::string_view text, const Doc& wanted, const std::string& source) {
  const Doc old = parse_yaml(text, source);
  if (same_value(old, wanted)) return std::string(text);
  try {
    return rewrite_checked(text, old, wanted);
  } catch (const Error& error) {
    throw Error("snug cannot edit " + printable(source) +
                    " and be sure to keep the rest of it: " + error.cause(),
                "Make the change by hand");
  }
}

}  // namespace snug
