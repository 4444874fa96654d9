#include "sources/edit/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "sources/text/lines.h"

namespace snug {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string_view>;

constexpr std::size_t kContextLines = 3;

bool holds(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path repository_or(const fs::path& folder) {
  std::error_code ignored;
  for (fs::path at = folder;; at = at.parent_path()) {
    if (fs::exists(at / ".git", ignored)) return at;
    if (!at.has_relative_path()) return folder;
  }
}

// As git quotes a name.
std::string quoted_name(const std::string& name) {
  std::string text;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = byte >= ' ' && byte < 0x7f && letter != '"' && letter != '\\';
    text += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return text == name ? name : '"' + text + '"';
}

std::string range_of(std::size_t begin, std::size_t end) {
  return fmt::format("{},{}", begin == end ? begin : begin + 1, end - begin);
}

class DiffWriter {
 public:
  DiffWriter(UnifiedDiff& diff, const Redactor* redactor)
      : diff_(diff), redactor_(redactor), context_(redactor != nullptr ? 0 : kContextLines) {}

  void add_file(const FileChange& file, const std::string& name) {
    const std::string old_name = quoted_name("a/" + name);
    const std::string new_name = quoted_name("b/" + name);
    const char* end = contains(name, " ") ? "\t\n" : "\n";
    diff_.text += fmt::format("diff --git {} {}\n", old_name, new_name);
    diff_.text += file.before ? "--- " + old_name + end : "new file mode 100644\n--- /dev/null\n";
    diff_.text += "+++ " + new_name + end;

    const Lines before = file.before ? lines_of(*file.before) : Lines{};
    const Lines after = lines_of(file.after);
    const std::vector<LineChange> changes = changes_between(before, after);
    const auto are_apart = [&](const LineChange& one, const LineChange& next) {
      return next.old_begin - one.old_end > 2 * context_;
    };
    for (auto begin = changes.begin(); begin != changes.end();) {
      auto last = std::adjacent_find(begin, changes.end(), are_apart);
      if (last != changes.end()) ++last;
      add_hunk({begin, last}, before, after);
      begin = last;
    }
  }

 private:
  void add_lines(char mark, const Lines& lines, std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      const std::string line =
          redactor_ != nullptr ? redactor_->shown(lines[at]) : std::string(lines[at]);
      diff_.is_redacted = diff_.is_redacted || line != lines[at];
      diff_.text += mark + line;
      if (!line.ends_with('\n')) diff_.text += "\n\\ No newline at end of file\n";
    }
  }

  void add_hunk(std::span<const LineChange> changes, const Lines& before, const Lines& after) {
    const LineChange& first = changes.front();
    const LineChange& last = changes.back();
    const std::size_t above = std::min(context_, first.old_begin);
    const std::size_t below = std::min(context_, before.size() - last.old_end);
    diff_.text +=
        fmt::format("@@ -{} +{} @@\n", range_of(first.old_begin - above, last.old_end + below),
                    range_of(first.new_begin - above, last.new_end + below));
    std::size_t at = first.old_begin - above;
    for (const LineChange& change : changes) {
      add_lines(' ', before, at, change.old_begin);
      add_lines('-', before, change.old_begin, change.old_end);
      add_lines('+', after, change.new_begin, change.new_end);
      at = change.old_end;
    }
    add_lines(' ', before, at, at + below);
  }

  UnifiedDiff& diff_;
  const Redactor* redactor_;
  std::size_t context_;
};

}  // namespace

UnifiedDiff unified_diff(std::span<const FileChange> files, const std::string& working_folder,
                         const Redactor* redactor) {
  if (files.empty()) return {};
  std::error_code ignored;
  fs::path common = fs::path(files.front().path).parent_path();
  for (const FileChange& file : files) {
    while (!holds(common, file.path) || !fs::exists(common, ignored)) common = common.parent_path();
  }
  // git passes over the files that lie outside the folder where it runs, and says nothing.
  const bool is_here = holds(working_folder, common);
  const fs::path root = repository_or(is_here ? fs::path(working_folder) : common);
  UnifiedDiff diff{.apply_in = is_here ? "" : root.string()};
  DiffWriter writer(diff, redactor);
  for (const FileChange& file : files) {
    writer.add_file(file, fs::path(file.path).lexically_relative(root).string());
  }
  return diff;
}

}  // namespace snug
