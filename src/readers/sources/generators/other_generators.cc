// Generators that snug does not run unasked. Each is named, with the --render that reads it.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "sources/generators/scratch_copy.h"
#include "sources/read/documents.h"
#include "sources/read/parsed_input.h"

namespace snug {
namespace {

constexpr int kMostFilesSearched = 5'000;

struct OtherGenerator {
  std::string_view name;
  std::string_view file;  // The file that marks a project, or "*.ending" for each of its sources.
  std::string_view command;
  // A project makes Kubernetes objects if one of its files has one of these. Empty if all do.
  std::vector<std::string_view> signs;
};

const std::vector<OtherGenerator>& other_generators() {
  static const std::vector<OtherGenerator> generators{
      {"cdk8s", "cdk8s.yaml", "cdk8s synth --stdout"},
      {"the AWS CDK",
       "cdk.json",
       "COMMAND",
       {"addManifest", "add_manifest", "KubernetesManifest", "HelmChart", "add_helm_chart",
        "eks-blueprints", "cdk8s"}},
      {"CDK for Terraform", "cdktf.json", "COMMAND", {"kubernetes", "hashicorp/helm"}},
      {"Pulumi",
       "Pulumi.yaml",
       "COMMAND",
       {"pulumi/kubernetes", "pulumi_kubernetes", "pulumi-kubernetes", "Pulumi.Kubernetes",
        "pulumi.kubernetes", "type: kubernetes:"}},
      {"Fleet", "fleet.yaml", "COMMAND", {"helm:", "targetCustomizations:"}},
      {"Timoni", "timoni.cue", "timoni build NAME ."},
      {"Kapitan", ".kapitan", "kapitan compile >&2 && cat compiled/TARGET/manifests/*"},
      {"KCL", "*.k", "kcl run", {"apiVersion", "import k8s"}},
      {"CUE", "*.cue", "cue export --out yaml", {"apiVersion", "k8s.io/api/"}},
      {"Pkl", "*.pkl", "pkl eval *.pkl", {"apiVersion", "@k8s/", "pkl-k8s"}},
      {"Dhall", "*.dhall", "dhall-to-yaml --documents --file FILE", {"apiVersion", "kubernetes"}},
      {"Nickel", "*.ncl", "nickel export --format yaml FILE", {"apiVersion"}},
      {"Jinja", "*.j2", "COMMAND", {"containers:"}},
  };
  return generators;
}

const OtherGenerator& ytt_generator() {
  static const OtherGenerator ytt{"ytt", "*", "ytt -f ."};
  return ytt;
}

bool has_sign(const std::string& file, const OtherGenerator& generator) {
  const std::string text = text_if_small(file);
  return generator.signs.empty() ||
         std::ranges::any_of(generator.signs,
                             [&](std::string_view sign) { return contains(text, sign); });
}

bool has_sign_within(const std::string& folder, const OtherGenerator& generator, int& files_left) {
  return std::ranges::any_of(list_folder(folder), [&](const std::string& path) {
    if (!is_folder(path)) {
      return !contains(last_name_of(path), "lock") &&
             (--files_left < 0 || has_sign(path, generator));
    }
    return !is_package_folder(path) && real_path(path) == path &&
           has_sign_within(path, generator, files_left);
  });
}

// ytt's code is in comments, so its templates parse as manifests that lack their values.
bool is_ytt_template(const std::string& path) {
  if (!path.ends_with(".yaml") && !path.ends_with(".yml")) return false;
  const std::string text = text_if_small(path);
  if (!contains(text, "#@") || !contains(text, "kind:")) return false;
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    return line.starts_with("#@ load(") || line.starts_with("#@overlay/");
  });
}

// Whether the sources in this folder belong to a module that is named by itself, or to a library.
bool is_in_a_module(const std::string& path) {
  return contains(path, "cue.mod/") ||
         std::ranges::any_of(folders_above(path), [](const std::string& folder) {
           return is_file(path_in(folder, "timoni.cue"));
         });
}

// Null if it is no file of a generator.
const OtherGenerator* generator_of(const std::string& path) {
  const std::string name = last_name_of(path);
  for (const OtherGenerator& one : other_generators()) {
    if (name == one.file) return &one;
    if (one.file.starts_with('*') && name.ends_with(one.file.substr(1))) {
      return has_sign(path, one) && !is_in_a_module(path) ? &one : nullptr;
    }
  }
  return is_ytt_template(path) ? &ytt_generator() : nullptr;
}

bool is_generators_file(const std::string& path) { return generator_of(path) != nullptr; }

bool makes_objects(const OtherGenerator& generator, const std::string& folder) {
  int files_left = kMostFilesSearched;
  try {
    return generator.file.starts_with('*') ||
           has_sign_within(real_path(folder), generator, files_left);
  } catch (const Error&) {
    return true;
  }
}

ParsedInput name_generators(const Input& input, const ManifestOptions& /*options*/) {
  const bool is_whole = is_folder(input.path);
  const std::string folder = is_whole ? input.path : folder_of(input.path);
  ParsedInput parsed;
  parsed.is_listed = false;
  std::vector<const OtherGenerator*> named;
  for (const std::string& file : is_whole ? list_folder(folder) : std::vector{input.path}) {
    const OtherGenerator* generator = is_file(file) ? generator_of(file) : nullptr;
    if (generator == nullptr || has(named, generator)) continue;
    named.push_back(generator);
    if (!makes_objects(*generator, folder)) continue;
    InputRecord record{.type = InputRecord::Type::kCommand, .name = folder, .origin = {file}};
    record.fall_to(
        InputRecord::Status::kUnread,
        fmt::format("It is written for {}, which snug does not run unasked.", generator->name),
        printable(fmt::format(
            "Run snug with -f {} --render {}{}.", shell_word(folder),
            shell_word(generator->command),
            generator->command == "COMMAND" ? ", where COMMAND prints its manifests" : "")));
    parsed.parts.push_back(std::move(record));
  }
  return parsed;
}

}  // namespace

const SourceKind kGeneratorSource{.type = InputRecord::Type::kCommand,
                                  .is_its_file = is_generators_file,
                                  .joins_its_files = true,
                                  .read = name_generators};

}  // namespace snug
