#include "sources/terraform/edit/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Node;
using Form = ContainerEdit::Addition::Form;

// Whether it refers to nothing, so that nothing is lost when it is replaced.
bool is_constant(const Node& node) {
  if (node.kind == Kind::kEntry) return !node.key().empty() && is_constant(node.parts[1]);
  constexpr Kind kKinds[] = {Kind::kKeyword, Kind::kNumber, Kind::kQuoted,
                             Kind::kText,    Kind::kTuple,  Kind::kObject};
  return has(kKinds, node.kind) && std::ranges::all_of(node.parts, is_constant);
}

bool is_container(Spot spot) { return spot.is(Kind::kBlock) || spot.is(Kind::kObject); }

bool is_settings(const Value& map) {
  return map.key == "set" && (map.spot.is(Kind::kBlock) || map.spot.is(Kind::kTuple));
}

// The first provider took a container's requests and limits as blocks.
bool has_amounts_as_blocks(const Value& map) {
  return map["requests"].spot.is(Kind::kBlock) || map["limits"].spot.is(Kind::kBlock);
}

// Of a decoded value, in its document.
Path place_of(const Value& inside) {
  Path found;
  for_each_value(inside.decoded->doc, [&](const Path& path, const Doc& part) {
    if (&part == inside.part) found = path;
    return true;
  });
  return found;
}

}  // namespace

Error is_computed(const Value& value) {
  const Spot spot = value.entry.node != nullptr ? value.entry : value.spot;
  const std::string place =
      spot.node != nullptr ? fmt::format(" at {}:{}", printable(spot.file->path), spot.line()) : "";
  const std::string cause = value.is_unknown() ? ", and " + not_known(cause_of(value)) : "";
  return {fmt::format("Terraform computes {}{}{}", value.key.empty() ? "it" : excerpt(value.key),
                      place, cause),
          "snug edits only literals, so make this change by hand"};
}

void Planner::change(const Value& old, const Doc& wanted) {
  if (old.is_map() && wanted.is_map()) return change_map(old, wanted);
  if (old.is_list() && wanted.is_list()) return change_list(old, wanted);
  if (!same_value(doc_of(old), wanted)) replace(old, wanted);
}

void Planner::change_map(const Value& old, const Doc& wanted) {
  for (const Value& member : old.items()) {
    if (wanted.find(member.key) == nullptr) remove(member);
  }
  for (const Doc& member : wanted) {
    const Value* known = old.find(member.key());
    // An optional attribute of a variable is null without being written.
    const bool is_implied = known != nullptr && known->is_null() && known->spot.node == nullptr &&
                            known->entry.node == nullptr && !known->decoded && !member.is_null();
    known == nullptr || is_implied ? add(old, member) : change(*known, member);
  }
}

void Planner::change_list(const Value& old, const Doc& wanted) {
  const std::vector<Doc>& items = wanted.children();
  const std::size_t count = old.items().size();
  if (items.size() < count || (items.size() > count && !old.spot.is(Kind::kTuple))) {
    return replace(old, wanted);
  }
  for (std::size_t at = 0; at < count; ++at) change(old.items()[at], items[at]);
  for (std::size_t at = count; at < items.size(); ++at) {
    edit_of(old.spot.file, old.spot.node).added.push_back({"", items[at], Form::kLiteral});
  }
}

void Planner::replace(const Value& old, const Doc& wanted) {
  if (old.decoded) return edit_document(old, {}, wanted);
  const auto [file, node] = old.spot;
  if (old.is_null() && is_container(old.spot)) {
    const bool is_list = wanted.is_list() && !wanted.children().empty();
    return edit_of(file, node)
        .added.push_back({old.key, is_list ? wanted.children()[0] : wanted,
                          is_list ? Form::kYamlList : Form::kJson});
  }
  if (node == nullptr || !is_constant(*node)) throw is_computed(old);
  std::string text = literal_in_place_of(old.spot, wanted);
  if (old.key == "configuration_values") text = "jsonencode(" + text + ")";
  replacements_[file].push_back({node->begin, node->end, std::move(text)});
}

void Planner::remove(const Value& member) {
  if (member.entry.node != nullptr) {
    edit_of(member.entry.file, member.holder).removed.insert(member.entry.node);
  } else if (member.decoded) {
    edit_document(member, {}, std::nullopt);
  } else {
    throw is_computed(member);
  }
}

void Planner::add(const Value& map, const Doc& member) {
  if (is_settings(map)) return add_setting(map, member);
  if (map.decoded) return edit_document(map, {{member.key()}}, member);
  if (!is_container(map.spot)) throw is_computed(map);
  const Form form = map.spot.is(Kind::kObject)   ? Form::kLiteral
                    : has_amounts_as_blocks(map) ? Form::kBlock
                                                 : Form::kField;
  edit_of(map.spot.file, map.spot.node).added.push_back({member.key(), member, form});
}

// It goes after the one whose name is most like its own.
void Planner::add_setting(const Value& settings, const Doc& member) {
  const Node* nearest = nullptr;
  std::ptrdiff_t most = 0;
  for (const Value& one : settings.items()) {
    const std::ptrdiff_t shared =
        std::ranges::mismatch(one.key, member.key()).in1 - one.key.begin();
    if (one.holder != settings.spot.node || shared < most) continue;
    nearest = one.entry.node;
    most = shared;
  }
  const bool is_block = settings.spot.is(Kind::kBlock);
  edit_of(settings.spot.file, settings.spot.node)
      .added.push_back({is_block ? "set" : "",
                        Doc::map({{"name", member.key()}, {"value", member}}),
                        is_block ? Form::kBlock : Form::kLiteral, nearest});
}

void Planner::edit_document(const Value& inside, const Path& below, std::optional<Doc> value) {
  if (inside.is_unknown() && value) throw is_computed(inside);
  documents_[inside.decoded.get()].push_back({place_of(inside) + below, std::move(value)});
}

ContainerEdit& Planner::edit_of(const hcl::File* file, const Node* container) {
  return containers_.try_emplace(container, ContainerEdit{file}).first->second;
}

Splices Planner::splices() const {
  Splices all = replacements_;
  for (const auto& [container, edit] : containers_) {
    std::ranges::move(splices_for(*container, edit), std::back_inserter(all[edit.file]));
  }
  for (const auto& [document, edits] : documents_) splice_document(*document, edits, all);
  return all;
}

}  // namespace snug::tf
