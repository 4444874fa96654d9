// Edits of YAML and JSON that stand in heredocs, quoted strings and templates.

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "sources/terraform/edit/plan.h"
#include "sources/text/lines.h"
#include "sources/text/rewrite.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Splice;

bool is_in_word(char byte) { return std::isalnum(byte & 0xFF) != 0 || byte == '.'; }

std::string_view key_in(std::string_view line) { return line.substr(0, line.find(':')); }

// Carries changes of a document's lines back to the runs that they come from.
class SourceMapper {
 public:
  SourceMapper(const Decoded& document, Splices& splices)
      : document_(document), splices_(splices) {}

  void change_lines(std::span<const std::string_view> old, std::span<const std::string_view> now,
                    std::size_t at) {
    if (!old.empty() && is_quoted(at)) return change_within(at, join(old, ""), join(now, ""));
    for (const std::string_view line : old) {
      const auto same = std::ranges::find(now, key_in(line), key_in);
      if (same == now.end()) {
        remove_line(at, line.size());
      } else {
        insert_lines(at, {now.begin(), same});
        change_within(at, line, *same);
        now = {same + 1, now.end()};
      }
      at += line.size();
    }
    insert_lines(at, now);
  }

 private:
  // A byte of the document, in its file.
  struct Byte {
    const Piece& piece;
    std::size_t begin;
    std::size_t end;
  };

  Byte byte_at(std::size_t at) const {
    at += document_.begin;
    const Piece* piece = piece_at(document_.source, at);
    if (piece == nullptr) refuse();
    const hcl::Node& run = *piece->run.node;
    if (run.end - run.begin != run.text.size()) return {*piece, run.begin, run.end};
    return {*piece, run.begin + at - piece->at, run.begin + at - piece->at + 1};
  }

  bool is_quoted(std::size_t at) const {
    const hcl::Node* owner = byte_at(at).piece.owner;
    return owner != nullptr && owner->kind == Kind::kQuoted;
  }

  [[noreturn]] void refuse() const { throw is_computed(keyed("this text", document_.source)); }

  // Only whole words change, so that one that is filled in changes where it comes from.
  void change_within(std::size_t at, std::string_view old, std::string_view now) {
    if (old == now) return;
    std::size_t front = std::ranges::mismatch(old, now).in1 - old.begin();
    std::size_t back = 0;
    while (front + back < std::min(old.size(), now.size()) &&
           old.rbegin()[back] == now.rbegin()[back]) {
      ++back;
    }
    const auto starts_with_word = [&](std::string_view line) {
      return front + back < line.size() && is_in_word(line[front]);
    };
    if (starts_with_word(old) || starts_with_word(now)) {
      while (front > 0 && is_in_word(old[front - 1])) --front;
      while (back > 0 && is_in_word(old[old.size() - back])) --back;
    }
    replace(at + front, old.size() - front - back, now.substr(front, now.size() - front - back));
  }

  void replace(std::size_t at, std::size_t size, std::string_view text) {
    const bool is_at_end = at == document_.text.size() && at > 0;
    const Byte first = byte_at(is_at_end ? at - 1 : at);
    Splice splice{is_at_end ? first.end : first.begin, is_at_end ? first.end : first.begin};
    for (std::size_t next = at; next < at + size; ++next) {
      const Byte one = byte_at(next);
      if (one.piece.owner != first.piece.owner || one.begin > splice.end) refuse();
      splice.end = one.end;
    }
    const bool is_number = first.piece.owner == nullptr;
    splice.text =
        first.piece.run.file->is_plain || (!is_number && first.piece.owner->kind != Kind::kQuoted)
            ? std::string(text)
            : hcl::escaped(text);
    if (is_number && !parse_number(text)) splice.text = '"' + splice.text + '"';
    splices_[first.piece.run.file].push_back(std::move(splice));
  }

  // With whatever is filled in on it.
  void remove_line(std::size_t at, std::size_t size) {
    const Byte first = byte_at(at);
    const std::string& text = first.piece.run.file->text;
    const std::size_t start = hcl::line_start(text, first.begin);
    const std::size_t end = hcl::line_end(text, first.begin);
    const bool ends_there =
        document_.text[at + size - 1] != '\n' || byte_at(at + size - 1).end == end;
    if (!ends_there || text.find_first_not_of(" \t", start) < first.begin) refuse();
    splices_[first.piece.run.file].push_back({start, end});
  }

  void insert_lines(std::size_t at, std::span<const std::string_view> lines) {
    if (lines.empty()) return;
    const Byte beside = byte_at(at == 0 ? 0 : at - 1);
    if (beside.piece.owner == nullptr || beside.piece.owner->kind == Kind::kQuoted) {
      return replace(at, 0, join(lines, ""));
    }
    const std::string& text = beside.piece.run.file->text;
    const std::size_t start = hcl::line_start(text, beside.begin);
    const std::size_t place = at == 0 ? start : beside.end;
    Splice splice{place, place};
    // What `<<-` takes off.
    std::string margin = hcl::indentation_at(text, start);
    margin.resize(beside.piece.owner->mark, ' ');
    for (const std::string_view line : lines) splice.text.append(margin).append(line);
    splices_[beside.piece.run.file].push_back(std::move(splice));
  }

  const Decoded& document_;
  Splices& splices_;
};

}  // namespace

void splice_document(const Decoded& document, std::span<const Edit> edits, Splices& splices) {
  const hcl::File* file = document.source.spot.file;
  const std::string after = rewrite(document.text, with_edits(document.doc, edits),
                                    file != nullptr ? file->path : "a string");
  const std::vector<std::string_view> old = lines_of(document.text);
  const std::vector<std::string_view> now = lines_of(after);
  SourceMapper mapper(document, splices);
  for (const LineChange& change : changes_between(old, now)) {
    const std::size_t at = change.old_begin < old.size()
                               ? old[change.old_begin].data() - document.text.data()
                               : document.text.size();
    mapper.change_lines(std::span(old).subspan(change.old_begin, change.old_end - change.old_begin),
                        std::span(now).subspan(change.new_begin, change.new_end - change.new_begin),
                        at);
  }
}

}  // namespace snug::tf
