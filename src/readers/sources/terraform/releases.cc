// `helm_release`, and modules that take the same arguments.

#include <fmt/format.h>

#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/workload_kinds.h"
#include "sources/terraform/edit/layer_writer.h"
#include "sources/terraform/reading.h"

namespace snug::tf {
namespace {

bool is_about_sizes(const Path& path) {
  const auto is_storage = [](const Step& step) { return step.key == "storage"; };
  return std::ranges::any_of(path, bears_on_sizes, &Step::key) &&
         std::ranges::none_of(path, is_storage);
}

// Whether a map or a list under this key could hold resources or an autoscaler.
bool may_hold_sizes(const Path& path) {
  constexpr std::string_view kPlainWords[] = {
      "annotation", "label",  "toleration", "selector", "affinity", "topology", "tag",
      "host",       "domain", "ingress",    "service",  "secret",   "image",    "config",
      "subnet",     "cidr",   "zone",       "ids",      "arn",      "name",     "url"};
  const std::string words = lower(text_of(path));
  return std::ranges::none_of(kPlainWords, [&](auto word) { return contains(words, word); });
}

// A string that nothing depends on stays, as "${name}", since a chart may require it.
bool note_unknown(const Path& path, const Value& value, Release& release) {
  const Shape shape = shape_of(value);
  const bool is_scalar = value.is_unknown() && (shape == Shape::kText || shape == Shape::kScalar);
  const std::string key = path.empty() ? "" : lower(path.back().key);
  const bool shapes_pods = contains(key, "replica") || key == "enabled";
  if (path.empty() || is_about_sizes(path) || (!is_scalar && may_hold_sizes(path))) {
    release.lacks(printable(cause_of(value)));
  } else if (shapes_pods) {
    release.unread.push_back(printable(cause_of(value)));
  } else if (shape == Shape::kText) {
    return true;
  }
  const auto item = std::ranges::find_if(path, is_list_step);
  if (value.is_unknown() && !path.empty()) release.pinned.emplace_back(path.begin(), item);
  return false;
}

// With the indexes of "a.b[0].c". Empty if they are not plain.
Path steps_of(std::string_view name) {
  constexpr std::int64_t kMostItems = 1000;
  Path path = path_of_key(name);
  for (std::size_t open = name.find('['); open != std::string_view::npos; open = name.find('[')) {
    const std::size_t close = name.find(']', open);
    const auto index = parse_integer(name.substr(open + 1, close - open - 1));
    if (close == std::string_view::npos || index < 0 || index > kMostItems) return {};
    path.push_back({.index = *index});
    name.remove_prefix(close + 1);
    if (name.starts_with('.')) path = path + path_of_key(name.substr(1));
  }
  return path.size() < kMaxDocDepth / 2 ? path : Path();
}

Doc with_setting(Doc values, std::span<const Step> path, const Doc& value) {
  if (path.empty()) return value;
  const Step& step = path.front();
  if (!step.index) {
    const Doc inner = with_setting(values[step.key], path.subspan(1), value);
    return with_value(std::move(values), path.first(1), inner);
  }
  std::vector<Doc> items = values.is_list() ? values.children() : std::vector<Doc>();
  items.resize(std::max(items.size(), *step.index + 1));
  items[*step.index] = with_setting(items[*step.index], path.subspan(1), value);
  Doc list = Doc::list_of(items);
  list.set_line(value.line());
  return list;
}

std::string setting_name(const Path& path) {
  std::string name;
  for (const Step& step : path) {
    if (step.item) throw Error("`set` cannot name an item of a list", "Make this change by hand");
    name += step.index ? "[" + std::to_string(*step.index) + "]" : name.empty() ? "" : ".";
    for (const char letter : step.key) name += letter == '.' ? "\\." : std::string(1, letter);
  }
  return name;
}

void edit_settings(Doc& settings, const Edit& edit) {
  for (const Doc& old : Doc(settings)) {
    if (starts_with(steps_of(old.key()), edit.path) &&
        !(edit.value && old.key() == setting_name(edit.path))) {
      settings = edited(settings, {{{old.key()}}});
    }
  }
  if (!edit.value) return;
  for_each_value(*edit.value, [&](const Path& below, const Doc& part) {
    if (!part.is_map() && !part.is_list()) {
      settings.set(setting_name(edit.path + below), part.is_null() ? "null" : part.text());
    }
    return true;
  });
}

class ReleaseReader {
 public:
  ReleaseReader(const Subject& subject, const Path& place)
      : subject_(subject), place_(place), arguments_(subject.declaration.view.at(place)) {}

  Release run() {
    read_identity();
    read_chart();
    read_values();
    read_settings();
    for (const char* key : {"set_sensitive", "set_wo", "set_list"}) pin(key);
    if (arguments_["values"].spot.is(hcl::Kind::kBlock) && release_.layers.empty())
      add_first_layer();
    if (is_post_rendered()) {
      release_.unread.emplace_back("its post-renderer");
      release_.may_add_autoscaler = release_.is_resized_later = true;
    }
    if (arguments_["reuse_values"].text == "true") release_.lacks("the values that it reuses");
    release_.hold = subject_.hold_in(arguments_["namespace"]);
    return std::move(release_);
  }

 private:
  bool is_in_module() const { return subject_.declaration.type == "module"; }

  void read_identity() {
    const std::string label = place_.empty() ? subject_.declaration.label() : place_.back().key;
    const bool is_named_by_chart = is_in_module() && arguments_["name"].is_null();
    const Value& name = arguments_[is_named_by_chart ? "chart" : "name"];
    const Value& ns = arguments_["namespace"];
    release_.type = InputRecord::Type::kTerraform;
    release_.context = subject_.context;
    release_.declared_as = is_in_module() ? "module" : "helm_release";
    release_.name = name.known_text();
    if (release_.name.empty()) {
      // No history goes by this name.
      constexpr std::size_t kRoomForLabel = 40;
      release_.name = lower(label.substr(0, kRoomForLabel)) + "-computed";
      std::ranges::replace(release_.name, '_', '-');
    }
    release_.is_unplaced = ns.is_unknown() || (ns.is_null() && is_in_module());
    release_.ns = release_.is_unplaced ? subject_.context.ns
                  : ns.text.empty()    ? "default"
                                       : ns.text;
    release_.meta = {.kind = kHelmValuesKind,
                     .ns = release_.ns,
                     .name = name.is_scalar() ? name.text : label,
                     .origin = subject_.origin_of(arguments_),
                     .bundle = subject_.context.bundle};
  }

  void read_chart() {
    const std::string chart(trim(arguments_["chart"].known_text()));
    const std::string repository = arguments_["repository"].known_text();
    const bool is_remote = contains(repository, "://") || contains(chart, "://");
    ChartAddress& address = release_.address;
    address = {last_name_of(chart), arguments_["version"].known_text(),
               is_remote ? repository : ""};
    if (chart.starts_with("oci://")) address.repository = chart.substr(0, chart.rfind('/'));
    if (!place_.empty()) {
      release_.lacks("the module's own values");
      return explain("A module that is not at hand installs it.");
    }
    for (const char* key : {"chart", "repository", "version"}) {
      if (arguments_[key].is_unknown()) {
        explain(fmt::format("Its {} is computed: {}.", key, not_known(cause_of(arguments_[key]))));
      }
    }
    if (is_remote || chart.empty() || arguments_["repository"].is_unknown()) return;
    const bool is_joined = !repository.empty() && !contains(chart, "/");
    const std::string path = subject_.root.path_to(is_joined ? repository + "/" + chart : chart);
    if (is_file(path) || (is_folder(path) && is_file(path_in(path, "Chart.yaml")))) {
      release_.chart = path;
      release_.has_own_chart = true;
      release_.why_no_chart = release_.chart_step = "";
    }
  }

  void explain(const std::string& why) {
    release_.why_no_chart = why;
    release_.chart_step = "Get its chart with 'helm pull', and give that with -f too.";
  }

  LayerWriter writer(const Path& below, decltype(LayerWriter::change) change) const {
    return {subject_.survey, subject_.real_root(), subject_.declaration.address, place_ + below,
            change};
  }

  Locator locator_for(const std::string& file) {
    return {file, nullptr, [this](const Path& path, const Value& value) {
              return note_unknown(path, value, release_);
            }};
  }

  // The graph knows the other users of a values file only among the inputs.
  bool is_plain_values_file(const Value& layer) const {
    const Spot source = layer.decoded ? layer.decoded->source.spot : Spot{};
    return source.file != nullptr && source.file->is_plain && layer.part == &layer.decoded->doc &&
           layer.decoded->text == source.file->text && !ignores_changes(subject_.declaration) &&
           digest_of(layer) == digest_of(decode(layer.decoded->source)) &&
           std::ranges::all_of(subject_.survey->roots_of(real_path(source.file->path)),
                               [&](const auto& root) { return subject_.survey->is_input(root); });
  }

  void read_values() {
    const Value& list = arguments_["values"];
    if (list.is_unknown() || !list.gap.empty()) release_.lacks(printable(cause_of(list)));
    for (const Value& layer : list.items()) {
      const std::size_t index = &layer - list.items().data();
      if (layer.is_unknown()) {
        release_.lacks(printable(cause_of(layer)));
      } else if (is_plain_values_file(layer)) {
        release_.add_values_file(layer.spot.file->path, subject_.survey->options());
      } else if (layer.is_map()) {
        const Spot spot = layer.spot.node != nullptr ? layer.spot : subject_.declaration.spot;
        release_.layers.push_back(
            {locator_for(spot.file->path).located(layer, spot.line()), spot.file->path,
             writer({{"values"}, {.index = index}}, [](Doc& values, std::span<const Edit> edits) {
               values = with_edits(values, edits);
             })});
      }
    }
  }

  void add_first_layer() {
    release_.layers.push_back({Doc::map(), subject_.context.file,
                               writer({{"values"}}, [](Doc& list, std::span<const Edit> edits) {
                                 const Doc old =
                                     list.children().empty() ? Doc::map() : list.children().front();
                                 list = Doc::list({with_edits(old, edits)});
                               })});
  }

  // Helm sets an item in the list that the values before it have, and a layer would replace that.
  bool is_in_lower_list(const Path& path) const {
    const Path list(path.begin(), std::ranges::find_if(path, is_list_step));
    return list != path && std::ranges::any_of(release_.layers, [&](const ValuesSource& layer) {
             return find_at(layer.values, list) != nullptr;
           });
  }

  void read_settings() {
    const Value& settings = arguments_["set"];
    if (!settings.gap.empty()) release_.lacks(printable(settings.gap));
    if (settings.items().empty()) return;
    Doc values = Doc::map();
    Locator locator(subject_.context.file, nullptr, [](auto&&...) { return true; });
    for (const Value& one : settings.items()) {
      const Path path = steps_of(one.key);
      if (path.empty() || is_in_lower_list(path) || one.members) {
        pin_name(one.key);
      } else if (!one.is_unknown() || note_unknown(path, as_scalar(one), release_)) {
        const Doc text = locator.located(one, release_.meta.origin.line);
        values = with_setting(std::move(values), path, typed(text, one.key));
      }
    }
    release_.layers.push_back({std::move(values), subject_.context.file,
                               writer({{"set"}}, [](Doc& all, std::span<const Edit> edits) {
                                 for (const Edit& edit : edits) edit_settings(all, edit);
                               })});
  }

  static Value as_scalar(const Value& value) {
    return shape_of(value) == Shape::kScalar ? value : unknown(cause_of(value), Shape::kText);
  }

  // "{a,b}" is a list, and a backslash keeps a comma in a value.
  Doc typed(const Doc& text, const std::string& name) const {
    const bool is_string = arguments_[kStringSettings].find(name) != nullptr;
    const auto one = [&](std::string_view word) {
      std::string plain;
      for (std::size_t at = 0; at < word.size(); ++at) {
        plain += word[at] == '\\' && at + 1 < word.size() ? word[++at] : word[at];
      }
      Doc made(plain);
      made.set_line(text.line());
      return value_of_parameter(made, is_string);
    };
    const std::string_view whole = text.text();
    if (!whole.starts_with('{') || !whole.ends_with('}')) return one(whole);
    Doc list = Doc::list();
    for (const std::string_view item : split(whole.substr(1, whole.size() - 2), ',')) {
      list.push(one(item));
    }
    return list;
  }

  void pin_name(const std::string& name) {
    const Path path = path_of_key(name);
    release_.pinned.push_back(path);
    if (is_about_sizes(path)) release_.lacks("the value " + excerpt(name));
  }

  // Only their names are read.
  void pin(const char* key) {
    const Value& entries = arguments_[key];
    if (entries.is_unknown()) release_.lacks(printable(cause_of(entries)));
    for (const Value& entry : entries.items()) {
      entry["name"].is_scalar() ? pin_name(entry["name"].text)
                                : release_.lacks(printable(cause_of(entry)));
    }
  }

  bool is_post_rendered() const {
    const Value& given = arguments_["postrender"];
    const Value& renderer = given.is_list() ? given.at({{.index = 0}}) : given;
    return !(renderer.is_map() ? renderer["binary_path"] : renderer).text.empty();
  }

  const Subject& subject_;
  const Path& place_;
  const Value& arguments_;
  Release release_;
};

// It would fight the add-on's own autoscaler.
void note_dns_autoscaler(const Release& release, ParsedInput& parsed) {
  if (!release.chart.empty()) return;
  for (const ValuesSource& layer : release.layers) {
    if (lower(layer.values.at_path("options.target").text()) != "deployment/coredns") continue;
    parsed.inventory.proportional_autoscalers.push_back(
        {release.meta, "kube-system", {{"deployment", "coredns"}}});
  }
}

}  // namespace

void read_release(const Subject& subject, const Path& place, ParsedInput& parsed) {
  const Value& arguments = subject.declaration.view.at(place);
  if (!arguments.is_map()) {
    return parsed.parts.push_back(
        subject.unread(arguments, subject.declaration.label(), cause_of(arguments)));
  }
  parsed.releases.push_back(ReleaseReader(subject, place).run());
  note_dns_autoscaler(parsed.releases.back(), parsed);
}

}  // namespace snug::tf
