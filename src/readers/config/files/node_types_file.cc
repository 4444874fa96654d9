// One reader for the built-in catalogue and for a user's.

#include <fmt/format.h>

#include <cmath>

#include "base/os/lines.h"
#include "base/text.h"
#include "config/files/policy_file.h"

namespace snug {
namespace {

constexpr std::string_view kBuiltInTypes =
#include "data/node_types.csv.inc"
    ;

const std::vector<std::string>& column_names() {
  static const std::vector<std::string> kNames = {"name",           "provider",     "arch",
                                                  "vcpu",           "memory_mib",   "max_pods",
                                                  "price_per_hour", "price_region", "price_date"};
  return kNames;
}

// "Price per hour" is price_per_hour.
std::string column_name(std::string_view header) {
  std::string name = lower(header);
  std::ranges::replace_if(
      name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name == "usd_per_hour" ? "price_per_hour" : name;
}

// As a spreadsheet shows it: "131,072", "131.072" or "131 072".
std::string without_thousands_mark(const std::string& text) {
  for (const std::string_view mark : {",", ".", " ", "\u00a0", "\u202f"}) {
    const std::size_t at = text.find(mark);
    if (at > 3 || text.size() != at + mark.size() + 3) continue;
    return text.substr(0, at) + text.substr(at + mark.size());
  }
  return text;
}

class CatalogueReader {
 public:
  void take(const Line& line) {
    place_ = line.place;
    const std::string_view text = trim(line.text);
    if (text.starts_with('#') || text.find_first_not_of(",;\t|\" ") == std::string::npos) return;
    if (header_.empty()) return look_for_header(line.text);
    if (!split_cells(line.text, delimiter_, cells_)) {
      throw place_.error("a quote is not closed", "Keep each node type on one line");
    }
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > header_.size()) {
      throw place_.error("the row has more cells than the header",
                         "Write numbers with a point, and quote a cell that holds a comma");
    }
    // Files that were joined end to end each bring their header.
    if (column_name(cell("name")) != "name") add_row();
  }

  std::vector<NodeType> finish(std::string_view path) {
    if (!types_.empty()) return std::move(types_);
    throw Error(name_of_file(path) + (header_.empty() ? " has no header with the column 'name'"
                                                      : " has no node types"),
                "Start it with the line name,price_per_hour and give a row for each type");
  }

 private:
  // Rows before the header are titles.
  void look_for_header(std::string_view row) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      if (!split_cells(row, delimiter, cells_) || cells_.size() < 2) continue;
      std::vector<std::string> names;
      for (const std::string_view header : cells_) names.push_back(column_name(header));
      if (!has(names, "name")) continue;
      check_header(names);
      header_ = std::move(names);
      delimiter_ = delimiter;
      return;
    }
  }

  // A column of the user's own is passed over, unless it may be meant as one that is missing.
  void check_header(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
      if (has(column_names(), name)) {
        if (std::ranges::count(names, name) == 1) continue;
        throw place_.error("the column '" + name + "' is there twice", "Remove one");
      }
      const auto meant = closest(name, column_names());
      if (!meant || has(names, *meant)) continue;
      throw place_.error("unknown column '" + excerpt(name) + "'",
                         choose_from(name, column_names()));
    }
    if (!has(names, "price_per_hour")) {
      throw place_.error("the header has no column 'price_per_hour'", "Add or rename it");
    }
  }

  std::string cell(std::string_view column) const {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin());
    return index < cells_.size() ? printable(cells_[index]) : "";
  }

  std::optional<double> number(std::string_view column, double least) const {
    constexpr double kMost = 1e8;
    std::string text = cell(column);
    if (text.empty()) return std::nullopt;
    // In a price, and where commas do not part the cells, a comma is the decimal mark.
    const bool is_price = column == "price_per_hour";
    if (is_price && (delimiter_ != ',' || parse_price(text.substr(0, text.find(','))) == 0)) {
      std::ranges::replace(text, ',', '.');
    }
    if (column == "memory_mib") text = without_thousands_mark(text);
    const auto value = is_price ? parse_price(text) : parse_number(text);
    if (value >= least && value < kMost) return value;
    throw place_.error(fmt::format("{} cannot be '{}'", column, excerpt(cell(column))),
                       "Give a plain number above zero, with no unit, or leave the cell empty");
  }

  void add_row() {
    NodeType type{.name = cell("name"),
                  .provider = lower(cell("provider")),
                  .arch = lower(cell("arch")),
                  .price = number("price_per_hour", 1e-9),
                  .price_region = cell("price_region"),
                  .price_date = cell("price_date")};
    if (type.name.empty()) throw place_.error("the row has no name", "Name the node type");
    if (const auto cores = number("vcpu", 0.001)) type.size.cpu = std::llround(*cores * kCore);
    if (const auto mib = number("memory_mib", 64)) type.size.memory = std::llround(*mib * kMi);
    if (const auto pods = number("max_pods", 1)) type.max_pods = static_cast<int>(*pods);
    const auto [first, is_new] = lines_.emplace(lower(type.name), place_.line);
    if (!is_new) {
      throw place_.error(
          fmt::format("'{}' is already on line {}", excerpt(type.name), first->second),
          "Keep one row for each node type");
    }
    types_.push_back(std::move(type));
  }

  Place place_;
  char delimiter_ = ',';
  std::vector<std::string> header_;
  std::vector<std::string_view> cells_;
  std::map<std::string, std::int64_t> lines_;
  std::vector<NodeType> types_;
};

}  // namespace

const std::vector<NodeType>& built_in_node_types() {
  static const std::vector<NodeType> kTypes = [] {
    CatalogueReader reader;
    Place place{"data/node_types.csv"};
    for (const std::string_view row : split(kBuiltInTypes, '\n')) {
      ++place.line;
      reader.take({row, place});
    }
    return reader.finish(place.path);
  }();
  return kTypes;
}

std::vector<NodeType> read_node_types(const std::string& path) {
  CatalogueReader reader;
  stream_lines(path, [&](const Line& line) { reader.take(line); });
  return reader.finish(path);
}

}  // namespace snug
