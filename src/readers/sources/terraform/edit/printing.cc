// New HCL, in the style of what is around it and as `terraform fmt` lays it out.

#include <algorithm>

#include "base/text.h"
#include "sources/terraform/declarations.h"
#include "sources/terraform/edit/plan.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::line_end;
using hcl::line_start;
using hcl::Node;
using hcl::Splice;
using Addition = ContainerEdit::Addition;
using Form = Addition::Form;

struct Style {
  std::string indentation;
  std::string newline;  // Empty for all on one line.
  bool quotes_keys = false;
  std::string sign = " = ";

  Style deeper() const {
    Style inner = *this;
    inner.indentation += indentation.starts_with('\t') ? "\t" : "  ";
    return inner;
  }
};

Style style_at(const hcl::File& file, std::size_t place) {
  const std::size_t end = file.text.find('\n');
  return {hcl::indentation_at(file.text, place),
          end != std::string::npos && end > 0 && file.text[end - 1] == '\r' ? "\r\n" : "\n"};
}

std::string in_quotes(std::string_view text) { return '"' + hcl::escaped(text) + '"'; }

std::string lead_of(const std::string& key, const Style& style) {
  if (key.empty()) return "";
  const bool is_bare = hcl::is_identifier(key) && key != "for" && !style.quotes_keys;
  return (is_bare ? key : in_quotes(key)) + style.sign;
}

std::string on_lines(const std::vector<std::string>& parts, const Style& outer) {
  std::string text;
  for (const std::string& part : parts) text += outer.newline + outer.deeper().indentation + part;
  return text + outer.newline + outer.indentation;
}

std::string literal(const Doc& value, const Style& style) {
  if (value.type() == Doc::Type::kString) return in_quotes(value.text());
  if (!value.is_map() && !value.is_list()) return value.is_null() ? "null" : value.text();
  std::vector<std::string> parts;
  for (const Doc& child : value) {
    parts.push_back(lead_of(value.is_map() ? child.key() : "", style) +
                    literal(child, style.deeper()));
  }
  if (value.is_map()) {
    if (parts.empty()) return "{}";
    return "{" + (style.newline.empty() ? " " + join(parts, ", ") + " " : on_lines(parts, style)) +
           "}";
  }
  if (style.newline.empty() || std::ranges::all_of(value, &Doc::is_scalar)) {
    return "[" + join(parts, ", ") + "]";
  }
  for (std::string& part : parts) part += ',';
  return "[" + on_lines(parts, style) + "]";
}

// A field of an object, as the kubernetes provider takes it.
std::string field(const std::string& key, const Doc& value, bool is_block, const Style& style) {
  const std::string name = provider_name_of(key);
  std::vector<std::string> parts;
  if (value.is_list() && std::ranges::any_of(value, &Doc::is_map)) {
    for (const Doc& item : value) parts.push_back(field(key, item, true, style));
    return join(parts, style.newline + style.indentation);
  }
  if (!value.is_map() || (!is_block && is_map_argument(key))) {
    return name + " = " + literal(value, style);
  }
  for (const Doc& child : value) parts.push_back(field(child.key(), child, false, style.deeper()));
  return name + " {" + on_lines(parts, style) + "}";
}

std::string printed(const Addition& one, const Style& style) {
  if (one.form == Form::kField || one.form == Form::kBlock) {
    return field(one.key, one.value, one.form == Form::kBlock, style);
  }
  std::string text = literal(one.value, style);
  if (one.form == Form::kJson) text = "jsonencode(" + text + ")";
  if (one.form == Form::kYamlList) text = "[yamlencode(" + text + ")]";
  return lead_of(one.key, style) + text;
}

class ContainerEditor {
 public:
  ContainerEditor(const Node& container, const ContainerEdit& edit)
      : node_(container),
        edit_(edit),
        text_(edit.file->text),
        open_(container.kind == Kind::kTuple ? container.begin : container.mark) {}

  std::vector<Splice> run() {
    const bool is_emptied = edit_.removed.size() == node_.parts.size();
    const bool has_comment = std::ranges::lower_bound(edit_.file->comments, open_) !=
                             std::ranges::lower_bound(edit_.file->comments, node_.end);
    if (is_emptied && !has_comment) return {refill({})};
    if (std::ranges::all_of(node_.parts, [&](const Node& part) { return has_own_lines(part); })) {
      edit_lines();
    } else if (node_.kind == Kind::kBlock) {
      return {
          refill({text_.substr(node_.parts[0].begin, node_.parts[0].end - node_.parts[0].begin)})};
    } else if (outgrows_its_line() && !has_comment) {
      spread_over_lines();
    } else {
      edit_in_line();
    }
    return std::move(splices_);
  }

 private:
  std::string_view after(const Node& part) const {
    return trim(std::string_view(text_).substr(part.end, line_end(text_, part.end) - part.end));
  }

  bool has_own_lines(const Node& part) const {
    std::string_view rest = after(part);
    if (rest.starts_with(',')) rest = trim(rest.substr(1));
    return text_.find_first_not_of(" \t", line_start(text_, part.begin)) == part.begin &&
           (rest.empty() || rest.starts_with('#') || rest.starts_with("//"));
  }

  Style style_of(const Node& part) const {
    Style style = style_at(*edit_.file, part.begin);
    if (part.kind == Kind::kObject && !part.parts.empty() && !has_own_lines(part.parts[0])) {
      style.newline.clear();
    }
    const Node& entry = part.kind == Kind::kObject && !part.parts.empty() ? part.parts[0] : part;
    if (entry.kind != Kind::kEntry) return style;
    style.quotes_keys = entry.parts[0].kind == Kind::kQuoted && hcl::is_identifier(entry.key());
    if (text_[entry.mark] == ':') style.sign = text_[entry.mark - 1] == ' ' ? " : " : ": ";
    return style;
  }

  // Writes all between the brackets anew.
  Splice refill(std::vector<std::string> parts) const {
    const Style style = style_at(*edit_.file, open_);
    for (const Addition& one : edit_.added) {
      parts.push_back(printed(one, style.deeper()) + (node_.kind == Kind::kTuple ? "," : ""));
    }
    return {open_ + 1, node_.end - 1, parts.empty() ? "" : on_lines(parts, style)};
  }

  bool is_blank_line(std::size_t start) const {
    return trim(std::string_view(text_).substr(start, line_end(text_, start) - start)).empty();
  }

  // Arguments go before the blocks, and blocks go last.
  const Node* anchor_for(const Addition& one, bool is_block) const {
    const Node* anchor = nullptr;
    for (const Node& part : node_.parts) {
      if (edit_.removed.contains(&part)) continue;
      if (&part == one.after) return &part;
      if (anchor == nullptr || is_block || part.kind != Kind::kBlock) anchor = &part;
    }
    return anchor;
  }

  void add_line(const Addition& one, std::map<std::size_t, std::string>& lines) {
    const bool is_block =
        one.form == Form::kBlock || (one.form == Form::kField && !one.value.is_scalar());
    const Node* anchor = anchor_for(one, is_block);
    const Style outer = style_at(*edit_.file, open_);
    if (anchor == nullptr) {
      lines[line_start(text_, node_.end - 1)] +=
          outer.deeper().indentation + printed(one, outer.deeper()) +
          (node_.kind == Kind::kTuple ? "," : "") + outer.newline;
      return;
    }
    const Style style = style_of(*anchor);
    const bool has_comma = after(*anchor).starts_with(',');
    const bool needs_comma = node_.kind == Kind::kTuple;
    if (needs_comma && !has_comma) splices_.push_back({anchor->end, anchor->end, ","});
    const bool is_spaced = is_block && !is_map_argument(one.key) &&
                           (anchor->kind != Kind::kBlock || has_blank_line_before(*anchor));
    lines[line_end(text_, anchor->end)] += (is_spaced ? outer.newline : "") + style.indentation +
                                           printed(one, style) +
                                           (has_comma || needs_comma ? "," : "") + outer.newline;
  }

  bool has_blank_line_before(const Node& part) const {
    const std::size_t start = line_start(text_, part.begin);
    return start > 0 && is_blank_line(line_start(text_, start - 1));
  }

  void edit_lines() {
    std::map<std::size_t, std::string> lines;
    for (const Addition& one : edit_.added) add_line(one, lines);
    for (auto& [place, text] : lines) splices_.push_back({place, place, std::move(text)});
    for (const Node* part : edit_.removed) {
      Splice lines_of_part{line_start(text_, part->begin), line_end(text_, part->end)};
      // It leaves no two blank lines, and none before the closing bracket.
      if (has_blank_line_before(*part) &&
          (part == &node_.parts.back() || is_blank_line(lines_of_part.end))) {
        lines_of_part.begin = line_start(text_, lines_of_part.begin - 1);
      }
      splices_.push_back(lines_of_part);
    }
  }

  bool outgrows_its_line() const {
    constexpr std::size_t kLongestAddition = 100;
    const auto is_long = [](const Addition& one) {
      return printed(one, {}).size() > kLongestAddition;
    };
    return node_.kind == Kind::kObject && edit_.removed.empty() &&
           line_end(text_, node_.begin) >= node_.end && std::ranges::any_of(edit_.added, is_long);
  }

  // Only the gaps between its entries change, since those may have edits of their own.
  void spread_over_lines() {
    const Style outer = style_at(*edit_.file, open_);
    std::size_t done = open_ + 1;
    for (const Node& part : node_.parts) {
      splices_.push_back({done, part.begin, outer.newline + outer.deeper().indentation});
      done = part.end;
    }
    splices_.push_back({done, node_.end - 1, refill({}).text});
  }

  void edit_in_line() {
    const std::vector<Node>& parts = node_.parts;
    std::size_t kept = parts.size();  // Those from here on are all removed.
    while (kept > 1 && edit_.removed.contains(&parts[kept - 1])) --kept;
    for (std::size_t at = 0; at + 1 < kept; ++at) {
      if (edit_.removed.contains(&parts[at]))
        splices_.push_back({parts[at].begin, parts[at + 1].begin});
    }
    Style style = style_of(parts[0]);
    if (node_.kind != Kind::kTuple) style.newline.clear();
    Splice tail{parts[kept - 1].end, parts.back().end};
    for (const Addition& one : edit_.added) tail.text += ", " + printed(one, style);
    splices_.push_back(std::move(tail));
  }

  const Node& node_;
  const ContainerEdit& edit_;
  const std::string& text_;
  std::size_t open_;
  std::vector<Splice> splices_;
};

}  // namespace

std::string literal_in_place_of(Spot spot, const Doc& value) {
  return literal(value, style_at(*spot.file, spot.node->begin));
}

std::vector<Splice> splices_for(const Node& container, const ContainerEdit& edit) {
  return ContainerEditor(container, edit).run();
}

}  // namespace snug::tf
