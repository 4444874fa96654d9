#include "sources/releases/release.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/workload_kinds.h"
#include "sources/edit/drafts.h"
#include "sources/helm/chart.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

// Only in a literal block does each line of a string have a line of the file to itself.
bool is_literal_block(const Origin& origin) {
  if (!is_file(origin.file)) return true;
  const std::string text = read_text(origin.file);
  const std::vector<std::string_view> lines = split(text, '\n');
  if (origin.line < 1 || static_cast<std::size_t>(origin.line) > lines.size()) return false;
  const std::string_view line = lines[origin.line - 1];
  return contains(line.substr(0, line.find_first_of("#\\")), " |");
}

Doc placed_in(const Doc& part, const Doc& holder, bool has_own_lines) {
  Doc made(part.type(), part.text());
  for (const Doc& child : part)
    add_child(made, child.key(), placed_in(child, holder, has_own_lines));
  made.set_line(has_own_lines ? part.line() : holder.line());
  made.set_patch(holder.patch());
  return made;
}

}  // namespace

Path path_of_key(std::string_view key) {
  Path path(1);
  for (std::size_t at = 0; at < key.size() && key[at] != '['; ++at) {
    if (key[at] == '.') {
      path.emplace_back();
    } else {
      if (key[at] == '\\' && at + 1 < key.size()) ++at;
      path.back().key += key[at];
    }
  }
  return path;
}

Doc with_value(Doc map, std::span<const Step> path, const Doc& value) {
  if (path.empty()) return value;
  if (!map.is_map()) map = placed_in(Doc::map(), value, false);
  map.set(path.front().key, with_value(map[path.front().key], path.subspan(1), value));
  return map;
}

Doc value_of_parameter(const Doc& text, bool is_string) {
  const std::string& word = text.text();
  const bool is_typed = !is_string && (is_one_of(word, {"true", "false", "null", "0"}) ||
                                       (parse_integer(word) && !word.starts_with('0')));
  return placed_in(is_typed ? resolve_plain_scalar(word) : Doc(word), text, false);
}

bool is_plain_parameter(const Doc& parameter) {
  const std::string& key = parameter["name"].text();
  return !contains(key, "[") && !parameter["value"].text().starts_with('{') &&
         path_of_key(key).size() <= kMaxDocDepth;
}

Doc parse_embedded(const Doc& text, const ObjectContext& context) {
  const Origin origin = context.origin_of(text);
  return placed_in(parse_yaml(text.text(), origin.file, origin.line + 1), text,
                   is_literal_block(origin));
}

InlineValues read_inline_values(const Doc& object, const Path& field, const Path& parameters_field,
                                const ObjectContext& context) {
  const Doc& written = value_at(object, field);
  InlineValues own{object, field, written.is_scalar() ? parse_embedded(written, context) : written,
                   parameters_field};
  if (!own.written.is_map() && !own.written.is_null()) {
    const Origin origin = context.origin_of(written);
    throw Error(fmt::format("{}:{}: they are not a map", origin.file, origin.line),
                "Write them as in a values file");
  }
  own.values = own.written;
  if (parameters_field.empty()) return own;
  for (const Doc& parameter : value_at(object, parameters_field)) {
    if (!is_plain_parameter(parameter)) continue;
    const std::string& key = parameter["name"].text();
    own.parameters.push_back(
        {parameters_field + Path{{.key = "name", .item = key}}, path_of_key(key)});
    own.values =
        with_value(own.values, path_of_key(key),
                   value_of_parameter(parameter["value"], parameter["forceString"].is_true()));
  }
  return own;
}

std::vector<ValuesSource> read_values_file(const std::string& file,
                                           const ManifestOptions& options) {
  std::vector<ValuesSource> layers;
  const auto add = [&](Doc values) {
    const auto write = [file, index = layers.size()](std::span<const Edit> edits, Drafts& drafts) {
      std::size_t seen = 0;
      drafts.edit_documents(file, [&](Doc& document) {
        if (seen++ == index) document = with_edits(document, edits);
      });
    };
    layers.push_back(
        {.values = std::move(values), .file = file, .write = write, .is_values_file = true});
  };
  parse_yaml_documents(options.text_of(file), file, [&](Doc values) {
    if (values.is_map()) return add(std::move(values));
    if (values.is_null()) return;
    throw Error(printable(file) + " is not a map of values", "Write it as a values file");
  });
  if (layers.empty()) add({});
  return layers;
}

std::string Release::subject() const {
  if (type == InputRecord::Type::kHelm) return printable(meta.origin.file);
  return fmt::format("the {} {}",
                     meta.kind != kHelmValuesKind ? meta.kind
                     : declared_as.empty()        ? "release"
                                                  : declared_as,
                     excerpt(meta.name));
}

bool Release::has(const std::string& object_bundle) const {
  return object_bundle == bundle || object_bundle.starts_with(bundle + "<");
}

void Release::add_values_file(const std::string& file, const ManifestOptions& options) {
  try {
    for (ValuesSource& layer : read_values_file(file, options)) layers.push_back(std::move(layer));
  } catch (const Error& error) {
    unread.push_back(error.cause());
    unread_values = "the file " + printable(file);
    if (is_file(file)) broken_files[real_path(file)] = error.what();
  }
}

void Release::add_inline_values(const Doc& object, const Path& field,
                                const Path& parameters_field) {
  try {
    own = read_inline_values(object, field, parameters_field, context);
    layers.push_back({.values = own->values, .file = meta.origin.file, .is_inline = true});
  } catch (const Error& error) {
    is_template = is_template || has_placeholder(value_at(object, field));
    unreadable = is_template ? "Its values are a template."
                             : "Its values cannot be read: " + std::string(error.what());
  }
}

Release release_for(const Declared& deployer, InputRecord::Type type) {
  return {.type = type,
          .meta = deployer.meta,
          .context = deployer.context,
          .declared_as = deployer.meta.kind};
}

Release release_of_chart(const std::string& chart, const ManifestOptions& options) {
  const SourceContext context = context_for(path_in(chart, "values.yaml"), options);
  const std::string name = chart_at(chart).name;
  return {.meta = {.kind = kHelmValuesKind,
                   .ns = options.ns,
                   .name = options.release.empty() ? name : options.release,
                   .origin = {context.file},
                   .bundle = real_path(chart)},
          .context = context,
          .name = options.release,
          .ns = options.ns,
          .is_unplaced = true,
          .address = {name},
          .chart = chart,
          .has_own_chart = true};
}

bool has_open_amount(const Doc& doc) {
  return (is_one_of(doc.key(), {"cpu", "memory"}) && contains(doc.text(), "${")) ||
         std::ranges::any_of(doc, has_open_amount);
}

bool has_placeholder(const Doc& doc) {
  // Without quotes, `{{x}}` reads as a map whose key is no text.
  const auto holds_one = [&](const Doc& child) {
    return (doc.is_map() && child.key().empty()) || has_placeholder(child);
  };
  return contains(doc.text(), "{{") || contains(doc.text(), "${") || doc.text().starts_with('$') ||
         std::ranges::any_of(doc, holds_one);
}

}  // namespace snug
