#include "sources/kustomize/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/workload_kinds.h"
#include "sources/helm/chart_files.h"
#include "sources/read/parsed_input.h"
#include "sources/read/render_cache.h"
#include "sources/read/source_tree.h"

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOriginNote = "config.kubernetes.io/origin";

// The origins in a build's notes start at `base`.
KustomizedObject traced(const Doc& object, const std::string& base, const std::string& folder) {
  const Path note = path_of("metadata.annotations") + Path{{kOriginNote}};
  const Doc origin =
      parse_yaml(object["metadata"]["annotations"][kOriginNote].text(), "kustomize's note");
  KustomizedObject one{edited(object, {.path = note, .drops_empty_parent = true})};
  if (origin["path"].is_null() || !origin["repo"].is_null()) return one;
  const fs::path file = (fs::path(base) / origin["path"].text()).lexically_normal();
  one.file = path_in(folder, file.lexically_relative(real_path(folder)).string());
  return one;
}

// Each file lies at its real path below the mirror's root. A link on the way is made anew and leads
// to the copy, so nothing in the mirror leads out of it.
void copy_file(const std::string& spelling, const ScratchFolder& mirror) {
  const fs::path path = fs::path(spelling).lexically_normal();
  if (!is_file(path)) return;
  fs::path real = "/";
  std::error_code ignored;  // The build says what is missing.
  for (const fs::path& name : path.relative_path()) {
    real /= name;
    if (!fs::is_symlink(real, ignored)) continue;
    const fs::path link = mirror.path() + real.string();
    real = real_path(real);
    fs::create_directories(link.parent_path(), ignored);
    fs::create_symlink(mirror.path() + real.string(), link, ignored);
  }
  if (!is_file(mirror.path() + real.string())) mirror.write(real.relative_path(), read_file(real));
}

std::string without(std::string text, const std::string& part) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
  return text;
}

std::string identity_of(const Doc& object) {
  return fmt::format("{}/{}/{}/{}", group_of(object["apiVersion"].text()), object["kind"].text(),
                     namespace_of(object), name_of_object(object));
}

// Null if it does not parse. kustomize says why.
Doc kustomization_in(const std::string& file, const ManifestOptions& options) {
  try {
    return parse_yaml(options.text_of(file), file);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

KustomizeBuild::KustomizeBuild(const Kustomization& kustomization, const ManifestOptions& options)
    : files(kustomization.all_files()), kustomization_(kustomization), options_(options) {
  for (const auto& [file, text] : options.edits()) {
    // A patch that is new lies beside its kustomization.
    const std::string folder = folder_of(file);
    const bool is_new = !is_file(file) && (kustomization.folders.contains(folder) ||
                                           folder == kustomization.real_folder());
    if (is_new || files.contains(file)) texts_[file] = text;
  }
  for (const std::string& folder : kustomization.folders) {
    const std::string file = kustomization_file_in(folder);
    add_kustomization(file, kustomization_in(file, options), false);
  }
  const std::string own = path_in(kustomization.real_folder(), last_name_of(kustomization.file));
  const Doc& additions = kustomization.additions;
  add_kustomization(own, with_additions(kustomization_in(own, options), additions),
                    !additions.is_null());
}

void KustomizeBuild::add_kustomization(const std::string& file, const Doc& doc, bool is_changed) {
  if (!doc.is_map()) return;
  OfflineKustomization own = offline(doc, file, options_);
  if (is_changed || !same_value(own.doc, doc)) texts_[real_path(file)] = to_yaml(own.doc);
  documents_[real_path(file)] = own.doc;
  parts.remotes.insert(parts.remotes.end(), own.remotes.begin(), own.remotes.end());
  parts.plugins.insert(parts.plugins.end(), own.plugins.begin(), own.plugins.end());
  for (InflatedChart& chart : own.charts) {
    if (!chart.folder.empty()) files.merge(ChartFiles(chart.folder, options_).real_files);
    has_charts_ = has_charts_ || !chart.folder.empty();
    parts.charts.push_back(std::move(chart));
  }
}

void KustomizeBuild::fill(const ScratchFolder& mirror, const EditedTexts& texts) const {
  for (const std::string& spelling : kustomization_.spellings) copy_file(spelling, mirror);
  for (const auto& [file, text] : texts) mirror.write(fs::path(file).relative_path(), text);
  for (const InflatedChart& chart : parts.charts) {
    if (chart.folder.empty()) continue;
    const fs::path home = path_in(real_path(folder_of(chart.file)), chart_home(chart));
    ChartFiles(chart.folder, options_).copy_to(mirror, home.relative_path(), !options_.pulls);
  }
}

std::string KustomizeBuild::output_of(const std::string& folder) const {
  Program program{.arguments = {"kustomize", "build", folder},
                  .environment = {"GIT_TERMINAL_PROMPT=0"},
                  .most_seconds = kMostToolSeconds};
  if (!options_.pulls) program.environment.emplace_back("GIT_ALLOW_PROTOCOL=none");
  if (has_charts_) program.arguments.emplace_back("--enable-helm");
  // Flux lets a kustomization use any file of its repository, and many set Argo CD up to.
  const std::string repository = repository_of(kustomization_.real_folder());
  const auto is_within = [&](const std::string& file) {
    return !is_file(file) || lies_in(file, repository);
  };
  if (std::ranges::all_of(kustomization_.all_files(), is_within)) {
    program.arguments.emplace_back("--load-restrictor=LoadRestrictionsNone");
  }
  const std::string failure =
      "cannot build the kustomization in " + printable(folder_of(kustomization_.file));
  const std::string next_step = "Mend it, or build it with your own flags through --render";
  auto output = output_of_tool(program, failure, next_step);
  program.arguments[0] = "kubectl";
  program.arguments[1] = "kustomize";
  if (!output) output = output_of_tool(program, failure, next_step);
  if (output) return std::move(*output);
  throw Error(failure + ": neither kustomize nor kubectl is on the PATH", "Install one of them");
}

// Its first line is where the origins start.
std::string KustomizeBuild::output(const EditedTexts& texts, bool traces) const {
  const ScratchFolder scratch;
  const std::string prefix = texts.empty() ? "" : scratch.path();
  if (!texts.empty()) fill(scratch, texts);
  const std::string folder = prefix + kustomization_.real_folder();
  // A kustomization that only wraps the user's has kustomize note each object's file.
  const std::string wrapper = scratch.path() + "/.wrapper";
  const std::string way = fs::path(folder).lexically_relative(wrapper).string();
  scratch.write(".wrapper/kustomization.yaml",
                to_yaml(Doc::map({{"resources", Doc::list({way})},
                                  {"buildMetadata", Doc::list({"originAnnotations"})}})));
  try {
    if (traces) return wrapper.substr(prefix.size()) + "\n" + output_of(wrapper);
  } catch (const Error&) {
    // Alone, its faults are told in the user's own terms, and an old kustomize can build it.
    return output(texts, false);
  }
  try {
    return kustomization_.real_folder() + "\n" + output_of(folder);
  } catch (const Error& error) {
    throw Error(without(error.cause(), scratch.path()), next_step_of(error));
  }
}

std::vector<KustomizedObject> KustomizeBuild::objects(const EditedTexts& texts, bool traces) const {
  std::string key = fmt::format("kustomize {}\n{}", traces, kustomization_.real_folder());
  for (const auto& [file, text] : texts)
    key.append(1, '\0').append(file).append(1, '\0').append(text);
  const std::string made = render_once(options_, key, files, [&] { return output(texts, traces); });
  const std::string base = made.substr(0, made.find('\n'));
  const std::string folder = folder_of(kustomization_.file);
  std::vector<KustomizedObject> all;
  for (const DocumentText& document :
       split_documents(std::string_view(made).substr(base.size() + 1))) {
    for_each_object(document, "what kustomize builds from " + printable(folder),
                    [&](const Doc& object) { all.push_back(traced(object, base, folder)); });
  }
  return all;
}

// While kustomize notes origins, it copies every object for each patch. So with many patches, the
// origins come from a second build that has none.
std::vector<KustomizedObject> KustomizeBuild::run() const {
  constexpr std::size_t kFewPatches = 6;
  std::size_t patches = 0;
  for (const auto& [file, doc] : documents_) {
    for (const char* key : {"patches", "patchesStrategicMerge", "patchesJson6902"})
      patches += doc[key].children().size();
  }
  if (patches <= kFewPatches) return objects(texts_, true);
  std::vector<KustomizedObject> all = objects(texts_, false);
  EditedTexts unpatched = texts_;
  for (auto [file, doc] : documents_) {
    for (const char* key :
         {"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "vars"})
      doc.set(key, Doc::list());
    unpatched[file] = to_yaml(doc);
  }
  std::map<std::string, std::string> origins;
  try {
    for (const KustomizedObject& one : objects(unpatched, true))
      origins[identity_of(one.doc)] = one.file;
  } catch (const Error&) {
    origins.clear();
  }
  for (KustomizedObject& one : all) {
    const auto origin = origins.find(identity_of(one.doc));
    if (origin != origins.end()) one.file = origin->second;
    // A patch has renamed it. A generated one's name has a hash of its content.
    if (origin == origins.end() && !is_one_of(one.doc["kind"].text(), {"ConfigMap", "Secret"}))
      return objects(texts_, true);
  }
  return all;
}

KustomizedObjects build_with_drafts(const Kustomization& kustomization, const Drafts& drafts,
                                    const ManifestOptions& options) {
  ManifestOptions with_drafts = options.for_paths({});
  with_drafts.edited = drafts.texts();
  KustomizedObjects objects;
  try {
    for (KustomizedObject& object : KustomizeBuild(kustomization, with_drafts).run()) {
      object.file = real_path(object.file);
      const std::string identity = identity_of(object.doc);
      objects[identity] = std::move(object);
    }
  } catch (const Error& error) {
    throw Error(error.cause(), "Make the change by hand");
  }
  return objects;
}

}  // namespace snug
