#include "sources/literals/literal_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kLargestScannedFile = 4 << 20;
// Stands in a line that is to go, until it is known whether its map is left empty.
constexpr char kGone = '\x01';

std::size_t indent_of(std::string_view line) {
  return std::min(line.find_first_not_of(' '), line.size());
}

bool says_nothing(std::string_view line) {
  return trim(line).empty() || trim(line).starts_with('#');
}

bool is_bare_header(std::string_view line) {
  line = trim(line.substr(0, line.find(" #")));
  return line.ends_with(':') && !line.starts_with('-');
}

std::string_view line_from(std::string_view text, std::size_t start) {
  return text.substr(start, text.find('\n', start) - start);
}

std::size_t start_of_line(std::string_view text, std::size_t at) {
  return at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
}

// The header that the line at `at` stood under, if nothing else does.
std::optional<std::size_t> emptied_header(const std::vector<std::string>& lines, std::size_t at,
                                          std::size_t indent) {
  const auto is_content = [](const std::string& line) {
    return !says_nothing(line) && !line.starts_with(kGone);
  };
  const auto above =
      std::find_if(lines.rend() - static_cast<std::ptrdiff_t>(at), lines.rend(), is_content);
  const auto below =
      std::find_if(lines.begin() + static_cast<std::ptrdiff_t>(at), lines.end(), is_content);
  if (above == lines.rend() || !is_bare_header(*above) || indent_of(*above) >= indent)
    return std::nullopt;
  // A template's action may hold more of it, at any indentation.
  if (below != lines.end() && (indent_of(*below) > indent_of(*above) ||
                               (trim(*below).starts_with("{{") && !contains(*below, "end"))))
    return std::nullopt;
  return lines.rend() - above - 1;
}

std::string without_gone_lines(const std::string& text, bool is_yaml) {
  if (!contains(text, {&kGone, 1})) return text;
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.emplace_back(line);
  std::vector<std::pair<std::size_t, std::size_t>> gone;  // Each line, and its indentation.
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].starts_with(kGone))
      gone.emplace_back(at, indent_of(std::string_view(lines[at]).substr(1)));
  }
  for (std::size_t next = 0; is_yaml && next < gone.size(); ++next) {
    const auto header = emptied_header(lines, gone[next].first, gone[next].second);
    if (!header) continue;
    gone.emplace_back(*header, indent_of(lines[*header]));
    lines[*header] = std::string(1, kGone);
  }
  std::erase_if(lines, [](const std::string& line) { return line.starts_with(kGone); });
  return join(lines, "\n");
}

// JSON allows no comma before a closing brace, so the last entry takes the one before it along.
TextSplice without_inline(std::size_t file, std::string_view text, const LiteralEntry& entry) {
  const std::size_t next = text.find_first_not_of(" \t", entry.end);
  if (next != std::string_view::npos && text[next] == ',') {
    return {file, entry.begin, std::min(text.find_first_not_of(' ', next + 1), text.size())};
  }
  const std::size_t last = entry.begin == 0 ? 0 : text.find_last_not_of(" \t\r\n", entry.begin - 1);
  return {file, last != std::string_view::npos && text[last] == ',' ? last : entry.begin,
          entry.end};
}

}  // namespace

void LiteralFiles::add(const std::string& path, const ManifestOptions& options,
                       const std::function<bool()>& is_editable) {
  if (path.ends_with("gz") || path.ends_with(".md") ||
      (!is_small_file(path) && options.edit_of(path) == nullptr))
    return;
  File file{.path = path};
  try {
    file.text = options.text_of(path);
  } catch (const Error&) {
    return;
  }
  if (file.text.size() > kLargestScannedFile ||
      file.text.find_first_of(std::string_view("\0\x01", 2)) != std::string::npos)
    return;
  const std::string name = last_name_of(path);
  file.is_yaml = contains(name, ".yaml") || contains(name, ".yml") || name.ends_with(".tpl") ||
                 name.ends_with(".gotmpl") || contains(name, ".env");
  file.found = scan_literals(file.text);
  if ((!file.found.literals.empty() || !file.found.entries.empty()) && is_editable())
    files_.push_back(std::move(file));
}

std::optional<Spot> LiteralFiles::entry_of(Spot literal_spot) const {
  const std::vector<LiteralEntry>& entries = files_[literal_spot.file].found.entries;
  const Literal& own = literal(literal_spot);
  const auto after = std::ranges::upper_bound(entries, own.begin, {}, &LiteralEntry::value_begin);
  if (after == entries.begin() || std::prev(after)->end < own.end()) return std::nullopt;
  return Spot{literal_spot.file, static_cast<std::size_t>(after - entries.begin() - 1), true};
}

int LiteralFiles::line_of(std::size_t file, std::size_t position) const {
  return 1 + static_cast<int>(
                 std::ranges::count(std::string_view(files_[file].text).substr(0, position), '\n'));
}

TextSplice LiteralFiles::marked(Spot spot, std::int64_t number) const {
  if (spot.is_entry)
    return {spot.file, entry(spot).value_begin, entry(spot).end, fmt::format("\"{}\"", number)};
  const Literal& own = literal(spot);
  return {spot.file, own.begin, own.begin + own.number.size(), std::to_string(number)};
}

// Else the program adds the suffix, or takes a number.
bool LiteralFiles::takes_quantity(Spot spot, Resource which, std::int64_t unit) const {
  const Literal& own = literal(spot);
  return parse_amount(which, "1" + own.suffix) == unit &&
         (!own.suffix.empty() || own.is_quoted || files_[spot.file].is_yaml);
}

std::int64_t LiteralFiles::rounded(Spot spot, Resource which, std::int64_t unit,
                                   std::int64_t amount) const {
  const bool is_exact =
      takes_quantity(spot, which, unit) || (which == Resource::kCpu && unit == kCore);
  return is_exact ? amount : round_up(amount, unit);
}

TextSplice LiteralFiles::with_amount(Spot spot, Resource which, std::int64_t unit,
                                     std::int64_t amount) const {
  const Literal& own = literal(spot);
  if (takes_quantity(spot, which, unit))
    return {spot.file, own.begin, own.end(), quantity_of(which, amount)};
  const std::int64_t whole = rounded(spot, which, unit, amount);
  return {spot.file, own.begin, own.begin + own.number.size(),
          whole % unit == 0
              ? std::to_string(whole / unit)
              : fmt::format("{}", static_cast<double>(whole) / static_cast<double>(unit))};
}

TextSplice LiteralFiles::without(Spot spot) const {
  const File& file = files_[spot.file];
  const LiteralEntry& own = entry(spot);
  const bool is_last_of_json =
      file.path.ends_with(".json") && !trim(line_from(file.text, own.end)).starts_with(',');
  if (!own.has_own_line || is_last_of_json) return without_inline(spot.file, file.text, own);
  const std::size_t start = start_of_line(file.text, own.begin);
  return {spot.file, start, start + line_from(file.text, start).size(),
          kGone + std::string(own.begin - start, ' ') + "x"};
}

std::optional<TextSplice> LiteralFiles::room_for(Spot spot, ValueName slot) const {
  const std::string& text = files_[spot.file].text;
  const LiteralEntry& own = entry(spot);
  if (!own.parent_line || !is_one_of(own.parent, {"requests", "limits"})) return std::nullopt;
  const std::string_view header = line_from(text, *own.parent_line);
  if (!is_bare_header(header)) return std::nullopt;
  const std::string side = slot.is_limit ? "limits:" : "requests:";
  const std::string line_end = header.ends_with('\r') ? "\r\n" : "\n";
  const std::string key =
      text.substr(start_of_line(text, own.begin), own.begin - start_of_line(text, own.begin)) +
      std::string(key_of(slot.resource)) + ": ";

  // The block is the lines around the header that are indented as far.
  const auto is_inside = [&](std::string_view line) {
    return says_nothing(line) || trim(line).starts_with("{{") ||
           indent_of(line) >= indent_of(header);
  };
  std::size_t at = *own.parent_line;
  while (at > 0 && is_inside(line_from(text, start_of_line(text, at - 1))))
    at = start_of_line(text, at - 1);
  for (; at < text.size() && is_inside(line_from(text, at)); at += line_from(text, at).size() + 1) {
    const std::string_view line = line_from(text, at);
    if (indent_of(line) != indent_of(header) || !trim(line).starts_with(side)) continue;
    if (!is_bare_header(line)) return std::nullopt;
    const std::size_t end = at + line.size() - (line.ends_with('\r') ? 1 : 0);
    return TextSplice{spot.file, end, end, line_end + key};
  }
  const std::size_t end = *own.parent_line == 0 ? 0 : *own.parent_line - line_end.size();
  if (end == 0) return std::nullopt;
  return TextSplice{spot.file, end, end,
                    line_end + std::string(indent_of(header), ' ') + side + line_end + key};
}

std::shared_ptr<const EditedTexts> LiteralFiles::texts_with(std::vector<TextSplice> splices,
                                                            const EditedTexts& base) const {
  const auto texts = std::make_shared<EditedTexts>(base);
  std::ranges::stable_sort(
      splices, {}, [](const TextSplice& one) { return std::tie(one.file, one.begin, one.end); });
  for (auto splice = splices.begin(); splice != splices.end();) {
    const std::size_t index = splice->file;
    const File& file = files_[index];
    std::string made;
    std::size_t done = 0;
    for (; splice != splices.end() && splice->file == index; ++splice) {
      if (splice->begin < done) continue;  // It lies in an entry that is gone.
      made.append(file.text, done, splice->begin - done).append(splice->text);
      done = splice->end;
    }
    (*texts)[file.path] = without_gone_lines(made.append(file.text, done), file.is_yaml);
  }
  return texts;
}

}  // namespace snug
