#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sources/text/syntax.h"

namespace snug {

// How a document is laid out, so that what is added looks like the rest.
struct Habits {
  std::string line_end = "\n";
  std::size_t indent = 2;
  std::size_t dash_indent = 2;  // Of a list under its key.
  bool is_json = false;
};

// A document's text, which ends with a line end, and the changes to it so far. Positions are always
// those of the original.
class Page {
 public:
  Page(std::string_view text, const Syntax* root);

  std::string_view text() const { return text_; }
  const Habits& habits() const { return habits_; }

  std::size_t line_begin(std::size_t at) const;
  std::size_t line_end(std::size_t at) const;  // Before the CR or LF.
  std::size_t next_line(std::size_t at) const;
  std::size_t column(std::size_t at) const { return at - line_begin(at); }
  bool starts_line(std::size_t at) const;
  // A line end, and then the white space that leads to the column of `at`.
  std::string break_to(std::size_t at) const;
  std::vector<std::string_view> comments_in(Span span) const;

  // Spans must not overlap. Insertions at one place keep their order.
  void replace(Span span, std::string with) { splices_.push_back({span, std::move(with)}); }
  void insert(std::size_t at, std::string added) { replace({at, at}, std::move(added)); }
  std::string result() const;

 private:
  struct Splice {
    Span span;
    std::string with;
  };

  void find_comments(const Syntax& node, std::size_t& from);
  void find_comments_before(std::size_t end, std::size_t from);

  std::string_view text_;
  Habits habits_;
  std::vector<Span> comments_;
  std::vector<Splice> splices_;
};

}  // namespace snug
