// The files of a root module and of those that it calls.

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/terraform/eval/module.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Node;

constexpr std::size_t kMaxSteps = 20'000'000;
constexpr int kMaxEvaluationDepth = 400;

// Empty for a block that nothing refers to.
std::string reference_to(const Node& block) {
  std::string labels = join(block.names, ".");
  if (block.text == "resource" && block.names.size() == 2) return labels;
  if (block.text == "variable") return "var." + labels;
  return is_one_of(block.text, {"data", "module", "output"}) ? block.text + "." + labels : "";
}

bool configures_a_run(const Node& block) {
  const auto stores_state = [](const Node& part) {
    return is_one_of(part.text, {"backend", "cloud"});
  };
  return block.text == "provider" ||
         (block.text == "terraform" && std::ranges::any_of(block.parts, stores_state));
}

bool is_override(const std::string& path) {
  const std::string name = "_" + last_name_of(path);
  return name.substr(0, name.find(".t")).ends_with("_override");
}

void note_overrides_in_json(const Doc& file, Folder& folder) {
  for (const Doc& section : file) {
    for (const Doc& entry : section) {
      if (section.key() == "variable") folder.overridden.insert("var." + entry.key());
      if (section.key() == "locals") folder.overridden.insert("local." + entry.key());
      if (section.key() == "module") folder.overridden.insert("module." + entry.key());
      if (section.key() != "resource") continue;
      for (const Doc& one : entry) folder.overridden.insert(entry.key() + "." + one.key());
    }
  }
}

}  // namespace

Effort::Step::Step(Effort& effort) : effort_(effort) {
  effort.spend(1);
  ++effort.depth_;
}

bool Effort::Step::is_too_deep() const { return effort_.depth_ > kMaxEvaluationDepth; }

void Effort::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ <= kMaxSteps) return;
  throw Error("its loops make too many values to work out", "Leave it out with --exclude");
}

bool is_terraform_file(const std::string& path) {
  return (path.ends_with(".tf") || path.ends_with(".tofu")) && !last_name_of(path).starts_with('.');
}

bool is_loaded_tfvars(const std::string& path) {
  return last_name_of(path) == "terraform.tfvars" || path.ends_with(".auto.tfvars");
}

std::string local_source_of(const Node& call) {
  const Node* source = call.find("source");
  const std::string text = source != nullptr ? source->plain_text() : "";
  return (text + "/").starts_with("./") || (text + "/").starts_with("../") ? text : "";
}

Root::Root(RootOptions options) : options_(std::move(options)) {
  const Folder& own = folder_at(folder());
  std::vector<std::string> paths = list_folder(folder());
  std::ranges::stable_partition(paths, [](const auto& one) { return !contains(one, ".auto."); });
  for (const std::string& path : paths) {
    if (!is_loaded_tfvars(path)) continue;
    const hcl::File* file = parsed(path, folders_[real_path(folder())]);
    if (file == nullptr) continue;
    for (const Node& entry : file->root.parts) {
      if (entry.kind == Kind::kEntry) settings_[entry.key()] = {file, &entry};
    }
  }
  module_ = std::make_unique<Module>(*this, own, ".");
}

Root::~Root() = default;

std::string Root::path_to(const std::string& relative) const {
  const std::string path = path_in(folder(), relative);
  const std::string real = real_path(path_in(real_path(folder()), relative));
  if (real != options_.checkout && !lies_in(real, options_.checkout)) return "";
  return path.starts_with('/') && !folder().starts_with('/') ? from_working_folder(real) : path;
}

const hcl::File* Root::parsed(const std::string& path, Folder& folder) {
  if (!is_small_file(path) || !lies_in(real_path(path), options_.checkout)) return nullptr;
  try {
    auto& file = files_[{real_path(path), true}];
    if (!file) file = hcl::parse(options_.text_of(path), path);
    return file.get();
  } catch (const Error& error) {
    folder.errors.emplace(path, error);
    return nullptr;
  }
}

void Root::add_file(const std::string& path, Folder& folder) {
  const hcl::File* file = parsed(path, folder);
  if (file == nullptr) return;
  folder.files.push_back(file);
  const auto add = [&](const std::string& name, const Node& node) {
    if (is_override(path)) folder.overridden.insert(name);
    if (!folder.named.try_emplace(name, Spot{file, &node}).second) return;
    if (is_one_of(node.text, {"resource", "module"})) folder.resources.push_back(name);
  };
  for (const Node& block : file->root.parts) {
    if (block.kind != Kind::kBlock) continue;
    folder.has_backend = folder.has_backend || configures_a_run(block);
    if (const std::string name = reference_to(block); !name.empty()) add(name, block);
    if (block.text != "locals") continue;
    for (const Node& entry : block.parts) {
      if (entry.kind == Kind::kEntry) add("local." + entry.key(), entry);
    }
  }
}

const Folder& Root::folder_at(const std::string& path) {
  const auto [entry, is_new] = folders_.try_emplace(real_path(path), Folder{path});
  Folder& folder = entry->second;
  if (!is_new) return folder;
  for (const std::string& file : list_folder(path)) {
    // OpenTofu reads main.tofu in place of main.tf.
    if (is_terraform_file(file) &&
        !(file.ends_with(".tf") && is_file(file.substr(0, file.size() - 1) + "ofu"))) {
      add_file(file, folder);
    } else if (file.ends_with("override.tf.json") && is_small_file(file)) {
      try {
        note_overrides_in_json(parse_json(options_.text_of(file), file), folder);
      } catch (const Error& error) {
        folder.errors.emplace(file, error);
      }
    }
  }
  return folder;
}

const hcl::File* Root::text_file(const std::string& relative, bool is_template) {
  const std::string path = path_to(relative);
  if (!is_small_file(path) || is_terraform_file(path)) return nullptr;
  const auto [entry, is_new] = files_.try_emplace({real_path(path), is_template});
  try {
    if (is_new) {
      entry->second =
          (is_template ? hcl::parse_template : hcl::plain_file)(options_.text_of(path), path);
    }
  } catch (const Error&) {
    return nullptr;  // Whatever needs it is named as unread.
  }
  return entry->second.get();
}

Spot Root::setting_of(const std::string& variable) const {
  const auto found = settings_.find(variable);
  return found == settings_.end() ? Spot{} : found->second;
}

bool Root::is_unsure(const std::string& variable) const {
  return options_.unsure_variables.contains(variable) || options_.unsure_variables.contains("*");
}

std::set<std::string> Root::files() const {
  std::set<std::string> paths;
  for (const auto& [key, file] : files_) paths.insert(key.first);
  return paths;
}

}  // namespace snug::tf
