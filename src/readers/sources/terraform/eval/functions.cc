// Operators, and the functions of collections.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/terraform/eval/evaluate.h"

namespace snug::tf {
namespace {

using Arguments = std::span<const Value>;
using Result = std::optional<Value>;  // Nothing if it cannot be known.

Value encoded_as(std::string text, const Value& value) {
  Value made = value.is_unknown() ? unknown(cause_of(value), Shape::kEncoded, {&value, 1})
                                  : string_of(std::move(text));
  if (!value.is_known()) made.type = Value::Type::kUnknown;
  made.gap = value.gap;
  made.digest = digest_of(value);
  made.encoded = std::make_shared<Value>(value);
  return made;
}

// A map that is not known may replace any key before it.
Result merged(Arguments maps) {
  Value made{.type = Value::Type::kMap};
  std::vector<Value> members;
  for (const Value& map : maps) {
    if (map.is_null()) continue;
    if (!is_closed(map)) {
      made.gap = cause_of(unknown_from({&map, 1}));
      made.digest += digest_of(map);
      for (Value& member : members) {
        member = in_place_of(member, unknown(made.gap, Shape::kAnything, {&member, 1}));
      }
    }
    if (map.spot.is(hcl::Kind::kObject)) made.spot = map.spot;
    members.insert(members.end(), map.items().begin(), map.items().end());
  }
  return with_members(std::move(made), std::move(members));
}

// A list that is not known stays in its place, as one item.
Value concatenated(Arguments lists, bool flattens) {
  Value made{.type = Value::Type::kList};
  std::vector<Value> items;
  for (const Value& given : lists) {
    const Value list = flattens && given.is_list() ? concatenated(given.items(), true) : given;
    if (!list.is_list()) items.push_back(list);
    if (list.is_list()) items.insert(items.end(), list.items().begin(), list.items().end());
    if (list.is_unknown() || (list.is_list() && !list.gap.empty())) made.gap = cause_of(list);
    if (list.spot.is(hcl::Kind::kTuple)) made.spot = list.spot;
  }
  return with_members(std::move(made), std::move(items));
}

Value only_where(const Value& list, const std::function<bool(const Value&)>& is_kept) {
  Value made = list;
  std::vector<Value> items;
  for (const Value& item : list.items()) {
    if (is_kept(item)) items.push_back(item);
  }
  return with_members(std::move(made), std::move(items));
}

Value distinct(const Value& list) {
  std::set<std::uint64_t> seen;
  return only_where(list, [&](const Value& one) { return seen.insert(digest_of(one)).second; });
}

Value sorted(const Value& list) {
  std::vector<Value> items(list.items().begin(), list.items().end());
  std::ranges::stable_sort(items, {}, &Value::text);
  return with_members(list, std::move(items));
}

Value column_of(const Value& map, Value Element::*column) {
  std::vector<Value> items;
  for (const Element& element : elements_of(map)) items.push_back(element.*column);
  return list_of(std::move(items));
}

Result first_that_is_set(Arguments arguments) {
  for (const Value& one : arguments) {
    if (one.is_unknown()) return is_hole(one.text) ? Result() : one;
    if (one.is_list() ? !one.items().empty() : one.is_map() || !one.text.empty()) return one;
  }
  return failure("coalesce()");
}

Result range_of(Arguments arguments) {
  constexpr std::int64_t kMostItems = 1024;  // As in Terraform.
  const auto first = arguments.size() == 1 ? 0 : parse_integer(arguments[0].known_text());
  const auto end = parse_integer(arguments.back().known_text());
  if (arguments.size() > 2 || first < 0 || end < first || end > kMostItems) return std::nullopt;
  std::vector<Value> items;
  for (auto at = *first; at < *end; ++at) items.push_back(number_of(static_cast<double>(at)));
  return list_of(std::move(items));
}

Result function_of_collection(const std::string& name, const Value& all) {
  const auto count = [&](const char* text) {
    return std::ranges::count(all.items(), text, &Value::text);
  };
  if (name == "distinct") return distinct(all);
  if (name == "compact") return only_where(all, [](const Value& one) { return !one.text.empty(); });
  if (name == "toset") {
    Value made = sorted(distinct(all));
    made.is_set = true;
    return made;
  }
  if (!is_closed(all)) return std::nullopt;
  if (name == "length") return number_of(static_cast<double>(all.items().size()));
  if (name == "keys") return column_of(all, &Element::key);
  if (name == "values") return column_of(all, &Element::value);
  if (name == "one" && all.items().size() < 2) return all.at({{.index = 0}});
  if (!all.is_known()) return std::nullopt;
  if (name == "sort") return sorted(all);
  if (name == "anytrue") return bool_of(count("true") > 0);
  if (name == "alltrue") return bool_of(count("true") == std::ssize(all.items()));
  return std::nullopt;
}

Result function_of_value(const std::string& name, Value value) {
  if (name == "jsonencode") return encoded_as(compact(doc_of(value, true)), value);
  if (name == "yamlencode") return encoded_as(to_yaml(doc_of(value, true)), value);
  if (is_one_of(name, {"jsondecode", "yamldecode", "provider::kubernetes::manifest_decode"})) {
    return decode(value);
  }
  if (name == "provider::kubernetes::manifest_decode_multi") return list_of(decode_all(value));
  if (name == "sensitive") return unknown("a sensitive value", shape_of(value), {&value, 1});
  if (is_one_of(name, {"tolist", "tomap", "nonsensitive"})) {
    value.is_set = false;
    return value;
  }
  if (value.members) return function_of_collection(name, value);
  if (value.is_null() && name.starts_with("to")) return value;
  if (!value.is_scalar()) return std::nullopt;
  if (name == "tostring") value.type = Value::Type::kString;
  if (name == "tobool") value.type = Value::Type::kBool;
  if (name == "tostring" || name == "tobool") return value;
  if (name == "length") {
    const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    return number_of(static_cast<double>(std::ranges::count_if(value.text, starts_character)));
  }
  if (!is_one_of(name, {"tonumber", "floor", "ceil"})) return std::nullopt;
  const auto number = parse_number(value.text);
  if (!number) return failure(name + "()");
  return number_of(name == "floor"  ? std::floor(*number)
                   : name == "ceil" ? std::ceil(*number)
                                    : *number);
}

Result search_in(const std::string& name, const Value& all, Arguments rest) {
  if (!rest[0].is_scalar()) return std::nullopt;
  if (const Value* found = all.find(rest[0].text); name == "lookup" && found) return *found;
  if (!is_closed(all)) return std::nullopt;
  if (name == "lookup") return rest.size() > 1 ? rest[1] : failure("lookup()");
  const auto index = parse_integer(rest[0].text);
  if (name == "element" && index >= 0 && !all.items().empty()) {
    return all.items()[*index % all.items().size()];
  }
  if (name != "contains" || !all.is_known()) return std::nullopt;
  return bool_of(
      std::ranges::any_of(all.items(), [&](const Value& one) { return are_equal(one, rest[0]); }));
}

Result general_function(const std::string& name, Arguments arguments) {
  if (name == "merge") return merged(arguments);
  if (name == "concat" || name == "flatten") return concatenated(arguments, name == "flatten");
  if (name == "coalesce" || name == "coalescelist") return first_that_is_set(arguments);
  if (arguments.empty()) return std::nullopt;
  if (name == "range") return range_of(arguments);
  if (arguments.size() == 1) return function_of_value(name, arguments[0]);
  return search_in(name, arguments[0], arguments.subspan(1));
}

Result arithmetic(const std::string& sign, double left, double right) {
  if (sign == "+") return number_of(left + right);
  if (sign == "-") return number_of(left - right);
  if (sign == "*") return number_of(left * right);
  if (sign == "/") return right == 0 ? Result() : number_of(left / right);
  if (sign == "%") return right == 0 ? Result() : number_of(std::fmod(left, right));
  if (left == right) return bool_of(sign.ends_with('='));
  return bool_of(sign.starts_with('<') == (left < right));
}

Result operation(const std::string& sign, const Value& left, const Value& right) {
  if (sign == "&&" || sign == "||") {
    const std::string deciding = sign == "&&" ? "false" : "true";
    if (left.known_text() == deciding || right.known_text() == deciding) {
      return bool_of(sign == "||");
    }
    return left.is_scalar() && right.is_scalar() ? bool_of(sign == "&&") : Result();
  }
  if (sign == "==" || sign == "!=") {
    const auto is_there = [](const Value& one) {
      return one.members || (one.is_unknown() && !is_hole(one.text));
    };
    const bool is_plain = (left.is_known() && right.is_known()) ||
                          (is_there(left) && right.is_null()) ||
                          (left.is_null() && is_there(right));
    return is_plain ? bool_of(are_equal(left, right) == (sign == "==")) : Result();
  }
  if (sign == "!") return right.is_scalar() ? bool_of(right.text != "true") : Result();
  const auto first = parse_number(left.known_text());
  const auto second = parse_number(right.known_text());
  if (first && second) return arithmetic(sign, *first, *second);
  return left.is_known() && right.is_known() ? failure("arithmetic on text") : Result();
}

}  // namespace

bool are_equal(const Value& left, const Value& right) {
  return left.type == right.type && same_value(doc_of(left), doc_of(right));
}

Value apply_function(const std::string& name, Arguments arguments) {
  const auto failed = std::ranges::find(arguments, Value::Type::kError, &Value::type);
  if (failed != arguments.end()) return *failed;
  Result made = general_function(name, arguments);
  return made ? std::move(*made) : apply_text_function(name, arguments);
}

Value apply_operator(const std::string& sign, Arguments operands) {
  Result made = operation(sign, operands.size() == 1 ? number_of(0) : operands[0], operands.back());
  if (made) return std::move(*made);
  const auto failed = std::ranges::find(operands, Value::Type::kError, &Value::type);
  if (failed != operands.end()) return *failed;
  return unknown(cause_of(unknown_from(operands)), Shape::kScalar, operands);
}

}  // namespace snug::tf
