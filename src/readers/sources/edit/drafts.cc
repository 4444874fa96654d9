#include "sources/edit/drafts.h"

#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "sources/read/documents.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

std::optional<Doc> parsed(const DocumentText& document, const std::string& source) {
  try {
    return parse_yaml(document.text, source, document.first_line);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Drafts::Draft& Drafts::draft_of(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path real = fs::weakly_canonical(fs::absolute(path), ignored);
  // A link to a file that does not exist yet.
  if (fs::is_symlink(real, ignored)) {
    real = fs::weakly_canonical(real.parent_path() / fs::read_symlink(real, ignored), ignored);
  }
  if (const auto known = drafts_.find(real); known != drafts_.end()) return known->second;

  const fs::file_status status = fs::status(path, ignored);
  if (path == "-" || real.empty() || (fs::exists(status) && !fs::is_regular_file(status))) {
    throw Error(printable(name_of_file(path)) + " is not a file that can be edited",
                "Save it as a file first");
  }
  Draft draft;
  if (fs::exists(status)) {
    draft.bytes = read_file(path);
    if (draft.bytes->starts_with("\x1F\x8B")) {
      throw Error(printable(path) + " is compressed", "Unpack it to have it edited");
    }
    draft.text = decode_text(*draft.bytes, path);
  }
  return drafts_[real] = std::move(draft);
}

std::string Drafts::original_text(const std::string& path) {
  return decode_text(draft_of(path).bytes.value_or(""), path);
}

void Drafts::edit_documents(const std::string& path, const std::function<void(Doc&)>& change) {
  Draft& draft = draft_of(path);
  std::string made;
  bool is_empty = true;
  const auto changed = [&](std::string_view text, const Doc& old) {
    Doc wanted = old;
    change(wanted);
    return same_value(old, wanted) ? std::string(text) : rewrite(text, wanted, path);
  };
  for (const DocumentText& document : split_documents(draft.text)) {
    const std::optional<Doc> old = parsed(document, path);
    const bool has_value = old && !old->is_null();
    is_empty = is_empty && old && !has_value;
    made += has_value ? changed(document.text, *old) : std::string(document.text);
  }
  draft.text = is_empty ? changed(draft.text, Doc()) : made;
}

std::vector<FileChange> Drafts::changes() const {
  std::vector<FileChange> all;
  for (const auto& [path, draft] : drafts_) {
    const std::string before = draft.bytes.value_or("");
    std::string after = encode_like(before, draft.text, path);
    if (after != before) all.push_back({path, draft.bytes, std::move(after)});
  }
  return all;
}

std::shared_ptr<const std::map<std::string, std::string>> Drafts::texts() const {
  const auto all = std::make_shared<std::map<std::string, std::string>>();
  for (const auto& [path, draft] : drafts_) {
    if (draft.text != decode_text(draft.bytes.value_or(""), path)) all->emplace(path, draft.text);
  }
  return all;
}

}  // namespace snug
