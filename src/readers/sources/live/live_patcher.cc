#include "sources/live/live_patcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/os/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/edit/object_edits.h"
#include "sources/edit/paths.h"
#include "sources/live/live_object.h"
#include "sources/live/patch_documents.h"

namespace snug {
namespace {

struct PatchFile {
  LiveObject object;
  std::string type;  // As --type takes it.
  std::vector<Edit> edits;
};

bool has_step(std::span<const Edit> edits, bool (*is_wanted)(const Step&)) {
  return std::ranges::any_of(
      edits, [&](const Edit& edit) { return std::ranges::any_of(edit.path, is_wanted); });
}

// Only built-in kinds merge lists, and only by name. Any other merge would replace a list whole.
std::string type_for(const LiveObject& object, std::span<const Edit> edits) {
  const auto is_unnamed = [](const Step& step) {
    return step.index || (step.item && step.key != "name");
  };
  if (has_step(edits, is_unnamed)) return "json";
  if (!object.is_custom) return "strategic";
  return has_step(edits, [](const Step& step) { return step.item.has_value(); }) ? "json" : "merge";
}

// A JSON patch that adds a map replaces any that is there, such as `limits` with only a GPU.
void refuse_if_blind(const LiveObject& object, const Change& change) {
  if (!change.resources) return;
  const ResourcesChange& wanted = *change.resources;
  const Container* container = change.workload->spec.find(wanted.container);
  const auto adds = [&](Amounts Resources::*map) {
    return wanted.written.*map == Amounts{} && wanted.after.*map != Amounts{};
  };
  if (object.is_operated || (container != nullptr && !container->other_requests.empty() &&
                             (adds(&Resources::requests) || adds(&Resources::limits)))) {
    throw Error(fmt::format("a patch of this {} could overwrite fields that snug has not read",
                            printable(object.kind)),
                "Name its manifest with -f");
  }
}

std::string file_name(const LiveObject& object, const std::string& type) {
  std::string name = lower(fmt::format("{}_{}_{}{}.yaml", object.ns, object.kind, object.name,
                                       type == "json" ? ".json-patch" : ""));
  std::ranges::replace(name, '/', '_');
  return name;
}

std::string command_for(const PatchFile& patch, const std::string& path, const PatchInput& input) {
  const auto option = [](std::string_view name, const std::string& value) {
    return value.empty() ? "" : fmt::format(" {} {}", name, shell_word(value));
  };
  const LiveObject& object = patch.object;
  const std::string resource =
      lower(object.kind) + (object.group.empty() ? "" : ".") + object.group;
  return "kubectl" + option("--kubeconfig", input.kubeconfig) +
         option("--context", input.state.context) + option("-n", object.ns) +
         option("patch", resource + "/" + object.name) + option("--type", patch.type) +
         option("--patch-file", path);
}

// Empty if nobody would undo a patch.
std::string caution_for(const Change& change) {
  const Owner owner = change.workload != nullptr && change.resources ? change.workload->owner
                                                                     : owner_of(*change.object);
  const char* manager = owner.manager == Manager::kHelm     ? "Helm's next upgrade"
                        : owner.manager == Manager::kArgoCd ? "Argo CD's next sync"
                        : owner.manager == Manager::kFlux   ? "Flux's next reconciliation"
                                                            : nullptr;
  if (manager == nullptr) return "";
  return fmt::format("{} of {} can undo this patch. Name the source with -f to edit that instead.",
                     manager, printable(owner.name));
}

// The server takes the order of a patch's containers for the order that they should have.
std::ptrdiff_t position_of(const Change& change) {
  if (!change.resources || change.workload->pod_template == nullptr) return 0;
  const std::vector<Container>& containers = change.workload->pod_template->spec.containers;
  return std::ranges::find(containers, change.resources->container, &Container::name) -
         containers.begin();
}

std::vector<ChangeOutcome> apply(std::span<const Change* const> changes, const PatchInput& input,
                                 Drafts& drafts) {
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < changes.size(); ++at) order.push_back(at);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return position_of(*changes[at]); });

  std::vector<ChangeOutcome> outcomes(changes.size());
  std::map<std::string, PatchFile> files;
  for (const std::size_t at : order) {
    const Change& change = *changes[at];
    try {
      const LiveObject object = live_object_for(change, input);
      const auto edits = object_edits(object.outline, change, input.sources.declared_kinds);
      const std::string type = type_for(object, edits);
      if (type == "json") refuse_if_blind(object, change);
      const std::string path = path_in(input.patch_folder, file_name(object, type));
      PatchFile& patch = files.try_emplace(path, PatchFile{object, type}).first->second;
      patch.edits.insert(patch.edits.end(), edits.begin(), edits.end());
      drafts.set_text(path, to_yaml(type == "json" ? json_patch(object.outline, patch.edits)
                                                   : merge_patch(patch.edits)));
      outcomes[at] = {.state = ChangeOutcome::State::kPatched,
                      .file = path,
                      .where = text_of(common_path(edits)),
                      .command = command_for(patch, path, input)};
      if (std::string caution = caution_for(change); !caution.empty()) {
        outcomes[at].notes.push_back(std::move(caution));
      }
    } catch (const Error& error) {
      outcomes[at] = left_because(error);
    }
  }
  return outcomes;
}

bool claims(const Change& change, const PatchInput& input) {
  return input.sources.paths.empty() && change.object != nullptr;
}

}  // namespace

Patcher live_patcher() { return {claims, apply}; }

}  // namespace snug
