#include "sources/terraform/reading.h"

#include <algorithm>

#include "base/doc/map_builder.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/read/excludes.h"

namespace snug::tf {
namespace {

std::vector<std::string> roots_read_through(const std::string& folder, const Survey& survey) {
  std::vector<std::string> roots = survey.roots_of(folder);
  std::erase_if(roots, [&](const auto& root) { return is_excluded(root, survey.options()); });
  if (roots.empty()) return {folder};
  std::erase_if(roots, [&](const auto& root) { return root != folder && survey.is_input(root); });
  return roots;
}

std::string why_shared(const Declaration& declaration, const Root& root, const Survey& survey) {
  if (!declaration.repeated_by.empty())
    return "it is repeated, and " + not_known(declaration.repeated_by);
  if (root.uses_workspace) return "it depends on the workspace";
  for (const std::string& folder : declaration.folders) {
    if (std::string why = survey.why_shared(folder); !why.empty()) return why;
  }
  return "";
}

// It counts for the workloads around it, wherever it is written.
bool bears_on_others(const Declaration& declaration) {
  return std::ranges::any_of(declaration.objects, [&](const Path& place) {
    return is_one_of(declaration.view.at(place)["kind"].text,
                     {"HorizontalPodAutoscaler", "VerticalPodAutoscaler", "ScaledObject",
                      "LimitRange", "ResourceQuota"});
  });
}

}  // namespace

Spot spot_of(const Value& value) {
  const bool is_literal = value.is_scalar() && value.spot.node != nullptr;
  return is_literal || value.entry.node == nullptr ? value.spot : value.entry;
}

std::vector<Configuration> read_subjects(const std::string& folder,
                                         const std::shared_ptr<const Survey>& survey,
                                         const std::function<void(const Subject&)>& visit) {
  const ManifestOptions& options = survey->options();
  const std::string real = real_path(folder);
  SourceContext context = context_for(folder, options);
  context.bundle = real;
  std::vector<Configuration> all;
  for (const std::string& root : roots_read_through(real, *survey)) {
    const Configuration& read =
        all.emplace_back(read_configuration(survey->options_for(root), Reach::kKubernetes));
    for (const Declaration& one : read.declarations) {
      const auto first_input = std::ranges::find_if(one.folders, [&](const std::string& own) {
        return survey->is_input(own) && !is_excluded(own, options);
      });
      const bool is_elsewhere = first_input == one.folders.end();
      if (root != real && !is_elsewhere && *first_input != real) continue;
      const bool is_left_out =
          (root != real && is_elsewhere) || is_excluded(one.spot.file->path, options);
      if (is_left_out && !bears_on_others(one)) continue;
      context.file = one.spot.file->path;
      visit({one, *read.root, survey, context, why_shared(one, *read.root, *survey)});
    }
  }
  return all;
}

Origin Subject::origin_of(const Value& part) const {
  const bool is_argument = part.entry.file == declaration.spot.file && part.entry.node != nullptr;
  return {context.file, (is_argument ? part.entry : declaration.spot).line()};
}

InputRecord Subject::record_of(const Value& part, std::string name) const {
  return {.type = InputRecord::Type::kTerraform,
          .kind = declaration.type,
          .name = std::move(name),
          .origin = origin_of(part)};
}

InputRecord Subject::unread(const Value& part, std::string name, const std::string& cause) const {
  InputRecord record = record_of(part, std::move(name));
  const bool is_variable = cause.starts_with("var.");
  record.fall_to(InputRecord::Status::kUnread, "It cannot be worked out: " + not_known(cause) + ".",
                 is_variable ? "Set it in terraform.tfvars alone, or read what runs with --context."
                             : "Read what runs with --context, and no -f.");
  return record;
}

std::optional<Hold> Subject::hold_in(const Value& ns) const {
  const std::string address = printable(declaration.address);
  if (!why_shared.empty()) {
    return Hold{.label = "shared source",
                .reason = address + " may serve several environments: " + printable(why_shared) +
                          ". One history does not speak for them all, so make a cut by hand."};
  }
  if (!ns.is_unknown() || context.ns != "default") return std::nullopt;
  return Hold{.label = "namespace unknown",
              .reason = "The namespace of " + address + " is computed. Give it with -n."};
}

Doc Locator::located(const Value& value, int line) {
  if (!value.gap.empty() || value.is_unknown()) on_unknown_({}, value);
  return below(value, line, 0);
}

Doc Locator::below(const Value& value, int line, std::uint16_t patch) {
  const Spot spot = path_.empty() ? value.spot : spot_of(value);
  for (const Spot one : {value.entry, spot}) {
    if (one.node == nullptr || (one.file->path != file_ && more_files_ == nullptr)) continue;
    line = one.line();
    patch = 0;
    if (one.file->path == file_) continue;
    if (!has(*more_files_, one.file->path)) more_files_->push_back(one.file->path);
    patch = std::ranges::find(*more_files_, one.file->path) - more_files_->begin() + 1;
  }
  Doc made = !value.members ? doc_of(value) : value.is_map() ? Doc::map() : Doc::list();
  made.set_line(line);
  made.set_patch(patch);
  MapBuilder builder(made);
  for (const Value& member : value.items()) {
    path_.push_back(value.is_map() ? Step{member.key} : Step{.index = made.children().size()});
    const bool is_doubted = member.is_unknown() || !member.gap.empty();
    const bool is_kept = !is_doubted || on_unknown_(path_, member) || !member.is_unknown();
    if (is_kept && !(drops_nulls && member.is_null())) {
      Doc child = below(member, line, patch);
      value.is_map() ? builder.set(member.key, std::move(child)) : made.push(std::move(child));
    }
    path_.pop_back();
  }
  return made;
}

}  // namespace snug::tf
