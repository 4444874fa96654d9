#include "patch/drafts.h"

#include <iconv.h>

#include <filesystem>
#include <memory>

#include "base/csv.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "model/edit.h"
#include "patch/text/rewrite.h"
#include "source/files/documents.h"

namespace snug {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// The encoding that a byte-order mark names, for iconv. Empty if there is no mark.
std::string marked_encoding(std::string_view bytes) {
  return bytes.starts_with(kUtf8Mark)    ? "UTF-8"
         : bytes.starts_with("\xFF\xFE") ? "UTF-16LE"
         : bytes.starts_with("\xFE\xFF") ? "UTF-16BE"
                                         : "";
}

std::string converted(std::string text, const std::string& from, const std::string& to) {
  if (from == to) return text;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open(to.c_str(), from.c_str()),
                                                          iconv_close);
  std::string made(text.size() * 2, '\0');
  char* in = text.data();
  char* out = made.data();
  std::size_t in_left = text.size();
  std::size_t out_left = made.size();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0) throw Error("a file is not valid " + from, "Save it again as UTF-8");
  made.resize(made.size() - out_left);
  return made;
}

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
    draft.text = *(draft.bytes = read_file(path));
    if (draft.text.starts_with("\x1F\x8B")) {
      throw Error(printable(path) + " is compressed", "Unpack it to have it edited");
    }
    if (const std::string encoding = marked_encoding(draft.text); !encoding.empty()) {
      draft.text = converted(draft.text, encoding, "UTF-8").substr(kUtf8Mark.size());
    }
  }
  return drafts_[real] = std::move(draft);
}

const std::string& Drafts::text(const std::string& path) { return draft_of(path).text; }

void Drafts::set_text(const std::string& path, std::string text) {
  draft_of(path).text = std::move(text);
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
    const std::string encoding = marked_encoding(before);
    std::string after = encoding.empty()
                            ? draft.text
                            : converted(std::string(kUtf8Mark) + draft.text, "UTF-8", encoding);
    if (after != before) all.push_back({path, draft.bytes, std::move(after)});
  }
  return all;
}

}  // namespace snug
