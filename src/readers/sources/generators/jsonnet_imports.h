#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sources/generators/own_files.h"

namespace snug {

// An `import`, `importstr` or `importbin`. Jsonnet allows only a literal there.
struct JsonnetImport {
  std::size_t start = 0;  // Of the literal, with its quotes.
  std::size_t end = 0;
  std::string path;
  bool is_code = true;
};

// Throws Error for an import whose literal it cannot read.
std::vector<JsonnetImport> find_jsonnet_imports(std::string_view text);

// A file and all that it imports, as copies in one folder whose imports name only each other. So
// jsonnet reads nothing else, and reads each file as it is edited.
struct JsonnetProgram {
  struct File {
    std::string path;  // As it was found. Empty for one that snug makes.
    std::string text;
  };
  std::vector<File> files;           // Each is named by its index. The first is the one to run.
  std::vector<std::string> missing;  // Imports that the repository lacks. A run may not need them.

  static std::string name_of(std::size_t index) { return std::to_string(index) + ".snug"; }
  static std::string name_of_missing(std::size_t index) { return "missing-" + name_of(index); }
};

// `search` are the folders of libraries, the first to try first. `tanka` is what Tanka's built-in
// library `tk` gives, or empty. Throws Error.
JsonnetProgram gather_jsonnet(const std::string& file, const std::vector<std::string>& search,
                              const std::string& tanka, OwnFiles& files);

}  // namespace snug
