#include <algorithm>

#include "base/text.h"
#include "kube/edit.h"
#include "sources/helm/routes.h"

namespace snug {
namespace {

constexpr std::int64_t kFirstFieldMarker = 71'001;
constexpr std::string_view kMarkerStem = "snug-marker-";

// A field that must change, or one around it or in it.
struct Field {
  std::string key;
  const Doc* today = nullptr;
  Doc::Type type = Doc::Type::kNull;
};

std::vector<Field> fields_around(const Doc& today, const Doc& wanted) {
  std::vector<Field> fields;
  const auto add = [&](const Path& path) {
    const Doc& now = value_at(today, path);
    const std::string& key = path.back().key;
    if (path.back().item || is_one_of(key, {"", "spec", "template", "metadata"})) return;
    fields.push_back({lower(key), &now, (now.is_null() ? value_at(wanted, path) : now).type()});
  };
  for (const Path& path : differences(today, wanted)) {
    for (auto end = path.begin(); end != path.end(); ++end) add({path.begin(), end + 1});
    for (const Doc* side : {&today, &wanted}) {
      for_each_value(value_at(*side, path), [&](const Path& inner, const Doc& value) {
        if (!inner.empty()) add(path + inner);
        return value.is_map();
      });
    }
  }
  return fields;
}

bool is_collection(Doc::Type type) { return type == Doc::Type::kMap || type == Doc::Type::kList; }

bool may_feed(const std::string& key, const Doc& value, const Field& field) {
  if (is_collection(field.type)) {
    return contains(key, field.key) && (value.is_null() || value.type() == field.type);
  }
  if (is_collection(value.type()) || value.type() == Doc::Type::kBool) return false;
  // Charts call an HPA's averageUtilization all sorts of things.
  const bool is_target = contains(field.key, "utilization") && contains(key, "target");
  return contains(key, field.key) || (is_target && value.text().empty()) ||
         (field.today->is_scalar() && value.text() == field.today->text());
}

// A scalar is replaced by its marker. A map gains it as a key, and a list as an item's key.
Doc marked(const Doc& value, Doc::Type type, const std::string& marker) {
  if (!is_collection(type)) return {type, marker};
  Doc made = value.is_null() ? Doc(type, "") : value;
  if (made.is_map()) {
    made.set(marker, "x");
  } else {
    made.push(Doc::map({{marker, "x"}}));
  }
  return made;
}

// Whether something that is rendered today is gone from the probed field.
bool has_lost(const Doc& today, const Doc& probed) {
  return today.is_map() && std::ranges::any_of(today, [&](const Doc& entry) {
           return probed.find(entry.key()) == nullptr;
         });
}

void read_routes(const std::string& id, const Doc& today, const Doc& probed,
                 const std::map<std::string, Path>& markers, std::vector<FieldRoute>& routes) {
  for_each_value(probed, [&](const Path& path, const Doc& value) {
    if (const auto scalar = markers.find(value.text()); scalar != markers.end()) {
      routes.push_back({id, path, scalar->second});
    }
    const auto key = path.empty() ? markers.end() : markers.find(path.back().key);
    if (key == markers.end()) return true;
    Path field(path.begin(), path.end() - 1);
    if (!field.empty() && field.back().index) field.pop_back();
    routes.push_back(
        {id, field, key->second, has_lost(value_at(today, field), value_at(probed, field))});
    return true;
  });
}

std::vector<FieldRoute> probe_for(ChartRenderer& renderer, const ChartContents& chart,
                                  const std::vector<Field>& fields) {
  std::map<std::string, Path> markers;
  std::vector<ValuesProbe> probes;
  for (const Path& path : chart.keys) {
    const Doc& value = value_at(chart.layer.effective(), path);
    const std::string key = lower(path.back().key);
    const auto field =
        std::ranges::find_if(fields, [&](const Field& one) { return may_feed(key, value, one); });
    if (field == fields.end()) continue;
    const std::string marker = std::string(field->type == Doc::Type::kNumber ? "" : kMarkerStem) +
                               std::to_string(kFirstFieldMarker + std::ssize(markers));
    markers[marker] = path;
    const Doc::Type type = field->type == Doc::Type::kBool ? Doc::Type::kString : field->type;
    probes.push_back({{path, marked(value, type, marker)}});
  }
  std::vector<FieldRoute> routes;
  renderer.probe(chart.layer, probes, [&](const RenderedObjects& objects) {
    for (const auto& [id, today] : renderer.unchanged()) {
      const Doc& probed = object_in(objects, id);
      if (&probed != today.get()) read_routes(id, *today, probed, markers, routes);
    }
  });
  std::map<std::string, int> uses;
  for (const FieldRoute& route : routes) ++uses[text_of(route.value)];
  std::ranges::stable_sort(routes, {}, [&](const FieldRoute& route) {
    return std::pair(uses[text_of(route.value)], route.value.front().key == "global");
  });
  return routes;
}

// The same place, with each named item given by its index. Items that are new stay named.
Path indexed(const Doc& doc, Path path) {
  const Doc* at = &doc;
  for (Step& step : path) {
    const Doc* child = find_at(*at, {step});
    if (child == nullptr) break;
    if (step.item) step = {.index = static_cast<std::size_t>(child - at->children().data())};
    at = child;
  }
  return path;
}

bool add_edits(const std::vector<FieldRoute>& routes, const Doc& today, const WantedObject& wanted,
               const Path& field, std::vector<Edit>& edits) {
  const auto route = std::ranges::find_if(routes, [&](const FieldRoute& one) {
    return one.object == wanted.id && starts_with(field, one.field);
  });
  if (route != routes.end()) {
    // The rest of the field's path, up to its first step into a list.
    const auto from = field.begin() + std::ssize(route->field);
    const Path rest(from, route->replaces ? from : std::find_if(from, field.end(), is_list_step));
    edits.push_back({route->value + rest});
    if (const Doc* value = find_at(wanted.object, route->field + rest)) edits.back().value = *value;
    return true;
  }
  const Doc* added = find_at(wanted.object, field);
  const Doc& whole = added != nullptr ? *added : value_at(today, field);
  return whole.is_map() && !is_blank(whole) && std::ranges::all_of(whole, [&](const Doc& entry) {
           return add_edits(routes, today, wanted, field + Path{{entry.key()}}, edits);
         });
}

}  // namespace

std::vector<FieldRoute> find_field_routes(ChartRenderer& renderer, const ChartContents& chart,
                                          const std::vector<WantedObject>& wanted) {
  std::vector<FieldRoute> routes;
  // Scalars go first, because a list of metrics, say, would hide the target that it replaces.
  for (const bool collections : {false, true}) {
    std::vector<Field> fields;
    for (const WantedObject& one : wanted) {
      const Doc& today = object_in(renderer.unchanged(), one.id);
      if (field_edits(routes, today, one)) continue;
      for (Field& field : fields_around(today, one.object)) {
        if (is_collection(field.type) == collections) fields.push_back(std::move(field));
      }
    }
    if (fields.empty()) continue;
    const std::vector<FieldRoute> found = probe_for(renderer, chart, fields);
    routes.insert(routes.end(), found.begin(), found.end());
  }
  return routes;
}

std::optional<std::vector<Edit>> field_edits(const std::vector<FieldRoute>& routes,
                                             const Doc& today, const WantedObject& wanted) {
  std::vector<Edit> edits;
  for (const Path& field : differences(today, wanted.object)) {
    if (!add_edits(routes, today, wanted, indexed(today, field), edits)) return std::nullopt;
  }
  return edits;
}

}  // namespace snug
