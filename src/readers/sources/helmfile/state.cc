#include "sources/helmfile/state.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/values_layer.h"
#include "sources/helmfile/template_guard.h"
#include "sources/helmfile/templates.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

// helmfile renders each part with the values of the parts before it.
std::vector<DocumentText> parts_of_helmfile(std::string_view text) {
  std::vector<DocumentText> parts;
  std::size_t start = 0;
  std::size_t at = 0;
  int first_line = 1;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (line == "---" || line == "---\r") {
      parts.push_back({text.substr(start, at - start), first_line});
      start = std::min(at + line.size() + 1, text.size());
      first_line = number + 1;
    }
    at += line.size() + 1;
  }
  parts.push_back({text.substr(start), first_line});
  return parts;
}

// Without quotes, `{{x}}` reads as a map whose key is no text.
bool has_bare_action(const Doc& doc) {
  return std::ranges::any_of(doc, [&](const Doc& child) {
    return (doc.is_map() && child.key().empty()) || has_bare_action(child);
  });
}

bool is_yaml_as_written(std::string_view text) {
  try {
    bool is_plain = !contains(text, "{{`") && !contains(text, "{{ `");
    parse_yaml_documents(text, "", [&](const Doc& doc) { is_plain &= !has_bare_action(doc); });
    return is_plain;
  } catch (const Error&) {
    return false;
  }
}

// The keys of a part that give values to templates.
std::string value_keys_of(std::string_view part) {
  std::string kept;
  bool is_kept = false;
  for (const std::string_view line : split(part, '\n')) {
    if (!line.empty() && !contains(" -#{\r", line.substr(0, 1))) {
      is_kept = is_one_of(line.substr(0, line.find(':')), {"environments", "bases", "values"});
    }
    if (is_kept && !line.starts_with('{')) kept += std::string(line) + "\n";
  }
  return kept;
}

Doc with_lists_joined(const Doc& lower, const Doc& upper) {
  if (upper.is_null()) return lower;
  if (lower.type() != upper.type() || upper.is_scalar()) return upper;
  Doc made = lower;
  for (const Doc& child : upper) {
    add_child(made, child.key(),
              upper.is_map() ? with_lists_joined(lower[child.key()], child) : child);
  }
  return made;
}

// A base's lists are joined with what builds on it. A later part's replace the earlier.
void merge_state(HelmfileState& into, const HelmfileState& upper, bool joins_lists) {
  if (joins_lists) {
    into.settings = with_lists_joined(into.settings, upper.settings);
  } else {
    for (const Doc& entry : upper.settings) {
      if (is_blank(entry)) continue;
      const Doc& lower = into.settings[entry.key()];
      into.settings.set(entry.key(), entry.is_map() ? overlaid(lower, entry) : entry);
    }
    if (!upper.releases.empty()) into.releases.clear();
  }
  into.releases.insert(into.releases.end(), upper.releases.begin(), upper.releases.end());
  into.templates.insert(into.templates.begin(), upper.templates.begin(), upper.templates.end());
  into.is_templated |= upper.is_templated;
  if (into.failure.empty()) into.failure = upper.failure;
}

void note_missing(HelmfileState& state, const std::string& name, const Doc& handler) {
  if (is_remote_address(name)) {
    state.values.missing = "a remote values file";
  } else if (handler.is_null() || handler.text() == "Error") {
    state.values.missing = "the file " + excerpt(name);
  }
}

Doc values_in_file(const std::string& file, HelmfileState& state, OwnFiles& files) {
  try {
    const std::string text = files.text(file);
    RenderedTemplate rendered{text};
    if (file.ends_with(".gotmpl")) {
      rendered = render_template({text, folder_of(file), state.template_data()},
                                 state.values.merged(), files);
    }
    state.values.is_guessed |= rendered.is_guessed;
    if (rendered.failure.empty() && !file.ends_with(".hcl")) {
      Doc values = parse_rendered(rendered.text, text, file);
      if (!values.is_scalar() && !values.is_list()) return values;
    }
  } catch (const Error&) {
    state.values.is_guessed = true;
  }
  state.values.missing = "the file " + printable(file);
  return {};
}

Doc merged_entries(const Doc& entries, const Doc& rules, HelmfileState& state, OwnFiles& files) {
  const bool first_wins = rules["mergeStrategy"].text() == "fallback";
  const Doc& own_handler = rules["missingFileHandler"];
  Doc merged = Doc::map();
  const auto add = [&](const Doc& values) {
    if (values.is_map()) merged = first_wins ? overlaid(values, merged) : overlaid(merged, values);
  };
  for (const Doc& entry : entries) {
    add(entry);
    if (!entry.is_scalar()) continue;
    const std::vector<std::string> found = files.matching(folder_of(state.file), entry.text());
    if (found.empty()) note_missing(state, entry.text(), own_handler);
    for (const std::string& file : found) add(values_in_file(file, state, files));
  }
  return merged;
}

void load_environment(HelmfileState& state, OwnFiles& files) {
  const Doc& own = state.settings["environments"][state.environment];
  Doc values = merged_entries(own["values"], own, state, files);
  for (const std::string& name : own["secrets"].texts()) {
    const std::vector<std::string> found = files.matching(folder_of(state.file), name);
    if (found.empty()) note_missing(state, name, own["missingFileHandler"]);
    for (const std::string& file : found) {
      const Doc keys = keys_of_secrets(file, files);
      if (keys.is_map()) values = overlaid(values, keys);
      if (!keys.is_map()) state.values.missing = "the secrets in " + printable(file);
    }
  }
  const Doc defaults = load_state_values(state.settings["values"], state, files);
  state.values.defaults = overlaid(state.values.defaults, defaults);
  state.values.of_environment = overlaid(state.values.of_environment, values);
}

struct StateLoader {
  const std::string& main_file;  // Paths start at its folder, those in a base too.
  const std::string& environment;
  OwnFiles& files;

  HelmfileState blank(const StateValues& values) const {
    return {.file = main_file, .environment = environment, .values = values};
  }

  HelmfileState load(const std::string& file, const StateValues& inherited) const {
    const std::string text = files.text(file);
    // Before version 1, helmfile rendered every file, whatever its name.
    const bool is_named = file.ends_with(".gotmpl");
    const bool is_yaml = !contains(text, "{{") || (!is_named && is_yaml_as_written(text));
    const bool is_template = contains(text, "{{") && !(is_yaml && contains(text, ".Release."));
    HelmfileState state = blank(inherited);
    for (const DocumentText& part : parts_of_helmfile(text)) {
      if (!state.failure.empty()) break;
      const HelmfileState next =
          is_template && contains(part.text, "{{")
              ? load_template(file, part, is_yaml, state.values)
              : load_part(file, parse_yaml(part.text, file, part.first_line), true, state.values);
      merge_state(state, next, false);
      state.values = next.values;
    }
    return state;
  }

  RenderedTemplate render(std::string_view text, const StateValues& values) const {
    return render_template({std::string(text), folder_of(main_file), blank(values).template_data()},
                           values.merged(), files);
  }

  // Before version 1, a part also saw the values that it declares itself.
  HelmfileState load_value_keys(const std::string& file, std::string_view part,
                                const StateValues& values) const {
    try {
      const std::string keys = render(value_keys_of(part), values).text;
      return load_part(file, parse_yaml(keys, file), false, values);
    } catch (const Error&) {
      return blank(values);
    }
  }

  HelmfileState load_template(const std::string& file, const DocumentText& part, bool is_yaml,
                              StateValues values) const {
    RenderedTemplate rendered;
    if (file.ends_with(".gotmpl")) rendered = render(part.text, values);
    HelmfileState early = blank(values);
    if (!file.ends_with(".gotmpl") || !rendered.failure.empty()) {
      early = load_value_keys(file, part.text, values);
      rendered = render(part.text, early.values);
    }
    if (!rendered.failure.empty() && is_yaml) rendered = {std::string(part.text)};
    values.is_guessed |= rendered.is_guessed;
    Doc doc;
    try {
      if (!rendered.failure.empty()) {
        throw Error(
            fmt::format("the template {} is not rendered: {}", printable(file), rendered.failure),
            "");
      }
      doc = parse_rendered(rendered.text, part.text, file, part.first_line);
    } catch (const Error& error) {
      early.failure = error.cause();
      early.releases.clear();
      return early;
    }
    HelmfileState state = load_part(file, doc, rendered.text == part.text, values);
    state.is_templated |= rendered.text != part.text;
    return state;
  }

  HelmfileState load_part(const std::string& file, const Doc& doc, bool is_as_written,
                          const StateValues& values) const {
    HelmfileState state = blank(values);
    if (!doc.is_map()) return state;
    // helmfile refuses a base that has bases, so none can lead back to itself.
    for (const std::string& name :
         file == main_file ? doc["bases"].texts() : std::vector<std::string>()) {
      const std::string base = path_in(folder_of(main_file), name);
      if (is_remote_address(name)) {
        state.failure = "it has a remote base, which snug does not fetch";
      } else if (!is_file(base) || !files.holds(base) || real_path(base) == real_path(file)) {
        state.failure = fmt::format("the base {} is not in the repository", excerpt(name));
      } else {
        const HelmfileState loaded = load(base, values);
        merge_state(state, loaded, true);
        state.values.is_guessed |= loaded.values.is_guessed;
      }
    }
    HelmfileState own = blank(values);
    for (const Doc& entry : doc) {
      if (!is_one_of(entry.key(), {"releases", "templates"})) own.settings.set(entry.key(), entry);
    }
    for (const Doc& spec : doc["releases"]) {
      own.releases.push_back({spec, file});
      if (is_as_written) own.releases.back().index = own.releases.size() - 1;
    }
    for (const Doc& spec : doc["templates"]) own.templates.push_back({spec, file});
    merge_state(state, own, true);
    load_environment(state, files);
    return state;
  }
};

Doc with_secrets_unknown(const Doc& doc) {
  if (doc.text().starts_with("ENC[")) return kUnknownValue;
  Doc made(doc.type(), doc.text());
  for (const Doc& child : doc) {
    if (child.key() != "sops") add_child(made, child.key(), with_secrets_unknown(child));
  }
  return made;
}

}  // namespace

Doc StateValues::merged() const {
  return overlaid(overlaid(defaults, of_environment), from_parent);
}

Doc HelmfileState::template_data() const {
  const std::string& context = settings["environments"][environment]["kubeContext"].text();
  return Doc::map({{"Environment", Doc::map({{"Name", environment}, {"KubeContext", context}})},
                   {"Namespace", settings["namespace"].text()},
                   {"KubeContext", settings["kubeContext"].text()},
                   {"Chart", settings["chart"].text()}});
}

HelmfileState load_helmfile(const std::string& file, const std::string& environment,
                            const StateValues& inherited, OwnFiles& files) {
  return StateLoader{file, environment, files}.load(file, inherited);
}

Doc load_state_values(const Doc& entries, HelmfileState& state, OwnFiles& files) {
  return merged_entries(entries, {}, state, files);
}

bool is_remote_address(const std::string& path) {
  return contains(path, "://") || contains(path, "::");
}

Doc keys_of_secrets(const std::string& file, OwnFiles& files) {
  try {
    const Doc secrets = parse_yaml(files.text(file), file);
    return secrets.is_map() ? with_secrets_unknown(secrets) : Doc();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace snug
