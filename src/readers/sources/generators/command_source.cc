#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/generators/own_files.h"
#include "sources/generators/printed_objects.h"
#include "sources/generators/scratch_copy.h"
#include "sources/read/excludes.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

constexpr std::uintmax_t kLargestSourceBytes = 1 << 20;
// A marker can send a program into a loop. The first run, on the user's own files, has no limit.
constexpr int kTrialSeconds = 600;

// What a build writes, or a package manager.
bool is_made_by_tools(const std::string& path) {
  const std::string name = last_name_of(path);
  if (!is_folder(path)) return contains(name, ".lock") || contains(name, "-lock.");
  return is_package_folder(path) || name.starts_with("bazel-") ||
         is_one_of(name, {"vendor", "__pycache__", "cdk.out", "cdktf.out", "dist", "target"});
}

void add_source_files(const std::string& folder, const ManifestOptions& options,
                      std::vector<std::string>& files) {
  for (const std::string& path : list_folder(folder)) {
    std::error_code ignored;
    if (real_path(path) != path || is_made_by_tools(path) || is_excluded(path, options)) continue;
    try {
      if (is_folder(path)) {
        add_source_files(path, options, files);
      } else if (is_file(path) &&
                 std::filesystem::file_size(path, ignored) <= kLargestSourceBytes) {
        const std::string bytes = read_file(path);
        if (is_utf8(bytes) && bytes.find('\0') == std::string::npos) files.push_back(path);
      }
    } catch (const Error&) {
      continue;  // What this user cannot read, the command cannot either.
    }
  }
}

std::string with_path_replaced(std::string_view text, const std::string& from,
                               const std::string& to) {
  std::string made;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    const std::string_view next = text.substr(at + from.size(), 1);
    const bool is_whole = contains("/ \t\n\"';:)&|", next) &&
                          (at == 0 || contains(" \t\n\"'=:(<;&|", text.substr(at - 1, 1)));
    made += std::string(text.substr(0, at)) + (is_whole ? to : from);
    text.remove_prefix(at + from.size());
  }
  return made + std::string(text);
}

std::string output_of_command(const std::string& command, const std::string& folder,
                              bool is_trial) {
  Program program{.arguments = {"sh", "-c", command},
                  // Python trusts a .pyc whose source has the same size and second.
                  .environment = {"PWD=" + folder, "PYTHONDONTWRITEBYTECODE=1"},
                  .folder = folder};
  if (is_trial) program.most_seconds = kTrialSeconds;
  auto output = output_of_tool(program, "the command of --render failed",
                               "Run it by hand in the folder of -f");
  if (!output) throw Error("there is no sh on the PATH to run --render", "Check the PATH");
  return std::move(*output);
}

std::string render_by_command(const std::string& folder, const std::set<std::string>& files,
                              const ManifestOptions& options) {
  const auto is_its_own = [&](const auto& edit) { return files.contains(edit.first); };
  if (!options.edited || std::ranges::none_of(*options.edited, is_its_own)) {
    return output_of_command(options.render, folder, false);
  }
  const std::string root = boundary_of(folder, options);
  const auto copy =
      options.cache ? options.cache->copy_of(root) : std::make_shared<ScratchCopy>(root);
  return copy->with_edits(*options.edited, [&](const std::string& place) {
    const std::string output = output_of_command(with_path_replaced(options.render, root, place),
                                                 place + folder.substr(root.size()), true);
    return with_path_replaced(output, place, root);
  });
}

ParsedInput read_command(const Input& input, const ManifestOptions& options) {
  const std::string folder = real_path(input.path);
  ParsedInput parsed;
  // Listed once, before the command has written any.
  const std::string listed = render_once(options, "sources\n" + folder, {}, [&] {
    std::vector<std::string> files;
    add_source_files(folder, options, files);
    return join(files, "\n");
  });
  for (const std::string_view file : split(listed, '\n')) {
    if (!file.empty()) parsed.files.emplace(file);
  }
  const std::string output = render_once(options, "command\n" + folder, parsed.files, [&] {
    return render_by_command(folder, parsed.files, options);
  });
  add_printed_objects(output, "the output of --render", context_for(input.path, options), parsed);
  if (parsed.objects == 0) {
    throw Error("the command of --render printed no Kubernetes objects",
                "Have it print YAML or JSON to standard output, as in 'make && cat out/*.yaml'");
  }
  return parsed;
}

}  // namespace

const SourceKind kCommandSource{.type = InputRecord::Type::kCommand, .read = read_command};

}  // namespace snug
