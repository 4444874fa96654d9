#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/edit/patcher.h"
#include "sources/graph/graph.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/documents.h"
#include "sources/read/excludes.h"
#include "sources/read/render_cache.h"
#include "sources/terraform/reading.h"

namespace snug::tf {
namespace {

using Status = InputRecord::Status;

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool mentions_kubernetes(std::string_view text) {
  return has_any(text, {"helm_release", "\"kubernetes_", "kubectl_manifest", "aws_eks_addon"});
}

bool is_terragrunt_file(const std::string& path) { return last_name_of(path) == "terragrunt.hcl"; }

bool is_its_file(const std::string& path) {
  return is_terraform_file(path) || is_terragrunt_file(path) || path.ends_with(".tf.json") ||
         path.ends_with(".tfvars.json");
}

InputRecord unread_file(const std::string& path, const std::string& why, const std::string& step) {
  InputRecord record{.type = InputRecord::Type::kTerraform, .name = path, .origin = {path}};
  record.fall_to(Status::kUnread, why, step);
  return record;
}

void hold_for_autoscaler_in(const std::string& path, std::string_view text, ParsedInput& parsed) {
  if (!has_any(text, {"horizontal_pod_autoscaler", "scaleTargetRef"})) return;
  UnreadAutoscaler& scaler =
      parsed.inventory.unread_autoscalers.emplace_back(UnreadAutoscaler{.written_at = {path}});
  hold_all(
      scaler.holds, "autoscaler unread",
      printable(path) + " holds an autoscaler, and was not read. Add --context to see what runs.");
}

bool calls_kubernetes_module(std::string_view text, const std::string& folder) {
  const auto deploys = [](const std::string& file) {
    return is_terraform_file(file) && mentions_kubernetes(text_if_small(file));
  };
  return std::ranges::any_of(split(text, '"'), [&](std::string_view word) {
    if (!word.starts_with("./") && !word.starts_with("../")) return false;
    const std::string called = path_in(folder, std::string(word));
    return is_folder(called) && std::ranges::any_of(list_folder(called), deploys);
  });
}

void list_other_syntaxes(const std::string& folder, const ManifestOptions& options,
                         ParsedInput& parsed) {
  for (const std::string& path : list_folder(folder)) {
    if ((!is_terragrunt_file(path) && !path.ends_with(".tf.json")) || is_excluded(path, options))
      continue;
    const std::string text = text_if_small(path);
    const bool sets_sizes =
        has_any(text, {"requests", "limits"}) && has_any(text, {"cpu", "memory"});
    if (!mentions_kubernetes(text) && !sets_sizes && !calls_kubernetes_module(text, folder))
      continue;
    parsed.parts.push_back(unread_file(path,
                                       is_terragrunt_file(path)
                                           ? "snug does not read Terragrunt's inputs."
                                           : "snug does not read Terraform in JSON.",
                                       "Read what runs with --context, and no -f."));
    hold_for_autoscaler_in(path, text, parsed);
  }
}

// A file that is about something else may still hold locals, which are then not known.
void report_errors(const Folder& folder, const ManifestOptions& options, ParsedInput& parsed) {
  for (const auto& [path, error] : folder.errors) {
    const std::string text = text_if_small(path);
    hold_for_autoscaler_in(path, text, parsed);
    if (is_excluded(path, options) || (!mentions_kubernetes(text) && !parsed.is_listed)) continue;
    parsed.parts.push_back(unread_file(path, error.cause() + ".", next_step_of(error) + "."));
    parsed.parts.back().is_broken = true;
    parsed.warnings.add_failure(error.what());
  }
}

// Whether a module that is not at hand seems to run pods.
bool seems_to_deploy(const Declaration& call) {
  const std::string source = lower(call.view["source"].known_text());
  const std::string_view name = std::string_view(source).substr(0, source.find('?'));
  const auto sets_sizes = [](const auto& self, const Value& value) -> bool {
    if (is_one_of(value.key, {"requests", "limits"})) {
      return value.find("cpu") != nullptr || value.find("memory") != nullptr;
    }
    return std::ranges::any_of(value.items(), [&](const Value& one) { return self(self, one); });
  };
  return has_any(name, {"helm", "addon"}) || name.ends_with("/kubernetes") ||
         (call.addons.empty() && call.releases.empty() &&
          !has_any(name, {"cloud-run", "cloudrun"}) && sets_sizes(sets_sizes, call.view));
}

void list_module(const Subject& subject, ParsedInput& parsed) {
  const Declaration& call = subject.declaration;
  if (has(call.releases, Path()) || !seems_to_deploy(call)) return;
  parsed.parts.push_back(subject.record_of({}, call.label()));
  parsed.parts.back().fall_to(Status::kUnread,
                              "It seems to deploy to Kubernetes, and its source is not at hand.",
                              "Read what runs with --context, and no -f.");
}

void read_subject(const Subject& subject, ParsedInput& parsed) {
  const Declaration& declaration = subject.declaration;
  for (const Path& place : declaration.objects) read_object(subject, place, parsed);
  for (const Path& place : declaration.releases) read_release(subject, place, parsed);
  for (const Path& place : declaration.addons) read_addon(subject, place, parsed);
  if (declaration.type == "module") list_module(subject, parsed);
}

// A template that ends in .yaml is no manifest, whatever it is for.
void claim_templates(const hcl::Node& node, const Context& context, ParsedInput& parsed) {
  for (const hcl::Node& part : node.parts) claim_templates(part, context, parsed);
  if (node.kind != hcl::Kind::kCall || node.text != "templatefile" || node.parts.empty()) return;
  const std::string path =
      context.module.root().path_to(evaluate(node.parts[0], context).known_text());
  if (has_manifest_extension(path) && !contains(text_if_small(path), "apiVersion")) {
    parsed.files.insert(real_path(path));
  }
}

void claim_templates(const std::string& folder, const Survey& survey, ParsedInput& parsed) {
  Root root(survey.options_for(real_path(folder)));
  for (const hcl::File* file : root.module().folder().files) {
    claim_templates(file->root, {root.module(), *file}, parsed);
  }
}

// Of all that a root gives besides what snug reads and compares.
std::string digest_of_the_rest(const std::string& root, const Survey& survey) {
  std::set<std::string> edited;
  for (const auto& [path, text] : survey.options().edits()) {
    if (has(survey.roots_of(path), root)) edited.insert(path);
  }
  return render_once(survey.options(), "the rest of " + root, edited, [&] {
    const Configuration all = read_configuration(survey.options_for(root), Reach::kEverything);
    std::uint64_t digest = 0;
    for (const Declaration& one : all.declarations) {
      const bool is_read =
          one.objects.size() + one.releases.size() + one.addons.size() > 0 &&
          std::ranges::any_of(one.folders, [&](const auto& own) { return survey.is_input(own); });
      if (!is_read || ignores_changes(one)) digest += digest_of(one.view);
    }
    return std::to_string(digest);
  });
}

// An edit of a literal is kept only if no object changes but the one that is meant. This one stands
// for what else the same files give: other providers' resources, and roots that are no inputs.
void keep_the_rest(const std::string& folder, const Survey& survey, ParsedInput& parsed) {
  const std::string real = real_path(folder);
  std::set<std::string> roots;
  for (const std::string& file : parsed.files) {
    for (const std::string& root : survey.roots_of(file)) {
      if (root == real || !survey.is_input(root) || is_excluded(root, survey.options()))
        roots.insert(root);
    }
  }
  std::string digests;
  for (const std::string& root : roots) digests += digest_of_the_rest(root, survey) + " ";
  // A message names what changed as "FIELD of KIND NAME".
  Doc rest =
      Doc::map({{"kind", "Terraform's"}, {"metadata", Doc::map({{"name", "configuration"}})}});
  rest.set("another resource or output", digests);
  parsed.kept.push_back({real, "", std::make_shared<const Doc>(std::move(rest))});
}

ParsedInput read_folder(const Input& input, const ManifestOptions& options) {
  const std::string folder = is_folder(input.path) ? input.path : folder_of(input.path);
  const auto survey = std::make_shared<const Survey>(folder, options);
  ParsedInput parsed;
  const std::vector<Configuration> roots =
      read_subjects(folder, survey, [&](const Subject& one) { read_subject(one, parsed); });
  parsed.is_listed = parsed.objects > 0 || !parsed.releases.empty() || !parsed.addons.empty();
  for (const Configuration& one : roots) {
    parsed.files.merge(one.root->files());
    for (const Folder* own : one.folders) report_errors(*own, options, parsed);
  }
  if (options.keeps_objects) keep_the_rest(folder, *survey, parsed);
  claim_templates(folder, *survey, parsed);
  list_other_syntaxes(folder, options, parsed);
  parsed.is_listed = parsed.objects > 0;
  return parsed;
}

// Its folder may be a kustomization too.
bool is_its_change(const Change& change, const PatchInput& input) {
  if (change.object == nullptr || input.sources.paths.empty() || !is_folder(change.object->bundle))
    return false;
  const Unit* unit = input.sources.graph().unit_of(change.object->bundle);
  return is_terraform_file(change.object->origin.file) ||
         (unit != nullptr && unit->type == InputRecord::Type::kTerraform &&
          !has_kustomization(change.object->bundle));
}

}  // namespace
}  // namespace snug::tf

namespace snug {

const SourceKind kTerraformSource{.type = InputRecord::Type::kTerraform,
                                  .is_its_file = tf::is_its_file,
                                  .joins_its_files = true,
                                  .read = tf::read_folder,
                                  .claims = tf::is_its_change,
                                  .apply = tf::edit_declarations};

}  // namespace snug
