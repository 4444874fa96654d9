// Templates, and the functions of text.

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "sources/terraform/eval/evaluate.h"
#include "sources/terraform/eval/module.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Node;

constexpr std::size_t kLongestText = 4 << 20;

class TextBuilder {
 public:
  void add_parts(const Node& body, const Node& owner, const Context& context) {
    for (const Node& part : body.parts) {
      const std::size_t before = made_.text.size();
      if (part.kind == Kind::kText) {
        if (!part.text.empty()) pieces_.push_back({before, {&context.file, &part}, &owner});
        made_.text += part.text;
      } else if (part.kind == Kind::kIf || part.kind == Kind::kEach) {
        add_directive(part, owner, context);
      } else {
        add(evaluate(part, context));
      }
      context.module.effort().spend_on_text(made_.text.size() - before);
    }
  }

  void add(const Value& value) {
    if (value.type == Value::Type::kError) failed_ = value;
    if (made_.text.size() + value.text.size() > kLongestText) {
      failed_ = unknown("a very large value", Shape::kText, {&value, 1});
      return;
    }
    if (!value.gap.empty()) made_.gap = value.gap;
    if (value.pieces) {
      for (Piece piece : *value.pieces) {
        piece.at += made_.text.size();
        pieces_.push_back(piece);
      }
    }
    if (value.is_scalar() || shape_of(value) != Shape::kAnything) {
      made_.text += value.text;
    } else {
      made_.text += unknown(cause_of(unknown_from({&value, 1})), Shape::kText).text;
    }
    if (!value.is_scalar()) depend_on(value);
  }

  Value finish(Spot spot) {
    if (failed_.is_unknown()) return failed_;
    made_.spot = spot;
    made_.pieces = std::make_shared<std::vector<Piece>>(std::move(pieces_));
    return std::move(made_);
  }

 private:
  void depend_on(const Value& value) {
    made_.type = Value::Type::kUnknown;
    made_.digest = made_.digest * 31 + digest_of(value);
  }

  void add_directive(const Node& node, const Node& owner, const Context& context) {
    const Value head = evaluate(node.parts[0], context);
    const bool is_known = node.kind == Kind::kIf ? head.is_scalar() : is_closed(head);
    TextBuilder doubtful;
    TextBuilder& into = is_known ? *this : doubtful;
    if (node.kind == Kind::kEach) {
      for_each_element(node, head, context, [&](const Context& inner, const Value& /*element*/) {
        into.add_parts(node.parts[1], owner, inner);
      });
    } else {
      for (std::size_t at = 1; at < node.parts.size(); ++at) {
        if (is_known && (head.text == "true") != (at == 1)) continue;
        into.add_parts(node.parts[at], owner, context);
      }
    }
    if (!is_known) leave_out(head, doubtful.finish({}));
  }

  // Whole lines that may or may not be there are left out, and matter only if they size pods.
  void leave_out(const Value& head, const Value& lines) {
    const Value hole = unknown_from(std::array{head, lines});
    if (!contains(lines.text, "\n")) return add(hole);
    depend_on(hole);
    const auto is_free_text = [](std::string_view line) { return is_hole(trim(line)); };
    if (bears_on_sizes(lines.text) || std::ranges::any_of(split(lines.text, '\n'), is_free_text)) {
      made_.gap = cause_of(hole);
    }
  }

  Value made_ = string_of("");
  Value failed_;
  std::vector<Piece> pieces_;
};

std::string replaced(std::string_view text, std::string_view old, std::string_view with) {
  std::string made;
  for (std::size_t at = text.find(old); at != std::string_view::npos; at = text.find(old)) {
    made.append(text.substr(0, at)).append(with);
    text.remove_prefix(at + old.size());
  }
  return made.append(text);
}

// A part of a text, still tied to its file but for a run that is cut at its start.
Value part_of(const Value& whole, std::string_view part) {
  const std::size_t begin = part.data() - whole.text.data();
  Value made{
      .type = has_hole(part) || !whole.gap.empty() ? Value::Type::kUnknown : Value::Type::kString,
      .text = std::string(part),
      .gap = whole.gap,
      .digest = whole.digest};
  if (trim(part) == trim(whole.text)) made.encoded = whole.encoded;
  if (!whole.pieces) return made;
  auto pieces = std::make_shared<std::vector<Piece>>();
  for (auto one = std::ranges::lower_bound(*whole.pieces, begin, {}, &Piece::at);
       one != whole.pieces->end() && one->at < begin + part.size(); ++one) {
    pieces->push_back({one->at - begin, one->run, one->owner});
  }
  made.pieces = std::move(pieces);
  return made;
}

Value format_of(std::span<const Value> arguments) {
  TextBuilder builder;
  std::string_view rest = arguments[0].text;
  std::size_t next = 1;
  for (std::size_t at = rest.find('%'); at != std::string_view::npos; at = rest.find('%')) {
    builder.add(string_of(std::string(rest.substr(0, at))));
    const std::string_view verb = rest.substr(at, 2);
    if (verb != "%%" && (!is_one_of(verb, {"%s", "%d", "%v"}) || next == arguments.size())) {
      return unknown_from(arguments, "format()");
    }
    builder.add(verb == "%%" ? string_of("%") : arguments[next++]);
    rest.remove_prefix(at + 2);
  }
  builder.add(string_of(std::string(rest)));
  return builder.finish({});
}

Value joined(const Value& separator, const Value& list) {
  TextBuilder builder;
  for (const Value& item : list.items()) {
    if (&item != list.items().data()) builder.add(separator);
    builder.add(item);
  }
  return builder.finish({});
}

Value split_at(std::string_view separator, const Value& whole) {
  std::vector<Value> items;
  std::string_view text = whole.text;
  for (std::size_t at = 0; at != std::string_view::npos;) {
    at = text.find(separator);
    items.push_back(part_of(whole, text.substr(0, at)));
    if (at != std::string_view::npos) text.remove_prefix(at + separator.size());
  }
  return list_of(std::move(items));
}

// These keep the holes of a text that is only partly known.
std::optional<Value> layout_function(const std::string& name, std::span<const Value> arguments) {
  constexpr std::size_t kMostBytes = 1 << 20;
  const Value& last = arguments.back();
  if (last.members || last.is_null() || last.text.size() > kMostBytes) return std::nullopt;
  const std::string_view text = last.text;
  if (name == "chomp") return part_of(last, text.substr(0, text.find_last_not_of("\r\n") + 1));
  if (name == "trimspace") return trim(text).empty() ? string_of("") : part_of(last, trim(text));
  // What is filled in is taken to start no new document.
  const std::string separator = arguments[0].known_text();
  const bool is_splittable = last.is_scalar() || (contains(separator, "---") && !is_hole(text));
  if (name == "split" && !separator.empty() && is_splittable) return split_at(separator, last);
  Value made{.type = last.type, .gap = last.gap, .digest = last.digest};
  const auto width = parse_integer(arguments[0].known_text());
  if (name != "indent" || width < 0 || width > 100) return std::nullopt;
  made.text = replaced(last.text, "\n", "\n" + std::string(*width, ' '));
  return made;
}

std::optional<Value> function_of_one(const std::string& name, std::string text) {
  if (name == "lower") return string_of(lower(text));
  if (name == "basename") return string_of(text.substr(text.rfind('/') + 1));
  if (name != "upper") return std::nullopt;
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter & 0xFF));
  return string_of(text);
}

std::optional<Value> function_of_two(const std::string& name, const std::string& text,
                                     const std::string& part) {
  if (name == "startswith") return bool_of(text.starts_with(part));
  if (name == "endswith") return bool_of(text.ends_with(part));
  if (name == "strcontains") return bool_of(contains(text, part));
  if (name == "trimprefix") return string_of(text.substr(text.starts_with(part) ? part.size() : 0));
  if (name != "trimsuffix") return std::nullopt;
  return string_of(text.substr(0, text.size() - (text.ends_with(part) ? part.size() : 0)));
}

std::optional<Value> scalar_function(const std::string& name, std::span<const Value> arguments) {
  const std::string& text = arguments[0].text;
  if (arguments.size() == 1) return function_of_one(name, text);
  const std::string& part = arguments[1].text;
  if (arguments.size() == 2) return function_of_two(name, text, part);
  const bool is_regex = part.size() > 1 && part.starts_with('/') && part.ends_with('/');
  if (name != "replace" || is_regex || part.empty() ||
      text.size() / part.size() * arguments[2].text.size() > kLongestText) {
    return std::nullopt;
  }
  return contains(text, part) ? string_of(replaced(text, part, arguments[2].text)) : arguments[0];
}

bool gives_text(const std::string& function) {
  return contains(function, "sha") || contains(function, "md5") || function.starts_with("base64") ||
         is_one_of(function,
                   {"timestamp", "uuid", "format", "formatdate", "join", "replace", "substr",
                    "lower", "upper", "title", "trim", "trimprefix", "trimsuffix", "basename",
                    "urlencode", "tostring", "cidrhost", "bcrypt"});
}

}  // namespace

bool bears_on_sizes(std::string_view text) {
  constexpr std::string_view kWords[] = {"resources", "cpu",  "memory",    "requests",
                                         "limits",    "hpa",  "autoscal",  "vpa",
                                         "keda",      "heap", "containers"};
  const std::string lowered = lower(text);
  return std::ranges::any_of(kWords, [&](std::string_view one) { return contains(lowered, one); });
}

Value evaluate_template(const Node& node, const Context& context) {
  // "${x}" is x itself, of whatever type.
  if (node.parts.size() == 1 && node.kind == Kind::kQuoted &&
      !has(std::array{Kind::kText, Kind::kIf, Kind::kEach}, node.parts[0].kind)) {
    return evaluate(node.parts[0], context);
  }
  TextBuilder builder;
  builder.add_parts(node, node, context);
  return builder.finish({&context.file, &node});
}

Value apply_text_function(const std::string& name, std::span<const Value> arguments) {
  if (arguments.empty()) return unknown(name + "()");
  if (auto made = layout_function(name, arguments)) return *made;
  if (arguments[0].is_scalar()) {
    if (name == "format") return format_of(arguments);
    if (name == "join" && arguments.size() == 2 && is_closed(arguments[1])) {
      return joined(arguments[0], arguments[1]);
    }
  }
  if (std::ranges::all_of(arguments, &Value::is_scalar)) {
    if (auto made = scalar_function(name, arguments)) return *made;
  }
  const Value made = unknown_from(arguments, name + "()");
  const bool is_text = shape_of(made) == Shape::kAnything && gives_text(name);
  return is_text ? unknown(cause_of(made), Shape::kText, arguments) : made;
}

}  // namespace snug::tf
