#pragma once

#include <string>
#include <string_view>

#include "sources/terraform/hcl/syntax.h"

namespace snug::hcl {

// A place in a file, and the words, spaces and comments that stand there.
class Scanner {
 public:
  explicit Scanner(File& file);

 protected:
  bool at_end() const { return at_ >= text_.size(); }
  std::string_view rest() const { return text_.substr(at_); }
  bool sees(std::string_view sign) const { return rest().starts_with(sign); }
  // Passes over spaces and comments, and over line ends where those mean nothing.
  void skip();
  void skip_lines();
  // These three skip first. One that finds nothing stays where it was.
  bool take(std::string_view sign);
  bool take_word(std::string_view wanted);
  void expect(std::string_view sign);
  // The identifier that starts here. It may be empty.
  std::string_view word() const;
  std::string name();
  // How many bytes the number that starts here has.
  std::size_t number_size() const;

  // A node that starts here.
  Node start(Kind kind) const;
  [[noreturn]] void fail(const std::string& what) const { fail_at(at_, what); }
  [[noreturn]] void fail_at(std::size_t place, const std::string& what) const;

  std::string_view text_;
  std::size_t at_ = 0;
  bool lines_count_ = true;  // Not between brackets or parentheses.

 private:
  int line_at(std::size_t place) const;

  File& file_;
  std::vector<std::size_t> line_starts_;
};

class Parser : Scanner {
 public:
  using Scanner::Scanner;

  Node whole_file();
  Node whole_template();

 private:
  // One level of nesting, with its own rule for line ends.
  class Level {
   public:
    Level(Parser& parser, bool lines_count);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    Parser& parser_;
    int deepest_;
    bool lines_count_;
  };

  // A template that is being read.
  struct Template {
    bool is_quoted = false;
    std::string_view marker;  // Of a heredoc.
    bool trims_next = false;  // After `~}`.
  };

  // parser.cc
  // Each link of a chain such as `a.b.c` puts all that the level has so far one deeper.
  void deepen();
  void read_body(Node& block);
  Node block_or_entry();
  Node entry_from(Node key);
  Node expression();
  Node operation(std::size_t rank);
  Node traversal(Node base, bool only_members);
  Node term();
  Node name_or_call();
  Node tuple();
  Node object();
  Node loop(Node made, std::string_view closer);
  void read_loop_head(Node& made);

  // templates.cc
  Node quoted();
  Node heredoc();
  // Gives the word of the directive that ends the parts, or nothing at the template's end.
  std::string read_parts(Node& into, Template& open);
  bool ends(const Template& open) const;
  Node text_run(const Template& open);
  Node escape();
  Node directive(const std::string& keyword, Template& open);
  void close_sequence(Template& open);

  int depth_ = 0;
  int deepest_ = 0;  // That the innermost level has reached.
};

}  // namespace snug::hcl
