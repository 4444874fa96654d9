#include "sources/helmfile/state_releases.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "sources/edit/drafts.h"
#include "sources/helm/chart.h"
#include "sources/helmfile/release_specs.h"
#include "sources/helmfile/template_guard.h"
#include "sources/helmfile/templates.h"
#include "sources/read/documents.h"
#include "sources/releases/rendering.h"

namespace snug {
namespace {

bool is_unknown_text(const std::string& text) {
  return contains(text, kUnknownValue) || text.starts_with("ref+") ||
         text.starts_with("secretref+");
}

bool bears_on_size(std::string_view text) {
  const std::string name = lower(text);
  return std::ranges::any_of(std::array{"resources", "cpu", "memory", "replicacount", "replicas",
                                        "scal", "hpa", "keda", "heap", "jvm", "java"},
                             [&](const char* word) { return contains(name, word); });
}

// Whether a template asks for a variable in, or as the condition of, a part about autoscaling.
bool scales_by_env(std::string_view source) {
  constexpr std::size_t kOutside = std::string_view::npos;
  std::size_t part = kOutside;  // The indentation of such a part's key.
  int open = 0;                 // Blocks that are open, from the first that asks for a variable.
  for (const std::string_view line : split(source, '\n')) {
    const std::string_view text = trim(line);
    if (text.empty() || text.starts_with('#')) continue;
    const std::size_t indent = line.find_first_not_of(' ');
    if (!text.starts_with("{{") && (part == kOutside || indent <= part))
      part = is_about_autoscaling(text.substr(0, text.find(':'))) ? indent : kOutside;
    const bool asks = contains(text, "{{") && contains(text, "env \"");
    if (part != kOutside && (asks || open > 0)) return true;
    const auto has_action = [&](const std::string& word) {
      return contains(text, "{{" + word) || contains(text, "{{ " + word) ||
             contains(text, "{{- " + word);
    };
    if ((asks || open > 0) && (has_action("if") || has_action("with") || has_action("range")))
      ++open;
    if (open > 0 && has_action("end")) --open;
  }
  return false;
}

// An unknown password may stay as a stand-in, which charts ask for. An unknown size may not.
Doc without_unknown_sizes(const Doc& values, const Path& path, Release& release) {
  Doc made(values.type(), values.text());
  made.set_line(values.line());
  for (const Doc& child : values) {
    const Path inner = values.is_map() ? path + Path{{child.key()}} : path;
    const bool is_unknown = is_unknown_text(child.text());
    if (is_unknown || contains(child.key(), kUnknownValue)) {
      if (!is_unknown || bears_on_size(text_of(inner))) {
        release.lacks("the value " + excerpt(text_of(inner)));
        release.pinned.push_back(inner);
        continue;
      }
    }
    add_child(made, child.key(), without_unknown_sizes(child, inner, release));
  }
  return made;
}

// Its place in the file's documents is checked, since the file may have several.
auto inline_writer(const SpecItem& item, const Doc& spec) {
  return [item, name = spec["name"].text(), ns = spec["namespace"].text()](
             std::span<const Edit> edits, Drafts& drafts) {
    int found = 0;
    drafts.edit_documents(item.file, [&](Doc& document) {
      const Doc& release = value_at(document, first_steps(item.place, 2));
      if (release["name"].text() != name || release["namespace"].text() != ns) return;
      if (++found > 1) {
        throw Error(fmt::format("{} has the release {} twice", printable(item.file), excerpt(name)),
                    "Edit it by hand");
      }
      const Doc values = with_edits(value_at(document, item.place), edits);
      document = edited(document, {item.place, values});
    });
  };
}

ChartAddress address_of_chart(const Doc& fields, const Doc& repositories) {
  const std::string& chart = fields["chart"].text();
  ChartAddress address{last_name_of(chart.substr(0, chart.find('?'))), fields["version"].text()};
  if (is_unknown_text(chart) || is_unknown_text(address.version)) return {};
  const std::string above = chart.substr(0, chart.rfind('/'));
  if (chart.starts_with("oci://")) address.repository = above;
  const std::string alias = above.substr(0, above.find('/'));
  for (const Doc& repository : repositories) {
    const std::string& url = repository["url"].text();
    if (repository["name"].text() != alias || is_unknown_text(url)) continue;
    const bool lacks_scheme = repository["oci"].is_true() && !contains(url, "://");
    address.repository = (lacks_scheme ? "oci://" : "") + url + above.substr(alias.size());
  }
  return address;
}

std::string next_step_for(const std::string& cause, const HelmfileState& state) {
  if (contains(cause, kNoHelmfile)) return "Install helmfile.";
  const std::string flag =
      state.environment == "default" ? "" : " -e " + shell_word(state.environment);
  const std::string command =
      fmt::format("helmfile -f {}{} template", shell_word(last_name_of(state.file)), flag);
  return printable(fmt::format("If you trust the repository, run snug with -f {} --render {}.",
                               shell_word(folder_of(state.file)), shell_word(command)));
}

// A layer whose text is still to be rendered.
struct TemplatedLayer {
  std::size_t release = 0;
  std::size_t layer = 0;
};

class StateReleases {
 public:
  StateReleases(const HelmfileState& state, OwnFiles& files, ParsedInput& parsed)
      : state_(state), folder_(folder_of(state.file)), files_(files), parsed_(parsed) {}

  void add(const ReleaseSpec& spec) {
    const std::string& name = spec.fields["name"].text();
    const std::string& chart = spec.fields["chart"].text();
    const std::string local = path_in(folder_, chart);
    const bool is_local = !chart.empty() && files_.holds(local);
    if (!spec.failure.empty()) return add_unread(spec, spec.failure);
    if (name.empty() || is_unknown_text(name)) return add_unread(spec, "its name is not known");
    if (is_local && !is_chart(local)) {
      return add_unread(spec, "helmfile makes its chart out of " + printable(local));
    }
    Release& release = releases_.emplace_back(blank_release(spec));
    release.address = address_of_chart(spec.fields, state_.settings["repositories"]);
    if (is_local) release.chart = local;
    release.has_own_chart = is_local;
    for (const SpecItem& item : spec.values) add_values(item, spec, release);
    for (const SpecItem& item : spec.secrets) add_secrets(item, spec, release);
    for (const SpecItem& item : spec.set) add_set(item, false, release);
    for (const SpecItem& item : spec.set_string) add_set(item, true, release);
    note_unread_parts(spec.fields, release);
    if (state_.is_templated && bears_on_size(compact(spec.fields["values"])) &&
        scales_by_env(files_.text(state_.file))) {
      release.lacks("a variable in " + printable(state_.file));
    }
    if (state_.is_templated || spec.is_templated) note_doubts(spec.is_guessed, release);
  }

  void finish() {
    const auto rendered = render_templates(jobs_, state_.values.merged(), files_);
    for (std::size_t at = 0; at < jobs_.size(); ++at) {
      Release& release = releases_[templated_[at].release];
      fill_layer(release.layers[templated_[at].layer], jobs_[at].text, rendered[at], release);
    }
    for (Release& release : releases_) {
      for (ValuesSource& layer : release.layers) {
        layer.values = without_unknown_sizes(layer.values, {}, release);
      }
      parsed_.releases.push_back(std::move(release));
    }
  }

 private:
  Release blank_release(const ReleaseSpec& spec) const {
    const std::string& ns = spec.fields["namespace"].text();
    Release release{.type = InputRecord::Type::kHelmfile,
                    .context = context_for(spec.entry->file, files_.options()),
                    .declared_as = "release",
                    .name = spec.fields["name"].text(),
                    .is_unplaced = ns.empty() || is_unknown_text(ns)};
    release.ns = release.is_unplaced ? release.context.ns : ns;
    release.context.bundle = fmt::format("{}{}environment {}", real_path(state_.file),
                                         kDeployerMark, state_.environment);
    release.meta = {.kind = kHelmValuesKind,
                    .ns = release.ns,
                    .name = release.name,
                    .origin = release.context.origin_of(spec.entry->spec),
                    .bundle = release.context.bundle};
    return release;
  }

  void add_unread(const ReleaseSpec& spec, const std::string& cause) {
    const Release release = blank_release(spec);
    InputRecord record{.type = release.type,
                       .kind = release.declared_as,
                       .name = release.name,
                       .ns = release.is_unplaced ? "" : release.ns,
                       .origin = release.meta.origin};
    record.fall_to(InputRecord::Status::kUnread, sentence_of(cause), next_step_for(cause, state_));
    parsed_.parts.push_back(std::move(record));
  }

  // Empty if there is none.
  std::string file_named(const SpecItem& item, const ReleaseSpec& spec, Release& release) const {
    const std::string name = spec.fields["valuesPathPrefix"].text() + item.doc.text();
    const std::vector<std::string> found = files_.matching(folder_, name);
    if (found.size() == 1) return found[0];
    const Doc& own = spec.fields["missingFileHandler"];
    const std::string& handler =
        (own.is_null() ? state_.settings["missingFileHandler"] : own).text();
    if (is_remote_address(name)) {
      release.lacks("a remote values file");
    } else if (handler.empty() || handler == "Error" || is_unknown_text(name) || !found.empty() ||
               is_file(path_in(folder_, name))) {
      release.lacks("the file " + excerpt(name));
    }
    return "";
  }

  void add_values(const SpecItem& item, const ReleaseSpec& spec, Release& release) {
    if (item.doc.is_map()) {
      release.layers.push_back({item.doc, item.file});
      if (!item.place.empty()) release.layers.back().write = inline_writer(item, spec.entry->spec);
    }
    const std::string file = item.doc.is_scalar() ? file_named(item, spec, release) : "";
    if (file.empty()) return;
    std::string text = file.ends_with(".gotmpl") ? files_.text(file) : "";
    if (!contains(text, "{{")) return release.add_values_file(file, files_.options());
    jobs_.push_back({std::move(text), folder_of(file), spec.template_data(state_)});
    templated_.push_back({releases_.size() - 1, release.layers.size()});
    release.layers.push_back({Doc::map(), file});
  }

  void fill_layer(ValuesSource& layer, const std::string& source, const RenderedTemplate& rendered,
                  Release& release) const {
    std::string failure = rendered.failure;
    try {
      Doc values = parse_rendered(rendered.text, source, layer.file);
      if (values.is_map()) {
        layer.values = std::move(values);
      } else if (!values.is_null()) {
        failure = "it gives no map";
      }
    } catch (const Error&) {
      failure = "it gives no YAML from the repository alone";
    }
    if (scales_by_env(source)) release.lacks("a variable in " + printable(layer.file));
    if (failure.empty()) return note_doubts(rendered.is_guessed, release);
    release.lacks("the template " + printable(layer.file));
    add_unread_file(layer.file, "it is not rendered: " + failure, state_, parsed_);
  }

  void add_secrets(const SpecItem& item, const ReleaseSpec& spec, Release& release) {
    const std::string file = file_named(item, spec, release);
    if (file.empty()) return;
    Doc keys = keys_of_secrets(file, files_);
    if (!keys.is_map()) return release.lacks("the secrets in " + printable(file));
    release.layers.push_back({std::move(keys)});
  }

  static void add_set(const SpecItem& item, bool is_string, Release& release) {
    const std::string& key = item.doc["name"].text();
    const Path target = path_of_key(key);
    if (item.doc["value"].text().empty() || contains(key, "[") || target.size() > kMaxDocDepth) {
      release.pinned.push_back(target);
      if (bears_on_size(key)) release.lacks("the value " + excerpt(key));
      return;
    }
    const Doc value = value_of_parameter(item.doc["value"], is_string);
    release.layers.push_back({with_value(Doc::map(), target, value), item.file});
  }

  void note_unread_parts(const Doc& fields, Release& release) const {
    const Doc& defaults = state_.settings["helmDefaults"];
    if (!fields["postRenderer"].is_null() || !defaults["postRenderer"].is_null()) {
      release.lacks("its post-renderer");
    }
    for (const char* key : {"jsonPatches", "strategicMergePatches", "transformers"}) {
      if (is_blank(fields[key])) continue;
      if (std::ranges::any_of(fields[key], &Doc::is_scalar) ||
          bears_on_size(compact(fields[key]))) {
        release.lacks(fmt::format("its {}", key));
        release.is_resized_later = true;
      } else {
        release.unread.push_back(fmt::format("its {}", key));
      }
    }
    if (!is_blank(fields["dependencies"])) release.unread.emplace_back("its dependencies");
    for (const std::string& flag : defaults["args"].texts()) {
      if (flag.starts_with("--set") || flag.starts_with("--values") || flag.starts_with("-f") ||
          flag.starts_with("--post-renderer")) {
        release.lacks("helmDefaults.args");
      }
    }
    for (const Doc& variable : fields["env"])
      add_set({Doc::map({{"name", variable["name"]}})}, true, release);
  }

  void note_doubts(bool is_guessed, Release& release) const {
    const std::string& missing = state_.values.missing;
    if (!missing.empty() && !has(release.unread, missing)) release.lacks(missing);
    const std::string guess = "the variables and secrets that its templates use";
    if ((is_guessed || state_.values.is_guessed) && !has(release.unread, guess)) {
      release.unread.push_back(guess);
    }
  }

  const HelmfileState& state_;
  std::string folder_;
  OwnFiles& files_;
  ParsedInput& parsed_;
  std::vector<Release> releases_;
  std::vector<TemplateJob> jobs_;
  std::vector<TemplatedLayer> templated_;  // One for each job.
};

}  // namespace

void add_unread_file(const std::string& file, const std::string& cause, const HelmfileState& state,
                     ParsedInput& parsed) {
  InputRecord record{
      .type = InputRecord::Type::kHelmfile, .name = printable(file), .origin = {printable(file)}};
  record.fall_to(InputRecord::Status::kUnread, sentence_of(cause), next_step_for(cause, state));
  const auto is_same = [&](const InputRecord& other) {
    return other.name == record.name && other.reason == record.reason;
  };
  if (std::ranges::none_of(parsed.parts, is_same)) parsed.parts.push_back(std::move(record));
}

void add_state_releases(const HelmfileState& state, const Doc& selectors, OwnFiles& files,
                        ParsedInput& parsed) {
  StateReleases releases(state, files, parsed);
  for (const ReleaseSpec& spec : release_specs(state, selectors, files)) releases.add(spec);
  releases.finish();
}

}  // namespace snug
