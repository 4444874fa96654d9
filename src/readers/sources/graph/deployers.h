#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/flux/substitution.h"
#include "sources/read/parsed_input.h"

// Following Flux's and Argo CD's objects to what they deploy.
namespace snug {

bool is_deployer(const Doc& object);
// What a deployer may need of it: of a Secret only the keys, and of an ArtifactGenerator each
// artifact.
std::vector<Declared> references_in(const Doc& object, const SourceContext& context);

// The objects that deployers name.
class References {
 public:
  void add(const Declared& object) { by_name_.emplace(object.meta.name, &object); }
  // `reference` has a kind, a name and maybe a namespace. Of several, this gives the one that is
  // deployed most closely with `user`. Null if there is none.
  const Declared* find(const Declared& user, const Doc& reference) const;

 private:
  std::multimap<std::string, const Declared*> by_name_;
};

// The checkout that holds a deployer's file.
class Repository {
 public:
  explicit Repository(const Declared& deployer);

  // False only if the checkout's remotes show that the address is another repository's.
  bool may_be(const std::string& address) const;
  // Whether a remote, or the checkout's folder, has that repository's name.
  bool is_named(const std::string& address) const;
  // With no .git to mark it, the working folder if that holds the deployer. Else empty.
  std::string root() const;
  // The file or folder at a path from its root. Empty if there is none, or that leads out of it.
  std::string find(const std::string& relative) const;
  // The same for a folder of the repository at `address`, which may be empty if it is not known.
  std::string find_folder(const std::string& address, const std::string& relative) const;

 private:
  std::vector<std::string> roots_;
  std::set<std::string> remotes_;  // Their names.
};

// A folder that a controller applies.
struct Deployment {
  std::string folder;
  std::string ns;  // For objects that name none. Empty if the deployer does not say.
  // What the controller adds to the folder's kustomization, which it makes if there is none. Null
  // for a folder of plain files, which are then `files`.
  Doc additions;
  std::vector<std::string> files;
  Doc jsonnet;  // Argo CD's settings for those of them that are Jsonnet.
  std::optional<Variables> variables;
};

// What one deployer comes to.
struct Followed {
  InputRecord record;
  std::vector<Deployment> deployments;
  std::vector<Release> releases;
  std::vector<Declared> made;   // Further deployers, as an ApplicationSet's Applications.
  std::set<std::string> files;  // The real paths that were read to tell.
  std::vector<const Declared*> used;
  bool is_whole = true;  // It deploys nothing else from this repository.
  bool waits = false;    // For an object that another deployer may yet bring.
};

struct Surroundings {
  const References& references;
  const ManifestOptions& options;
};

Followed follow_flux_kustomization(const Declared& deployer, const Surroundings& around);
Followed follow_helm_release(const Declared& deployer, const Surroundings& around);
// An ApplicationSet too.
Followed follow_application(const Declared& deployer, const Surroundings& around);
Followed follow(const Declared& deployer, const Surroundings& around);

// The real paths of the files and kustomizations that reading it would stand for.
std::set<std::string> covered_by(const Deployment& deployment, const Declared& deployer);
// `id` is the same on every read, and differs between deployments. Throws Error.
ParsedInput read_deployment(const Deployment& deployment, const Declared& deployer,
                            const std::string& id, const ManifestOptions& options);

}  // namespace snug
