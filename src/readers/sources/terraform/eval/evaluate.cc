#include "sources/terraform/eval/evaluate.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "sources/terraform/eval/module.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Node;

constexpr std::string_view kItemName = "*";

const Value* bound(std::string_view name, const Context& context) {
  for (const Binding* one = context.bindings; one != nullptr; one = one->outer) {
    if (one->name == name) return &one->value;
  }
  return nullptr;
}

// "aws_iam_role.api.arn", with no keys: they could be secrets.
std::string reference_in(const Node& node) {
  if (node.kind == Kind::kName) return node.text;
  if (node.kind == Kind::kMember) return reference_in(node.parts[0]) + "." + node.text;
  return node.kind == Kind::kIndex ? reference_in(node.parts[0]) : "an expression";
}

// What a provider computes is nearly always a string, unless it is named like a list.
Shape shape_by_name(const std::string& name) {
  return name.ends_with('s') || name.starts_with("var.") ? Shape::kAnything : Shape::kText;
}

Value member_of(const Value& whole, const Value& key, const Node& node) {
  if (whole.type == Value::Type::kError) return whole;
  if (whole.is_unknown() && node.kind == Kind::kMember) {
    const std::string name = cause_of(whole) + "." + node.text;
    return unknown(name, shape_by_name(name), {&whole, 1});
  }
  if (whole.is_unknown() || key.is_unknown()) return unknown_from(std::array{key, whole});
  if (const Value* found = whole.find(key.text)) return *found;
  if (!whole.gap.empty()) return unknown_from({&whole, 1});
  const auto index = parse_integer(key.text);
  if (whole.is_list() && index >= 0 && index < std::ssize(whole.items())) {
    return whole.items()[*index];
  }
  const std::string name = reference_in(node);
  return whole.spot.is(Kind::kBlock) ? unknown(name, shape_by_name(name)) : failure(name);
}

Value evaluate_member(const Node& node, const Context& context) {
  const Node& of = node.parts[0];
  const auto is_free = [&](const Node& name) {
    return name.kind == Kind::kName && bound(name.text, context) == nullptr;
  };
  if (is_free(of)) return context.module.named(of.text, node.text);
  if (of.kind == Kind::kMember && is_free(of.parts[0]) &&
      is_one_of(of.parts[0].text, {"data", "resource"})) {
    return context.module.named((of.parts[0].text == "data" ? "data." : "") + of.text, node.text);
  }
  return member_of(evaluate(of, context), string_of(node.text), node);
}

Value evaluate_splat(const Node& node, const Context& context) {
  Value whole = evaluate(node.parts[0], context);
  if (whole.is_unknown()) return whole;
  if (!whole.is_list()) whole = whole.is_null() ? list_of({}) : list_of({whole});
  std::vector<Value> items;
  for (const Value& item : whole.items()) {
    const Binding binding{std::string(kItemName), item, context.bindings};
    items.push_back(evaluate(node.parts[1], context.with(binding)));
  }
  return with_members({.type = Value::Type::kList, .gap = whole.gap}, std::move(items));
}

Value member_at(const Node& entry, const Node& holder, Value value, const Context& context) {
  value.entry = {&context.file, &entry};
  value.holder = &holder;
  return value;
}

// A literal with a part that fails fails too.
Value or_failure(const Value& whole) {
  const auto failed = std::ranges::find(whole.items(), Value::Type::kError, &Value::type);
  return failed == whole.items().end() || whole.spot.is(Kind::kBlock) ? whole : *failed;
}

Value evaluate_tuple(const Node& node, const Context& context) {
  std::vector<Value> items;
  for (const Node& item : node.parts) {
    items.push_back(member_at(item, node, evaluate(item, context), context));
  }
  return or_failure(list_of(std::move(items), {&context.file, &node}));
}

Value evaluate_object(const Node& node, const Context& context) {
  Value made{.type = Value::Type::kMap, .spot = {&context.file, &node}};
  std::vector<Value> members;
  for (const Node& entry : node.parts) {
    const Node& name = entry.parts[0];
    const Value key = name.kind == Kind::kName ? string_of(name.text) : evaluate(name, context);
    if (!key.is_scalar()) made.gap = cause_of(unknown_from({&key, 1}));
    members.push_back(
        keyed(key.text, member_at(entry, node, evaluate(entry.parts[1], context), context)));
  }
  return or_failure(with_members(std::move(made), std::move(members)));
}

Value grouped(const std::vector<Value>& members) {
  std::map<std::string, std::vector<Value>> groups;
  for (const Value& member : members) groups[member.key].push_back(member);
  std::vector<Value> lists;
  for (auto& [key, group] : groups) lists.push_back(keyed(key, list_of(std::move(group))));
  return map_of(std::move(lists));
}

// With `keeps_doubtful`, a member stays if its condition is not known.
Value evaluate_for(const Node& node, const Context& context, bool keeps_doubtful) {
  Value collection = evaluate(node.parts[0], context);
  if (collection.type == Value::Type::kError) return collection;
  std::vector<Value> members;
  std::vector<Value> doubts;
  for_each_element(node, collection, context, [&](const Context& inner, const Value& element) {
    const Node& filter = node.parts[3];
    const Value kept = filter.kind == Kind::kNothing ? bool_of(true) : evaluate(filter, inner);
    if (kept.known_text() == "false") return;
    const Value key = evaluate(node.parts[1], inner);
    Value member = keyed(key.text, in_place_of(element, evaluate(node.parts[2], inner)));
    if ((kept.is_unknown() && !keeps_doubtful) || key.is_unknown())
      doubts.insert(doubts.end(), {kept, key});
    members.push_back(std::move(member));
  });
  if (!is_closed(collection)) doubts.insert(doubts.begin(), collection);
  if (!doubts.empty()) {
    doubts.insert(doubts.end(), members.begin(), members.end());
    return unknown_from(doubts);
  }
  if (node.text == "...") return grouped(members);
  const Value whole = node.text == "[" ? list_of(std::move(members)) : map_of(std::move(members));
  return or_failure(whole);
}

Value evaluate_choice(const Node& node, const Context& context) {
  Value condition = evaluate(node.parts[0], context);
  if (condition.type == Value::Type::kError) return condition;
  if (is_one_of(condition.known_text(), {"true", "false"})) {
    return evaluate(node.parts[condition.text == "true" ? 1 : 2], context);
  }
  const std::array parts{condition, evaluate(node.parts[1], context),
                         evaluate(node.parts[2], context)};
  const Shape shape = shape_of(parts[parts[1].is_null() ? 2 : 1]);
  return unknown(cause_of(unknown_from(parts)), shape, parts);
}

Value evaluate_number(const Node& node, const Context& context) {
  Value made = number_of(parse_number(node.text).value_or(1e300));
  made.spot = {&context.file, &node};
  if (made.text == node.text) {
    made.pieces = std::make_shared<std::vector<Piece>>(1, Piece{.run = made.spot});
  }
  return made;
}

std::vector<Value> dynamic_blocks(const Node& node, const Context& context) {
  const Node* over = node.find("for_each");
  const auto content = std::ranges::find(node.parts, "content", &Node::text);
  if (over == nullptr || content == node.parts.end()) return {failure("a dynamic block")};
  const Node* iterator = node.find("iterator");
  const Value collection = evaluate(*over, context);
  std::vector<Value> blocks;
  for (const auto& [key, value] : elements_of(collection)) {
    const Binding binding{iterator != nullptr ? iterator->text : node.names[0],
                          map_of({keyed("key", key), keyed("value", value)}), context.bindings};
    Value block = evaluate_body(*content, context.with(binding));
    blocks.push_back(key.is_unknown() ? unknown_from(std::array{key, block})
                                      : in_place_of(value, std::move(block)));
  }
  return blocks;
}

}  // namespace

std::vector<Element> elements_of(const Value& collection) {
  std::vector<Element> elements;
  for (const Value& member : collection.items()) {
    const Value key = collection.is_map() ? string_of(member.key)
                      : collection.is_set ? member
                                          : number_of(static_cast<double>(elements.size()));
    elements.push_back({key, member});
  }
  if (collection.is_map()) {
    std::ranges::sort(elements, {}, [](const Element& one) { return one.key.text; });
  }
  if (!is_closed(collection)) {
    const Value any = unknown_from({&collection, 1});
    elements.push_back({any, any});
  }
  return elements;
}

void for_each_element(const Node& loop, const Value& collection, const Context& context,
                      const std::function<void(const Context&, const Value&)>& visit) {
  for (const auto& [key, value] : elements_of(collection)) {
    const Binding first{loop.names.front(), key, context.bindings};
    const Binding second{loop.names.back(), value, &first};
    visit(context.with(second), value);
  }
}

Value evaluate(const Node& node, const Context& context) {
  const Effort::Step step(context.module.effort());
  if (step.is_too_deep()) return unknown("a long chain of references");
  switch (node.kind) {
    case Kind::kKeyword: {
      Value made = node.text == "null" ? Value() : bool_of(node.text == "true");
      made.spot = {&context.file, &node};
      return made;
    }
    case Kind::kName:
    case Kind::kItem: {
      const Value* found = bound(node.kind == Kind::kItem ? kItemName : node.text, context);
      return found != nullptr ? *found : unknown(node.text);
    }
    case Kind::kOperator: {
      std::vector<Value> operands;
      for (const Node& part : node.parts) operands.push_back(evaluate(part, context));
      return apply_operator(node.text, operands);
    }
    case Kind::kIndex:
      return member_of(evaluate(node.parts[0], context), evaluate(node.parts[1], context), node);
    case Kind::kQuoted:
    case Kind::kHeredoc:
      return evaluate_template(node, context);
    case Kind::kNumber:
      return evaluate_number(node, context);
    case Kind::kTuple:
      return evaluate_tuple(node, context);
    case Kind::kObject:
      return evaluate_object(node, context);
    case Kind::kFor:
      return evaluate_for(node, context, false);
    case Kind::kCall:
      return call_function(node, context);
    case Kind::kMember:
      return evaluate_member(node, context);
    case Kind::kSplat:
      return evaluate_splat(node, context);
    case Kind::kChoice:
      return evaluate_choice(node, context);
    case Kind::kParens:
    case Kind::kSpread:
      return evaluate(node.parts[0], context);
    default:
      return {};
  }
}

Value evaluate_most(const Node& node, const Context& context) {
  if (node.kind == Kind::kParens) return evaluate_most(node.parts[0], context);
  if (node.kind == Kind::kFor) return evaluate_for(node, context, true);
  if (node.kind == Kind::kChoice && evaluate(node.parts[0], context).is_unknown()) {
    for (const std::size_t at : {1, 2}) {
      const Value branch = evaluate(node.parts[at], context);
      const bool is_none = is_closed(branch) ? branch.items().empty() : branch.text == "0";
      if (is_none) return evaluate_most(node.parts[3 - at], context);
    }
  }
  return evaluate(node, context);
}

Value evaluate_body(const Node& block, const Context& context) {
  const Effort::Step step(context.module.effort());
  if (step.is_too_deep()) return unknown("a long chain of references");
  std::vector<Value> members;
  std::map<std::string, std::vector<Value>> blocks;
  for (const Node& part : block.parts) {
    const bool is_dynamic = part.text == "dynamic" && part.names.size() == 1;
    const std::string key = part.kind == Kind::kEntry ? part.key()
                            : is_dynamic              ? part.names[0]
                                                      : part.text;
    if (is_one_of(key, {"depends_on", "lifecycle", "provider", "providers", "for_each"})) continue;
    if (part.kind == Kind::kEntry) {
      members.push_back(
          keyed(key, member_at(part, block, evaluate(part.parts[1], context), context)));
    } else if (is_dynamic) {
      std::ranges::move(dynamic_blocks(part, context), std::back_inserter(blocks[key]));
    } else {
      blocks[key].push_back(member_at(part, block, evaluate_body(part, context), context));
    }
  }
  for (auto& [key, items] : blocks) {
    members.push_back(keyed(key, list_of(std::move(items), {&context.file, &block})));
  }
  return map_of(std::move(members), {&context.file, &block});
}

}  // namespace snug::tf
