#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "sources/terraform/eval/evaluate.h"

namespace snug::tf {

// Bounds the work that one configuration can ask for. Beyond that it throws Error.
class Effort {
 public:
  class Step {
   public:
    explicit Step(Effort& effort);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { --effort_.depth_; }
    bool is_too_deep() const;

   private:
    Effort& effort_;
  };

  void spend(std::size_t steps);
  void spend_on_text(std::size_t bytes) { spend(1 + bytes / 32); }

 private:
  std::size_t steps_ = 0;
  int depth_ = 0;
};

// The blocks of the .tf files in one folder.
struct Folder {
  std::string path;
  // Each by how it is referred to: "var.x", "local.x", "module.x", "data.a.b", "a.b", "output.x".
  std::map<std::string, Spot> named;
  std::vector<std::string> resources;  // And calls of modules, in the order of the files.
  std::set<std::string> overridden;    // By an override.tf or in JSON, which snug does not read.
  std::vector<const hcl::File*> files;
  std::map<std::string, Error> errors;  // Of those that do not parse, by path.
  bool has_backend = false;             // Or configures a provider, as only a root module does.
};

// How a root module is read.
struct RootOptions {
  std::string folder;
  std::string checkout;                    // A real path. No file outside it is read.
  std::set<std::string> unsure_variables;  // Something else may set them.
  std::function<std::string(const std::string& path)> text_of;
};

// A module that Terraform is run in. It owns all that values point into.
class Root {
 public:
  explicit Root(RootOptions options);
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;
  ~Root();

  const std::string& folder() const { return options_.folder; }
  Module& module() { return *module_; }
  Effort& effort() { return effort_; }
  // From the root's folder. Empty if it leads out of the checkout.
  std::string path_to(const std::string& relative) const;
  const Folder& folder_at(const std::string& path);
  // Null if it cannot be read.
  const hcl::File* text_file(const std::string& relative, bool is_template);
  // The entry of terraform.tfvars or of an *.auto.tfvars that sets a variable. It may be none.
  Spot setting_of(const std::string& variable) const;
  bool is_unsure(const std::string& variable) const;
  // Real paths of all that was read so far.
  std::set<std::string> files() const;

  bool uses_workspace = false;

 private:
  const hcl::File* parsed(const std::string& path, Folder& folder);
  void add_file(const std::string& path, Folder& folder);

  RootOptions options_;
  Effort effort_;
  std::map<std::string, Folder> folders_;                                           // By real path.
  std::map<std::pair<std::string, bool>, std::shared_ptr<const hcl::File>> files_;  // The same.
  std::map<std::string, Spot> settings_;
  std::unique_ptr<Module> module_;
};

// One of the things that a block's `count` or `for_each` makes.
struct Instance {
  std::string address;  // `module.api.helm_release.this["a"]`
  Value key;            // Null with neither.
  Binding binding;
  // What the number of instances depends on, if this one stands for any number. Else empty.
  std::string repeated_by;
  Value body;                      // Of a resource, or of the call of a module that is not at hand.
  std::unique_ptr<Module> module;  // Of the call of one that is.
};

// One instance of a module. Each value is worked out when it is first asked for.
class Module {
 public:
  Module(Root& root, const Folder& folder, std::string path)
      : root_(root), folder_(folder), path_(std::move(path)) {}

  Root& root() const { return root_; }
  Effort& effort() const { return root_.effort(); }
  const Folder& folder() const { return folder_; }
  // What `kind.name` refers to.
  Value named(const std::string& kind, const std::string& name);
  // Of a resource, a data source or a call of a module. None while they are being worked out.
  const std::deque<Instance>& instances(const std::string& name);

 private:
  Value worked_out(const std::string& kind, const std::string& name, Spot spot);
  Value variable(const std::string& name, Spot spot);
  Value given(const std::string& name);
  Value reference_to(const std::string& name);
  Value outputs();
  std::deque<Instance> repeat(const std::string& name, Spot spot);
  std::unique_ptr<Module> called(Spot call, const Instance& instance);

  Root& root_;
  const Folder& folder_;
  std::string path_;  // `path.module`
  Module* caller_ = nullptr;
  Spot call_;
  const Instance* instance_ = nullptr;
  std::map<std::string, Value> values_;
  std::map<std::string, std::deque<Instance>> instances_;
  std::set<std::string> unfinished_;
};

bool is_terraform_file(const std::string& path);
// Whether Terraform reads these values unasked, in the folder that it is run in.
bool is_loaded_tfvars(const std::string& path);
// The `source` of a module's call if it is a folder. Else empty.
std::string local_source_of(const hcl::Node& call);

}  // namespace snug::tf
