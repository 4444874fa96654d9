#include "support/programs.h"

#include <unistd.h>

#include <filesystem>
#include <stdexcept>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

ProgramResult run(Arguments arguments, const std::vector<std::string>& environment = {}) {
  arguments[0] = program_path(arguments[0]);
  if (auto result = run_program({arguments, environment})) return std::move(*result);
  throw std::runtime_error("cannot start " + arguments[0]);
}

}  // namespace

std::string source_path(const std::string& relative) { return SNUG_SOURCE_DIR "/" + relative; }

std::string built_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::optional<std::string> find_program(const std::string& name) {
  const std::string folders = source_path(".tools/bin") + ":" + environment("PATH");
  for (const std::string_view folder : split(folders, ':')) {
    std::string path = contains(name, "/") ? name : std::string(folder) + "/" + name;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::string program_path(const std::string& name) {
  if (auto path = find_program(name)) return *path;
  throw Error("cannot find " + name, "See docs/testing.md for how to install it");
}

bool succeeds(const Arguments& arguments) { return run(arguments).status == 0; }

std::string output_of(const Arguments& arguments) {
  ProgramResult result = run(arguments);
  if (result.status != 0) {
    throw std::runtime_error(join(arguments, " ") + " failed: " + result.errors);
  }
  return std::move(result.output);
}

Doc SnugResult::json() const {
  try {
    return parse_json(output, "snug's output");
  } catch (const Error& error) {
    throw std::runtime_error(error.cause() + "\nexit " + std::to_string(status) + ": " + errors);
  }
}

SnugResult run_snug(const Arguments& arguments, const std::vector<std::string>& environment) {
  return {run(Arguments{built_path("snug")} + arguments, environment)};
}

}  // namespace snug
