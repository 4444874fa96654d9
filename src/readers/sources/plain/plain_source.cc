#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <map>

#include "base/error.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "kube/inventory.h"
#include "kube/workload_autoscalers.h"
#include "sources/edit/patcher.h"
#include "sources/read/documents.h"
#include "sources/read/parsed_input.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

constexpr std::size_t kDocumentsInABatch = 64;

// Of Jinja, Terraform, ERB or EJS, at the start of a line.
bool has_directive(std::string_view text) {
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    return is_one_of(trim(line).substr(0, 2), {"{%", "%{", "<%"});
  });
}

// A folder also holds other tools' files, in dialects that need not parse: JSON with comments, or
// YAML with a template's braces.
bool is_foreign(const Input& input, std::string_view text) {
  if (input.named || contains(text, "apiVersion") || contains(text, "containers")) return false;
  return contains(text, "{{") || has_directive(text) || lower(input.path).ends_with(".json");
}

// One that another tool fills in is not broken. The user who names it is told to render it.
void pass_over_template(std::string_view text, ParsedInput& parsed) {
  const auto says_so = [](const std::string& message) {
    return contains(message, "like a template");
  };
  if (!has_directive(text) && std::ranges::none_of(parsed.warnings.messages, says_so)) return;
  parsed.warnings = {};
  parsed.record.fall_to(
      InputRecord::Status::kUnread, "It is a template, which another tool fills in.",
      "Give that tool's command with --render, or leave the file out with --exclude.");
}

bool looks_like_patch(const Doc& object) {
  const Doc& containers = object.at_path("spec.template.spec.containers");
  return containers.is_list() && object.at_path("spec.selector").is_null() &&
         std::ranges::any_of(containers, [](const Doc& one) { return one["image"].is_null(); });
}

void read_document(const DocumentText& document, const Input& input, const SourceContext& context,
                   ParsedInput& parsed) {
  try {
    for_each_object(document, context.file, [&](const Doc& object) {
      if (!input.beside_kustomization || !looks_like_patch(object)) {
        return parsed.add(object, context);
      }
      parsed.warnings.add(fmt::format(
          "{}:{}: this looks like a patch that no kustomization uses, so it is left out.",
          context.file, object.line()));
    });
  } catch (const Error& error) {
    parsed.warnings.add_failure(error.what());
    if (auto autoscaler = autoscaler_in_text(document.text, context.file)) {
      parsed.inventory.unread_autoscalers.push_back(std::move(*autoscaler));
    }
  }
}

// A long file is read on every core.
ParsedInput read_plain_file(const Input& input, const ManifestOptions& options) {
  const std::string text = options.text_of(input.path);
  if (is_foreign(input, text)) return {.is_listed = false};
  const SourceContext context = context_for(input.path, options);
  const std::vector<DocumentText> documents = split_documents(text);
  std::vector<ParsedInput> batches((documents.size() + kDocumentsInABatch - 1) /
                                   kDocumentsInABatch);
  parallel_for(batches.size(), core_count(), [&](std::size_t index) {
    const std::size_t end = std::min(documents.size(), (index + 1) * kDocumentsInABatch);
    for (std::size_t at = index * kDocumentsInABatch; at < end; ++at) {
      read_document(documents[at], input, context, batches[index]);
    }
  });
  ParsedInput whole;
  for (ParsedInput& batch : batches) whole.absorb(std::move(batch));
  if (input.named && whole.objects == 0 && whole.warnings.messages.empty()) {
    whole.warnings.add(context.file + " holds no Kubernetes objects.");
  }
  whole.is_listed = whole.objects > 0 || whole.warnings.incomplete;
  if (!input.named && whole.warnings.incomplete) pass_over_template(text, whole);
  return whole;
}

struct Task {
  const Change* change = nullptr;
  ChangeOutcome* outcome = nullptr;
  Path place;  // Of the object, in its document.
  int matches = 0;
};

using TasksByLine = std::multimap<std::int64_t, Task*>;

Error changed_meanwhile(const Meta& object) {
  return {printable(object.origin.file) + " no longer holds this object as it was read",
          "Run fix again"};
}

// The item of a typed list has no kind of its own. `place` is the object's in `document`.
Doc with_kind(Doc object, const Doc& document, const Path& place, const Meta& meta) {
  if (!object["kind"].is_null()) return object;
  object.set("kind", meta.kind);
  object.set("apiVersion", (*find_at(document, {place.begin(), place.end() - 2}))["apiVersion"]);
  return object;
}

// Objects of a document, and what each is to become.
using EditedObjects = std::map<const Doc*, Doc>;

Doc with_objects(const Doc& doc, const EditedObjects& objects) {
  if (const auto own = objects.find(&doc); own != objects.end()) return own->second;
  if (doc.is_list()) {
    Doc made = Doc::list();
    for (const Doc& item : doc) made.push(with_objects(item, objects));
    return made;
  }
  Doc made = doc;
  if (const Doc* items = doc.find("items")) made.set("items", with_objects(*items, objects));
  return made;
}

// The kill would then seem to have happened at the new limit, and each run would raise it again.
void refuse_record_of_kill(const Doc& object, const Change& change) {
  if (!change.resources || object["kind"].text() != "Pod" ||
      change.resources->after.limits.memory == change.resources->written.limits.memory ||
      !contains(to_json(object["status"]), "OOMKilled")) {
    return;
  }
  throw Error("this is the record of a pod that ran and was killed, not its source",
              "Name the manifest that it came from with -f");
}

// Calls `on_object` with each object, in lists however deep.
void visit_objects(
    const Doc& doc, const Path& place, const std::string& list_kind,
    const std::function<void(const Doc&, const Path&, std::string_view)>& on_object) {
  const std::string& kind = doc["kind"].text();
  if (doc.is_list()) {
    for (std::size_t at = 0; at < doc.children().size(); ++at) {
      visit_objects(doc.children()[at], place + Path{{.index = at}}, list_kind, on_object);
    }
  } else if (kind.ends_with("List") && doc.find("items") != nullptr) {
    visit_objects(doc["items"], place + path_of("items"), kind.substr(0, kind.rfind("List")),
                  on_object);
  } else if (doc.is_map()) {
    on_object(doc, place, kind.empty() ? list_kind : kind);
  }
}

class FileEditor {
 public:
  FileEditor(const PatchInput& input, std::string file) : input_(input), file_(std::move(file)) {}

  // Objects are found by their lines in `original`. Another patcher may have moved those in
  // `draft`.
  std::string edit(std::string_view original, std::string_view draft, std::vector<Task>& tasks) {
    const std::vector<DocumentText> before = split_documents(original);
    const std::vector<DocumentText> documents = split_documents(draft);
    if (before.size() != documents.size()) throw changed_meanwhile(*tasks.front().change->object);

    // Only once all are located is it known which are defined twice.
    TasksByLine by_line;
    for (Task& task : tasks) by_line.emplace(task.change->object->origin.line, &task);
    std::vector<std::vector<Task*>> found(before.size());
    for (std::size_t at = 0; at < before.size(); ++at) found[at] = locate(before[at], by_line);
    std::string made;
    for (std::size_t at = 0; at < documents.size(); ++at) {
      std::erase_if(found[at], [](const Task* task) { return task->matches > 1; });
      made += edit_document(std::string(documents[at].text), found[at]);
    }
    for (const Task& task : tasks) {
      if (task.matches == 1) continue;
      task.outcome->notes = {task.matches == 0 ? changed_meanwhile(*task.change->object).what()
                                               : "It is defined twice on one line. Remove one."};
    }
    return made;
  }

 private:
  std::vector<Task*> locate(const DocumentText& document, const TasksByLine& tasks) const {
    const std::string_view text = document.text;
    const auto line_at = [&](std::size_t at) {
      return document.first_line + std::ranges::count(text.substr(0, at), '\n');
    };
    const auto first_line = line_at(text.find_first_not_of(" \t\r\n"));
    const auto last_line = line_at(text.find_last_not_of(" \t\r\n"));
    std::multimap<std::pair<std::string, int>, Task*> near;  // By name and line.
    for (auto at = tasks.lower_bound(first_line); at != tasks.end() && at->first <= last_line;
         ++at) {
      const Meta& meta = *at->second->change->object;
      near.emplace(std::pair(meta.name, meta.origin.line), at->second);
    }
    std::vector<Task*> found;
    const auto match = [&](const Doc& object, const Path& place, std::string_view kind) {
      const Meta own = read_meta(object["metadata"]);
      // An item of a list is told from its neighbours by its line.
      const auto end = near.upper_bound({own.name, place.empty() ? INT_MAX : object.line()});
      for (auto at = near.lower_bound({own.name, place.empty() ? 0 : object.line()}); at != end;
           ++at) {
        Task& task = *at->second;
        const Meta& meta = *task.change->object;
        const bool is_moved = has_variable(own.ns) || meta.bundle != source_of(meta.bundle);
        if (kind != meta.kind || (!own.ns.empty() && !is_moved && own.ns != meta.ns)) continue;
        task.place = place;
        ++task.matches;
        found.push_back(&task);
      }
    };
    try {
      if (!near.empty()) {
        visit_objects(parse_yaml(document.text, file_, document.first_line), {}, "", match);
      }
    } catch (const Error&) {
      return {};  // A neighbour that starts on the same line, and was reported when it was read.
    }
    return found;
  }

  // What snug reads in the object's container. Nothing for a change of other fields.
  std::optional<Resources> resources_in(const Doc& object, const Change& change) const {
    if (!change.resources || change.resources->injected) return std::nullopt;
    Inventory read;
    add_object(read, object, {.declared_kinds = input_.sources.declared_kinds});
    const PodSpec* spec = nullptr;
    if (!read.pods.empty()) spec = read.pods.front().spec.get();
    for (const Controller& one : read.controllers) {
      if (one.pod_template) spec = &one.pod_template->spec;
    }
    const Container* container = spec ? spec->find(change.resources->container) : nullptr;
    if (container == nullptr) throw changed_meanwhile(*change.object);
    return container->resources;
  }

  // Only the object is copied, since its document may hold thousands.
  void make_change(const Doc& document, const Task& task, EditedObjects& objects) const {
    const Change& change = *task.change;
    const Doc* original = find_at(document, task.place);
    if (original == nullptr) throw changed_meanwhile(*change.object);
    const Doc& current = objects.contains(original) ? objects.at(original) : *original;
    const Doc object = with_kind(current, document, task.place, *change.object);
    refuse_record_of_kill(object, change);
    const std::optional<Resources> before = resources_in(object, change);
    if (before && before != change.resources->written) throw changed_meanwhile(*change.object);
    const std::vector<Edit> edits = object_edits(object, change, input_.sources.declared_kinds);
    task.outcome->where = text_of(common_path(edits));
    for (const Edit& edit : edits) refuse_variable(*change.object, value_at(object, edit.path));
    Doc made = with_edits(current, edits);
    if (before && resources_in(with_kind(made, document, task.place, *change.object), change) !=
                      change.resources->after) {
      throw Error("the edit would not give the container these values", "Make it by hand");
    }
    objects[original] = std::move(made);
  }

  // All changes go into one rewrite, so that an anchor whose users agree is edited once.
  std::string edit_document(std::string text, std::span<Task* const> tasks) const {
    if (tasks.empty()) return text;
    const Doc document = parse_yaml(text, file_);
    EditedObjects objects;
    std::vector<Task*> possible;
    for (Task* task : tasks) {
      try {
        make_change(document, *task, objects);
        possible.push_back(task);
      } catch (const Error& error) {
        *task->outcome = left_because(error);
      }
    }
    try {
      text = rewrite(text, with_objects(document, objects), file_);
    } catch (const Error& error) {
      if (possible.size() == 1) *possible.front()->outcome = left_because(error);
      if (possible.size() <= 1) return text;
      const std::size_t half = possible.size() / 2;
      text = edit_document(std::move(text), std::span(possible).first(half));
      return edit_document(std::move(text), std::span(possible).subspan(half));
    }
    for (Task* task : possible) {
      task->outcome->state = ChangeOutcome::State::kEdited;
      task->outcome->file = file_;
      if (const Reference& maker = task->change->object->owner; !maker.empty()) {
        task->outcome->notes.push_back(printable(fmt::format(
            "{} {} makes it, so this edit of a copy will not last. Name the source with -f.",
            maker.kind, maker.name)));
      }
    }
    return text;
  }

  const PatchInput& input_;
  std::string file_;
};

std::vector<ChangeOutcome> edit_plain(std::span<const Change* const> changes,
                                      const PatchInput& input, Drafts& drafts) {
  std::vector<ChangeOutcome> outcomes(changes.size());
  std::map<std::string, std::vector<Task>> by_file;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    by_file[source_of(changes[at]->object->bundle)].push_back({changes[at], &outcomes[at]});
  }
  for (auto& [path, tasks] : by_file) {
    try {
      input.sources.require_editable(path);
      FileEditor editor(input, tasks.front().change->object->origin.file);
      drafts.set_text(path, editor.edit(drafts.original_text(path), drafts.text(path), tasks));
    } catch (const Error& error) {
      for (const Task& task : tasks) *task.outcome = left_because(error);
    }
  }
  return outcomes;
}

bool is_plain_change(const Change& change, const PatchInput& input) {
  return !input.sources.paths.empty() && change.object != nullptr &&
         !change.object->bundle.empty() && !is_folder(source_of(change.object->bundle));
}

}  // namespace

const SourceKind kPlainSource{.is_its_file = has_manifest_extension,
                              .read = read_plain_file,
                              .claims = is_plain_change,
                              .apply = edit_plain};

}  // namespace snug
