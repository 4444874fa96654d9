#pragma once

#include <compare>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/literals/literal_scan.h"
#include "sources/read/manifests.h"

namespace snug {

// A literal or an entry, by its file's index and its own.
struct Spot {
  std::size_t file = 0;
  std::size_t index = 0;
  bool is_entry = false;

  auto operator<=>(const Spot&) const = default;
};

// Replaces the bytes from `begin` up to `end`.
struct TextSplice {
  std::size_t file = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

// The files in which literals are looked for, and the edits of their text.
class LiteralFiles {
 public:
  struct File {
    std::string path;  // A real one.
    std::string text;
    ScannedText found;
    bool is_yaml = false;  // Or a template of YAML.
  };

  // One that is large, or is no text, is passed over. `is_editable` is asked only if it has
  // literals.
  void add(const std::string& path, const ManifestOptions& options,
           const std::function<bool()>& is_editable);
  const std::vector<File>& all() const { return files_; }

  const Literal& literal(Spot spot) const { return files_[spot.file].found.literals[spot.index]; }
  const LiteralEntry& entry(Spot spot) const { return files_[spot.file].found.entries[spot.index]; }
  // The entry whose value it is, or is a part of.
  std::optional<Spot> entry_of(Spot literal_spot) const;
  int line_of(std::size_t file, std::size_t position) const;

  // A literal keeps its form around the number, and an entry gets it as a string.
  TextSplice marked(Spot spot, std::int64_t number) const;
  // `unit` is the amount that 1 stands for. The splice gives `rounded`, which may be a little more.
  TextSplice with_amount(Spot spot, Resource which, std::int64_t unit, std::int64_t amount) const;
  std::int64_t rounded(Spot spot, Resource which, std::int64_t unit, std::int64_t amount) const;
  // Without that entry. A map of YAML that is left empty goes too.
  TextSplice without(Spot spot) const;
  // Where a slot would go that the block of this entry lacks. The splice's text ends before the
  // amount. Nothing unless the block is YAML in lines.
  std::optional<TextSplice> room_for(Spot spot, ValueName slot) const;

  // `base`, and the files that these change.
  std::shared_ptr<const EditedTexts> texts_with(std::vector<TextSplice> splices,
                                                const EditedTexts& base) const;

 private:
  bool takes_quantity(Spot spot, Resource which, std::int64_t unit) const;

  std::vector<File> files_;
};

}  // namespace snug
