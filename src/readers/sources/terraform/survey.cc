#include "sources/terraform/survey.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "base/some_of.h"
#include "base/text.h"
#include "sources/reach/reach.h"
#include "sources/read/documents.h"
#include "sources/read/render_cache.h"
#include "sources/terraform/declarations.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Node;

// By their kind and a path.
using Facts = std::map<std::pair<std::string, std::string>, std::set<std::string>>;

bool is_in_or_at(const std::string& path, const std::string& folder) {
  return path == folder || lies_in(path, folder);
}

// The repository. With none, the working folder or else what -f names.
std::string checkout_around(const std::string& folder, const std::vector<std::string>& inputs) {
  const std::vector<std::string> above = folders_above(path_in(folder, "main.tf"));
  if (!above.empty() && real_path(above.back()) != "/") return real_path(above.back());
  std::string widest = folder;
  for (const std::string& input : inputs) {
    if (lies_in(widest, input)) widest = input;
  }
  const std::string here = real_path(".");
  return here != "/" && lies_in(widest, here) ? here : widest;
}

// An empty one if it does not parse.
std::shared_ptr<const hcl::File> parsed_or_empty(std::string text) {
  try {
    return hcl::parse(std::move(text), "");
  } catch (const Error&) {
    return hcl::parse("", "");
  }
}

void add_keys(const Node& node, bool is_deep, std::set<std::string>& keys) {
  for (const Node& part : node.parts) {
    if (part.kind == Kind::kEntry) keys.insert(part.key());
    if (is_deep) add_keys(part, true, keys);
  }
}

// "*" stands for any.
std::set<std::string> variables_set_by(const std::string& file) {
  std::set<std::string> names;
  try {
    if (!file.ends_with(".json"))
      add_keys(hcl::parse(text_if_small(file), file)->root, false, names);
    if (!file.ends_with(".json")) return names;
    for (const Doc& entry : parse_json(text_if_small(file), file)) names.insert(entry.key());
  } catch (const Error&) {
    names.insert("*");
  }
  return names;
}

class Surveyor {
 public:
  explicit Surveyor(std::string checkout) : checkout_(std::move(checkout)) {}

  Facts run() {
    walk(checkout_);
    for (const std::string& file : terraform_files_) find_calls(file);
    for (const std::string& file : terragrunt_files_) read_terragrunt(file);
    for (const std::string& file : json_files_) find_calls_in_json(file);
    for (const std::string& file : backend_files_)
      backends_[module_above(file)].insert(shown_path(file));
    for (const std::string& file : variable_files_) place_variables(file);
    for (const std::string& folder : folders_) {
      note_sharing(folder);
      if (units_.contains(folder))
        facts_[{"unsure", folder}].insert(inputs_.begin(), inputs_.end());
    }
    for (const std::string& folder : folders_) visit(folder);
    return std::move(facts_);
  }

 private:
  void walk(const std::string& folder) {
    namespace fs = std::filesystem;
    std::error_code failed;
    for (fs::directory_iterator entry(folder, failed), end; !failed && entry != end;
         entry.increment(failed)) {
      const std::string path = entry->path().string();
      const std::string name = last_name_of(path);
      if (name.starts_with('.') || name == "node_modules") continue;
      if (std::error_code ignored; fs::is_directory(entry->symlink_status(ignored))) {
        walk(path);
      } else if (is_terraform_file(path)) {
        terraform_files_.insert(path);
        folders_.insert(folder);
      } else if (name.ends_with(".tf.json")) {
        json_files_.insert(path);
      } else if (name.ends_with(".tfbackend") ||
                 (has_word(path.substr(checkout_.size()), {"backend", "backends"}) &&
                  (name.ends_with(".conf") || name.ends_with(".hcl")))) {
        backend_files_.insert(path);
      } else if (name.ends_with(".tfvars") || name.ends_with(".tfvars.json")) {
        if (!has_word(name, {"example", "sample"})) variable_files_.insert(path);
      } else if (name.ends_with(".hcl") && !name.ends_with(".tftest.hcl")) {
        terragrunt_files_.insert(path);
      }
    }
  }

  // The folder of this checkout that a `source` may mean, even by the repository's address.
  std::string folder_meant_by(const Node& source, const std::string& from) const {
    if (source.kind != Kind::kQuoted) return "";
    std::string path;
    for (const Node& part : source.parts) {
      if (contains(path, "?")) break;
      path = part.kind == Kind::kText ? path + part.text : "";
    }
    path = path.substr(0, path.find('?'));
    const std::string inner = contains(path, "//") ? path.substr(path.rfind("//")) : path;
    for (const std::string& one : {path_in(from, "./" + path), path_in(checkout_, "./" + inner)}) {
      if (!path.empty() && folders_.contains(real_path(one))) return real_path(one);
    }
    return "";
  }

  void find_calls(const std::string& file) {
    std::string text = text_if_small(file);
    if (!contains(text, "source")) return;
    const std::string folder = folder_of(file);
    const auto parsed = parsed_or_empty(std::move(text));
    for (const Node& block : parsed->root.parts) {
      const Node* source = block.text == "module" ? block.find("source") : nullptr;
      const std::string called = source != nullptr ? folder_meant_by(*source, folder) : "";
      if (called.empty()) continue;
      if (!local_source_of(block).empty()) {
        callers_[called].insert(folder);
      } else if (contains(source->plain_text(), "git")) {
        facts_[{"shared", called}].insert(shown_path(file) + " may call it by its address");
      }
    }
  }

  void find_calls_in_json(const std::string& file) {
    const std::string text = text_if_small(file);
    for (const std::string_view word : split(text, '"')) {
      if (!word.starts_with("./") && !word.starts_with("../")) continue;
      const std::string called = real_path(path_in(folder_of(file), std::string(word)));
      if (folders_.contains(called))
        facts_[{"shared", called}].insert(shown_path(file) + " calls it, and is not read");
    }
  }

  // Empty if there is none.
  std::string module_above(const std::string& file) const {
    std::string folder = folder_of(file);
    while (lies_in(folder, checkout_) && !folders_.contains(folder)) folder = folder_of(folder);
    return folders_.contains(folder) ? folder : "";
  }

  void read_terragrunt(const std::string& file) {
    const auto parsed = parsed_or_empty(text_if_small(file));
    const std::string folder = folder_of(file);
    const bool is_unit = last_name_of(file) == "terragrunt.hcl";
    add_keys(parsed->root, true, inputs_);
    const Node* inputs = parsed->root.find("inputs");
    if (inputs != nullptr && inputs->kind != Kind::kObject && contains(parsed->text, "decode(")) {
      inputs_.insert("*");
    }
    if (is_unit && folders_.contains(folder)) units_[folder].insert(shown_path(file));
    for (const Node& block : parsed->root.parts) {
      const Node* source = block.text == "terraform" ? block.find("source") : nullptr;
      const std::string called = source != nullptr ? folder_meant_by(*source, folder) : "";
      if (called.empty()) continue;
      units_[called].insert(shown_path(file));
      if (!is_unit) units_[called].insert("those that include it");
    }
  }

  // A file that Terraform does not load by itself is for the nearest module above it. With none, it
  // may be for any.
  void place_variables(const std::string& file) {
    if (is_loaded_tfvars(file) && folders_.contains(folder_of(file))) return;
    const std::string folder = module_above(file);
    facts_[{"unsure", folder}].merge(variables_set_by(file));
    others_[folder].insert(file);
  }

  void note_sharing(const std::string& folder) {
    if (const auto units = units_.find(folder);
        units != units_.end() && (units->second.size() > 1 || callers_.contains(folder))) {
      facts_[{"shared", folder}].insert("Terragrunt runs it for " + some_of(units->second, 2));
    }
    const std::set<std::string>& loose = facts_[{"unsure", ""}];
    facts_[{"unsure", folder}].insert(loose.begin(), loose.end());
  }

  void note_environments(const std::string& folder, const Folder& own) {
    std::set<std::string> files = others_[folder];
    const auto is_its_variable = [&](const std::string& name) {
      return own.named.contains("var." + name);
    };
    if (std::ranges::any_of(facts_[{"unsure", ""}], is_its_variable)) {
      files.insert(others_[""].begin(), others_[""].end());
    }
    std::set<std::string>& reasons = facts_[{"shared", folder}];
    if (files.size() > 1 || (!files.empty() && names_environment(last_name_of(*files.begin())))) {
      reasons.insert("it may be run with other variables, such as " + shown_path(*files.begin()));
    }
    if (own.has_backend && backends_[folder].size() > 1)
      reasons.insert("it has a state for each of " + some_of(backends_[folder], 2));
    const bool is_library = callers_.contains(folder) ||
                            has_word(folder.substr(checkout_.size()), {"module", "modules"});
    if (is_library && !own.has_backend && !units_.contains(folder)) {
      reasons.insert("it is a module, and no root of this repository makes an instance of it");
    }
  }

  // A folder is a root unless another root makes an instance of it.
  void visit(const std::string& folder) {
    if (!visited_.insert(folder).second) return;
    if (const auto callers = callers_.find(folder); callers != callers_.end()) {
      for (const std::string& caller : callers->second) visit(caller);
    }
    if (facts_.contains({"root", folder})) return;
    facts_[{"root", folder}].insert(folder);
    try {
      const Configuration read = read_configuration(
          {folder, checkout_, facts_[{"unsure", folder}], text_if_small}, Reach::kKubernetes);
      for (const Folder* one : read.folders) facts_[{"root", real_path(one->path)}].insert(folder);
      for (const std::string& file : read.root->files()) facts_[{"root", file}].insert(folder);
      note_environments(folder, read.root->module().folder());
    } catch (const Error&) {
      return;  // It says so when it is read as an input.
    }
  }

  std::string checkout_;
  std::set<std::string> folders_;
  std::set<std::string> terraform_files_;
  std::set<std::string> variable_files_;
  std::set<std::string> terragrunt_files_;
  std::set<std::string> json_files_;
  std::set<std::string> backend_files_;
  std::set<std::string> inputs_;  // Every name that Terragrunt could give a value.
  std::set<std::string> visited_;
  // By folder.
  std::map<std::string, std::set<std::string>> callers_;
  std::map<std::string, std::set<std::string>> units_;
  std::map<std::string, std::set<std::string>> others_;  // Files of variables.
  std::map<std::string, std::set<std::string>> backends_;
  Facts facts_;
};

std::string key_for(const std::string& checkout, const std::string& kind, const std::string& path) {
  return "terraform\n" + checkout + "\n" + kind + "\n" + path;
}

}  // namespace

Survey::Survey(const std::string& folder, const ManifestOptions& options) : options_(options) {
  if (!options_.cache) options_.cache = std::make_shared<RenderCache>();
  for (const std::string& path : options.paths) {
    if (is_folder(path)) inputs_.push_back(real_path(path));
    if (is_terraform_file(path)) inputs_.push_back(real_path(folder_of(path)));
  }
  checkout_ = checkout_around(real_path(folder), inputs_);
  RenderCache& cache = *options_.cache;
  cache.output_for(key_for(checkout_, "", ""), [&] {
    for (const auto& fact : Surveyor(checkout_).run()) {
      cache.output_for(key_for(checkout_, fact.first.first, fact.first.second),
                       [&] { return join(fact.second, "\n"); });
    }
    return std::string();
  });
}

std::vector<std::string> Survey::facts(const std::string& kind, const std::string& path) const {
  const std::string lines =
      options_.cache->output_for(key_for(checkout_, kind, path), [] { return std::string(); });
  std::vector<std::string> all;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) all.emplace_back(line);
  }
  return all;
}

bool Survey::is_input(const std::string& path) const {
  return std::ranges::any_of(inputs_, [&](const auto& one) { return is_in_or_at(path, one); });
}

std::string Survey::why_shared(const std::string& folder) const {
  const std::vector<std::string> reasons = facts("shared", folder);
  return reasons.empty() ? "" : reasons.front();
}

RootOptions Survey::options_for(const std::string& root) const {
  const std::vector<std::string> unsure = facts("unsure", root);
  return {from_working_folder(root),
          checkout_,
          {unsure.begin(), unsure.end()},
          [this](const std::string& path) { return options_.text_of(path); }};
}

}  // namespace snug::tf
