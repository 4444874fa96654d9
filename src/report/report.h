#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/doc.h"
#include "base/text.h"
#include "report/chart.h"
#include "report/table.h"

namespace snug {

struct Paragraph {
  std::string text;
  Tone tone = Tone::kPlain;
  bool indented = false;  // In a terminal, under the paragraph before it.
};

// Lines to copy, which are never wrapped.
struct Code {
  std::string language;
  std::string text;

  std::vector<std::string_view> lines() const {
    return split(std::string_view(text).substr(0, text.find_last_not_of('\n') + 1), '\n');
  }
};

using Block = std::variant<Paragraph, Table, Code, Chart>;

// What only a page can show. See report/container_list.h and report/node_picture.h.
struct ContainerList;
struct NodePicture;

struct Section {
  // `table` is the one brief format. A section can come in a version for it and one for the rest.
  enum class Length : std::uint8_t { kAny, kBrief, kDetailed };

  std::string title;  // May be empty.
  Tone tone = Tone::kStrong;
  std::vector<Block> blocks;
  Length length = Length::kAny;
  // In a report of several commands, the heading that it goes under: "Node pools". A page makes its
  // navigation from these.
  std::string chapter;
  // A page leaves it out if it has `Report::containers`, which say the same.
  bool is_listed = false;
  std::vector<std::shared_ptr<const NodePicture>> pictures;  // A page draws them before the blocks.

  bool is_shown(bool detailed) const {
    return length != (detailed ? Length::kBrief : Length::kDetailed);
  }
};

// What a command found, in the three shapes that the formats draw on.
struct Report {
  std::string title;
  std::vector<Section> sections;  // For people.
  Doc document = Doc::map();      // For programs. `schema` and `warnings` are added to it.
  Table flat;                     // For spreadsheets: one value a cell, units in the headers.
  // A YAML file that is itself the result. `table`, `wide` and `yaml` print it as it is.
  std::string yaml_file;
  // A diff that is itself the result. `table` and `wide` print it, and the sections go to standard
  // error.
  std::optional<std::string> diff;
  // For a page's table of containers: a list for each cluster. Only filled for `-o html`.
  struct ClusterContainers {
    std::string cluster;  // Empty if there is only one.
    std::shared_ptr<const ContainerList> list;
  };
  std::vector<ClusterContainers> containers;
  std::vector<std::string> warnings;
  bool fails = false;  // It has findings at or above --fail-on: exit 1.
};

}  // namespace snug
