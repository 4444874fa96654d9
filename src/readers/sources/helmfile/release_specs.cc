#include "sources/helmfile/release_specs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/values_layer.h"
#include "sources/helmfile/template_guard.h"
#include "sources/helmfile/templates.h"

namespace snug {
namespace {

constexpr int kMostInheritedTemplates = 100;
constexpr int kRenderingRounds = 6;  // As in helmfile: a field may use another.

// The items of each list, by its key.
using ListedItems = std::map<std::string, std::vector<SpecItem>>;

struct Inheritance {
  const HelmfileState& state;
  Doc fields = Doc::map();
  ListedItems lists;
  int templates = 0;

  // Lists are joined, and of other values the last counts.
  void add(const StateEntry& entry, const std::vector<std::string>& except) {
    for (const Doc& parent : entry.spec["inherit"]) {
      std::vector<std::string> both = parent["except"].texts();
      both.insert(both.end(), except.begin(), except.end());
      if (parent.is_map()) add_template(parent["template"].text(), both);
    }
    add_template(entry.spec["inherit"]["template"].text(), except);
    for (const Doc& field : entry.spec) {
      if (has(except, field.key())) continue;
      if (field.is_list()) add_items(entry, field);
      if (is_blank(field) || (field.is_scalar() && field.text().empty())) continue;
      fields.set(field.key(), field.is_map() ? overlaid(fields[field.key()], field) : field);
    }
  }

  void add_items(const StateEntry& entry, const Doc& list) {
    for (std::size_t at = 0; at < list.children().size(); ++at) {
      SpecItem item{list.children()[at], entry.file};
      // What an anchor brings stands above the release, and serves others too.
      if (entry.index && item.doc.line() >= entry.spec.line()) {
        item.place = {{"releases"}, {.index = entry.index}, {list.key()}, {.index = at}};
      }
      lists[list.key()].push_back(std::move(item));
    }
  }

  void add_template(const std::string& name, const std::vector<std::string>& except) {
    if (name.empty()) return;
    const auto found = std::ranges::find_if(
        state.templates, [&](const StateEntry& one) { return one.spec.key() == name; });
    if (found == state.templates.end() || ++templates > kMostInheritedTemplates) {
      throw Error(fmt::format("its template {} is missing, or inherits from itself", excerpt(name)),
                  "Check `templates`");
    }
    add(*found, except);
  }

  void add_defaults(const StateEntry& release) {
    const Doc& named = state.settings["defaultInherit"];
    for (const std::string& name : named.is_list() ? named.texts() : std::vector{named.text()}) {
      const auto is_it = [&](const Doc& parent) { return parent["template"].text() == name; };
      if (std::ranges::none_of(release.spec["inherit"], is_it)) add_template(name, {});
    }
  }

  // Those of `templated` come first. Each becomes a text, which is rendered and then parsed.
  std::vector<SpecItem> items(const std::string& templated, const std::string& plain) {
    std::vector<SpecItem> all = lists[templated];
    for (SpecItem& item : all) {
      if (item.doc.is_map()) item = {Doc::list({to_yaml(item.doc)}), item.file};
    }
    all.insert(all.end(), lists[plain].begin(), lists[plain].end());
    return all;
  }
};

ReleaseSpec inherited_spec(const StateEntry& entry, const HelmfileState& state) {
  Inheritance all{state};
  try {
    all.add_defaults(entry);
    all.add(entry, {});
  } catch (const Error& error) {
    return {.entry = &entry, .fields = entry.spec, .failure = error.cause()};
  }
  for (const char* key : {"namespace", "chart"}) {
    if (!state.settings[key].text().empty()) all.fields.set(key, state.settings[key]);
  }
  all.fields.set("labels",
                 overlaid(all.fields["labels"].is_map() ? all.fields["labels"] : Doc::map(),
                          state.settings["commonLabels"].is_map() ? state.settings["commonLabels"]
                                                                  : Doc::map()));
  return {.entry = &entry,
          .fields = std::move(all.fields),
          .values = all.items("valuesTemplate", "values"),
          .secrets = all.lists["secrets"],
          .set = all.items("setTemplate", "set"),
          .set_string = all.lists["setString"]};
}

// A text of a release that holds a template.
struct OpenField {
  ReleaseSpec* spec = nullptr;
  std::string text;
  std::function<void(std::string)> fill;
};

// The fields that other templates may use, or else the items.
void add_open_fields(ReleaseSpec& spec, bool are_items, std::vector<OpenField>& open) {
  const auto add = [&](const std::string& text, std::function<void(std::string)> fill) {
    if (spec.failure.empty() && contains(text, "{{"))
      open.push_back({&spec, text, std::move(fill)});
  };
  if (are_items) {
    for (auto* items : {&spec.values, &spec.secrets, &spec.set}) {
      for (SpecItem& item : *items) {
        const bool is_map = item.doc.is_list() && !is_blank(item.doc);
        add((is_map ? item.doc.children()[0] : item.doc).text(),
            [&item, is_map](const std::string& text) {
              item.doc = is_map ? Doc::list({text}) : Doc(text);
            });
      }
    }
    return;
  }
  for (const char* key : {"name", "namespace", "chart", "version", "installedTemplate"}) {
    add(spec.fields[key].text(),
        [&spec, key](const std::string& text) { spec.fields.set(key, trim(text)); });
  }
  for (const Doc& label : spec.fields["labels"]) {
    add(label.text(), [&spec, key = label.key()](const std::string& text) {
      spec.fields.set("labels", overlaid(spec.fields["labels"], Doc::map({{key, text}})));
    });
  }
}

// False if there was nothing to render.
bool render_fields(std::vector<ReleaseSpec>& specs, bool are_items, const HelmfileState& state,
                   const Doc& values, OwnFiles& files) {
  std::vector<OpenField> open;
  for (ReleaseSpec& spec : specs) add_open_fields(spec, are_items, open);
  std::vector<TemplateJob> jobs;
  jobs.reserve(open.size());
  for (const OpenField& field : open) {
    jobs.push_back({field.text, folder_of(state.file), field.spec->template_data(state)});
  }
  const std::vector<RenderedTemplate> rendered = render_templates(jobs, values, files);
  for (std::size_t at = 0; at < open.size(); ++at) {
    ReleaseSpec& spec = *open[at].spec;
    spec.is_templated = true;
    spec.is_guessed |= rendered[at].is_guessed;
    if (rendered[at].failure.empty()) {
      open[at].fill(rendered[at].text);
    } else {
      spec.failure = "it holds a template, and " + rendered[at].failure;
    }
  }
  return !open.empty();
}

void parse_templated_items(ReleaseSpec& spec) {
  for (auto* items : {&spec.values, &spec.set}) {
    for (SpecItem& item : *items) {
      if (!item.doc.is_list() || is_blank(item.doc) || !spec.failure.empty()) continue;
      try {
        item.doc = parse_rendered(item.doc.children()[0].text(), "", item.file);
      } catch (const Error& error) {
        spec.failure = error.cause();
      }
    }
  }
}

// One that only may be installed counts as installed.
bool is_installed(const ReleaseSpec& spec, const Doc& values, bool are_whole) {
  const Doc& templated = spec.fields["installedTemplate"];
  const Doc installed =
      templated.is_null() ? spec.fields["installed"] : resolve_plain_scalar(templated.text());
  if (installed.text() == "false") return false;
  const std::string& condition = spec.fields["condition"].text();
  if (condition.empty()) return true;
  const Doc& enabled = values.at_path(condition);
  return enabled.is_true() || contains(enabled.text(), kUnknownValue) ||
         (enabled.is_null() && !are_whole);
}

// "tier=web,name!=api"
bool is_selected(const ReleaseSpec& spec, std::string_view selector) {
  return std::ranges::all_of(split(selector, ','), [&](std::string_view term) {
    const std::size_t equals = term.find('=');
    if (equals == std::string_view::npos || equals == 0) return true;
    const bool is_negated = term[equals - 1] == '!';
    const std::string_view key = trim(term.substr(0, is_negated ? equals - 1 : equals));
    const std::string& value = is_one_of(key, {"name", "namespace", "chart"})
                                   ? spec.fields[key].text()
                                   : spec.fields["labels"][key].text();
    return ((key == "chart" ? last_name_of(value) : value) == trim(term.substr(equals + 1))) !=
           is_negated;
  });
}

}  // namespace

Doc ReleaseSpec::template_data(const HelmfileState& state) const {
  Doc data = state.template_data();
  data.set("Release", Doc::map({{"Name", fields["name"].text()},
                                {"Namespace", fields["namespace"].text()},
                                {"Chart", fields["chart"].text()},
                                {"ChartVersion", fields["version"].text()},
                                {"KubeContext", fields["kubeContext"].text()},
                                {"Labels", fields["labels"]}}));
  return data;
}

std::vector<ReleaseSpec> release_specs(const HelmfileState& state, const Doc& selectors,
                                       OwnFiles& files) {
  const Doc values = state.values.merged();
  std::vector<ReleaseSpec> specs;
  for (const StateEntry& entry : state.releases) {
    if (entry.spec.is_map()) specs.push_back(inherited_spec(entry, state));
  }
  for (int round = 0; round < kRenderingRounds; ++round) {
    if (!render_fields(specs, false, state, values, files)) break;
  }
  std::erase_if(specs, [&](const ReleaseSpec& spec) {
    const auto takes = [&](const Doc& selector) { return is_selected(spec, selector.text()); };
    return !is_installed(spec, values, state.values.missing.empty()) ||
           (spec.failure.empty() && !is_blank(selectors) && std::ranges::none_of(selectors, takes));
  });
  render_fields(specs, true, state, values, files);
  for (ReleaseSpec& spec : specs) parse_templated_items(spec);
  return specs;
}

}  // namespace snug
