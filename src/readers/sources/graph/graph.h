#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sources/read/parsed_input.h"

// What the inputs deploy, where, and from which files.
namespace snug {

// What is read, built or rendered as one: an input, a release, or a folder that is deployed.
struct Unit {
  InputRecord::Type type = InputRecord::Type::kManifest;
  std::string subject;          // "the HelmRelease shop", or a path.
  std::string parent;           // The key of the unit that declares it. Empty for an input.
  std::set<std::string> files;  // Real paths. Those of its parents shape it too.
  bool is_generated = false;
  bool is_whole = true;                // It was wholly read.
  std::optional<std::size_t> release;  // Its index.
  bool is_made = false;                // It is a release whose Application an ApplicationSet makes.
};

struct Graph {
  std::vector<Input> inputs;
  std::vector<Release> releases;
  std::vector<Addon> addons;
  std::map<std::string, Unit> units;  // By `unit_key`.

  // Real paths.
  std::set<std::string> files;
  std::map<std::string, std::string> unsure_files;   // Each with a unit that has it and is unread.
  std::map<std::string, std::string> saved_outputs;  // Each with the program that prints it.
  std::set<std::string> kustomizations;              // The folders that were built, bases too.
  std::map<std::string, std::string> overlays;  // Those that are deployed, and their spellings.
  // The file and line of each deployer whose sources were all found.
  std::set<std::pair<std::string, int>> followed;
  // The file and line of each thing that is listed as unread. Line 0 is the whole file.
  std::set<std::pair<std::string, int>> unread;

  std::vector<KeptObject> objects;  // Only with `keeps_objects`.

  // Each is null if there is none.
  const Unit* unit_of(const std::string& bundle) const;
  const Release* release_of(const std::string& bundle) const;
  const Unit* parent_of(const Unit& unit) const;
  // Whether any unit is declared by another.
  bool has_deployers() const;
  // With those of its parents.
  std::set<std::string> files_behind(const Unit& unit) const;
};

// The same for all objects of one unit.
std::string unit_key(const std::string& bundle);

}  // namespace snug
