#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sources/read/parsed_input.h"
#include "sources/terraform/declarations.h"
#include "sources/terraform/survey.h"

// From declarations to what the rest of snug works on.
namespace snug::tf {

// A declaration that is being read.
struct Subject {
  const Declaration& declaration;
  Root& root;
  std::shared_ptr<const Survey> survey;
  SourceContext context;  // With the declaration's file.
  // Why its text may serve environments that snug does not see, as a clause. Else empty.
  std::string why_shared;

  const std::string& real_root() const { return declaration.folders.front(); }
  Origin origin_of(const Value& part) const;
  // An entry of `inputs` for a part of it.
  InputRecord record_of(const Value& part, std::string name) const;
  // One that says what keeps the part from being read.
  InputRecord unread(const Value& part, std::string name, const std::string& cause) const;
  // Of every resource of its workloads in this namespace, where a cut could rest on the wrong
  // history.
  std::optional<Hold> hold_in(const Value& ns) const;
};

void read_release(const Subject& subject, const Path& place, ParsedInput& parsed);
void read_addon(const Subject& subject, const Path& place, ParsedInput& parsed);
void read_object(const Subject& subject, const Path& place, ParsedInput& parsed);

std::vector<ChangeOutcome> edit_declarations(std::span<const Change* const> changes,
                                             const PatchInput& input, Drafts& drafts);

// Visits what an input declares. A root gives all that it makes. A module gives its instances in
// the roots that are no inputs themselves. Throws Error.
std::vector<Configuration> read_subjects(const std::string& folder,
                                         const std::shared_ptr<const Survey>& survey,
                                         const std::function<void(const Subject&)>& visit);

// Where a value is written: its literal, or else the entry that computes it.
Spot spot_of(const Value& value);

// Turns a value into a document with the lines of its files, and without what is not known.
class Locator {
 public:
  // `on_unknown` hears of each value that is unknown or has a gap. It says whether to keep an
  // unknown one, as "${name}".
  using OnUnknown = std::function<bool(const Path&, const Value&)>;
  // With `more_files`, the lines of other files are kept as patches, whose paths are put there.
  Locator(std::string file, std::vector<std::string>* more_files, OnUnknown on_unknown)
      : file_(std::move(file)), more_files_(more_files), on_unknown_(std::move(on_unknown)) {}

  Doc located(const Value& value, int line);

  bool drops_nulls = false;

 private:
  Doc below(const Value& value, int line, std::uint16_t patch);

  std::string file_;
  std::vector<std::string>* more_files_;
  OnUnknown on_unknown_;
  Path path_;
};

}  // namespace snug::tf
