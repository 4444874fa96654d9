#include "sources/terraform/hcl/layout.h"

#include <algorithm>
#include <map>

#include "base/error.h"

namespace snug::hcl {
namespace {

// A sign that stands in one column with those of the lines around it.
struct Cell {
  std::size_t sign = 0;
  std::size_t begin = 0;  // Of its line.
  std::size_t end = 0;    // Of its line, or of the last line of its heredoc.
  bool is_alone = false;
};

struct Column {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<Splice> repairs;
};

// An entry whose value runs on over further lines is a column by itself.
void find_equals(std::string_view text, const Node& node, std::vector<Cell>& cells) {
  if (node.kind == Kind::kEntry && text[node.mark] == '=') {
    const std::size_t begin = line_start(text, node.begin);
    const bool is_first = text.find_first_not_of(" \t", begin) == node.begin;
    const std::size_t end = line_end(text, node.begin);
    if (is_first && (node.parts[1].kind == Kind::kHeredoc || end >= node.end)) {
      return cells.push_back({node.mark, begin, line_end(text, node.end)});
    }
    if (is_first) cells.push_back({node.mark, begin, end, true});
  }
  if (node.kind == Kind::kHeredoc || node.kind == Kind::kQuoted) return;
  for (const Node& part : node.parts) find_equals(text, part, cells);
}

std::vector<Cell> equals_of(const File& file) {
  std::vector<Cell> cells;
  find_equals(file.text, file.root, cells);
  return cells;
}

std::vector<Cell> comments_of(const File& file) {
  std::vector<Cell> cells;
  for (const std::size_t sign : file.comments) {
    const std::size_t begin = line_start(file.text, sign);
    if (file.text.find_first_not_of(" \t", begin) == sign) continue;
    cells.push_back({sign, begin, line_end(file.text, sign)});
  }
  return cells;
}

bool continues(const Cell& above, const Cell& cell) {
  return cell.begin == above.end && !cell.is_alone && !above.is_alone;
}

std::vector<Column> columns_of(std::string_view text, const std::vector<Cell>& cells) {
  const auto gap_of = [&](const Cell& cell) {
    return text.find_last_not_of(" \t", cell.sign - 1) + 1;
  };
  const auto width_of = [&](const Cell& cell) {
    return std::ranges::count_if(text.substr(cell.begin, gap_of(cell) - cell.begin),
                                 [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  std::vector<Column> columns;
  for (std::size_t first = 0, last = 0; first < cells.size(); first = last) {
    auto widest = width_of(cells[first]);
    for (++last; last < cells.size() && continues(cells[last - 1], cells[last]); ++last) {
      widest = std::max(widest, width_of(cells[last]));
    }
    Column& column = columns.emplace_back(Column{cells[first].begin, cells[last - 1].end});
    for (std::size_t at = first; at < last; ++at) {
      Splice gap{gap_of(cells[at]), cells[at].sign,
                 std::string(widest - width_of(cells[at]) + 1, ' ')};
      if (text.substr(gap.begin, gap.end - gap.begin) != gap.text) {
        column.repairs.push_back(std::move(gap));
      }
    }
  }
  return columns;
}

// Those that hold the splice, or end or start at it.
std::vector<const Column*> columns_at(const std::vector<Column>& columns, const Splice& splice) {
  std::vector<const Column*> found;
  auto column = std::ranges::lower_bound(columns, splice.begin, {}, &Column::end);
  for (; column != columns.end() && column->begin <= splice.end; ++column) {
    found.push_back(&*column);
  }
  return found;
}

void put_in_order(std::vector<Splice>& splices) {
  std::ranges::sort(splices);
  splices.erase(std::unique(splices.begin(), splices.end()), splices.end());
}

// Moves places in a text to where they are once the splices are made. Both are in order.
void shift(std::vector<Splice>& places, const std::vector<Splice>& splices) {
  std::map<std::size_t, std::ptrdiff_t> growth{{0, 0}};
  for (const Splice& splice : splices) {
    const std::ptrdiff_t so_far = growth.rbegin()->second;
    growth[splice.end] = so_far + splice.text.size() - (splice.end - splice.begin);
  }
  for (Splice& place : places) {
    place.begin += std::prev(growth.lower_bound(std::max<std::size_t>(place.begin, 1)))->second;
    place.end += std::prev(growth.upper_bound(place.end))->second;
  }
}

}  // namespace

std::size_t line_start(std::string_view text, std::size_t place) {
  return place == 0 ? 0 : text.rfind('\n', place - 1) + 1;
}

std::size_t line_end(std::string_view text, std::size_t place) {
  const std::size_t found = text.find('\n', place);
  return found == std::string_view::npos ? text.size() : found + 1;
}

std::string indentation_at(std::string_view text, std::size_t place) {
  const std::string_view line = text.substr(line_start(text, place));
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

std::string spliced(const File& file, std::vector<Splice> splices) {
  put_in_order(splices);
  std::string made;
  std::size_t done = 0;
  for (const Splice& splice : splices) {
    if (splice.begin < done) {
      throw Error("one place in " + file.path + " would need two different values",
                  "Give each its own value there");
    }
    made.append(file.text, done, splice.begin - done) += splice.text;
    done = splice.end;
  }
  return made.append(file.text, done);
}

std::string spliced_and_aligned(const File& file, std::vector<Splice> splices) {
  put_in_order(splices);
  std::vector<Splice> tidy = splices;
  for (const auto cells_of : {equals_of, comments_of}) {
    const std::vector<Column> columns = columns_of(file.text, cells_of(file));
    std::erase_if(tidy, [&](const Splice& splice) {
      return std::ranges::any_of(columns_at(columns, splice),
                                 [](const Column* one) { return !one->repairs.empty(); });
    });
  }
  auto made = parse(spliced(file, splices), file.path);
  // The comments' column depends on that of the `=`.
  for (const auto cells_of : {equals_of, comments_of}) {
    shift(tidy, splices);
    splices.clear();
    const std::vector<Column> columns = columns_of(made->text, cells_of(*made));
    for (const Splice& place : tidy) {
      for (const Column* column : columns_at(columns, place)) {
        splices.insert(splices.end(), column->repairs.begin(), column->repairs.end());
      }
    }
    put_in_order(splices);
    if (!splices.empty()) made = parse(spliced(*made, splices), file.path);
  }
  return made->text;
}

}  // namespace snug::hcl
