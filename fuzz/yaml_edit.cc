// The input is a YAML or JSON document. The edits follow from its hash.

#include <fmt/format.h>
#include <yaml.h>

#include <random>

#include "base/error.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "sources/text/rewrite.h"
#include "targets.h"

namespace snug::fuzz {
namespace {

std::string mark(std::size_t number) { return fmt::format("#~{}~", number); }

// Numbers each #, so that a comment can be found again.
std::string with_marks(std::string_view text, std::size_t& count) {
  std::string marked;
  for (const char c : text) marked += c == '#' ? mark(count++) : std::string(1, c);
  return marked;
}

// By libyaml's scanner, and not by the editor's own idea of a comment.
std::string all_scalars(const std::string& text) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(text.data()),
                               text.size());
  std::string scalars;
  yaml_token_t token;
  while (yaml_parser_scan(&parser, &token) != 0 && token.type != YAML_NO_TOKEN) {
    if (token.type == YAML_SCALAR_TOKEN) {
      scalars.append(reinterpret_cast<char*>(token.data.scalar.value), token.data.scalar.length);
    }
    yaml_token_delete(&token);
  }
  // JSON that libyaml cannot scan has no comments.
  if (parser.error != YAML_NO_ERROR) scalars = text;
  yaml_parser_delete(&parser);
  return scalars;
}

Path any_path(const Doc& doc, std::minstd_rand& random) {
  Path path;
  for (const Doc* at = &doc; !at->children().empty() && random() % 6 > 0;) {
    const std::size_t index = random() % at->children().size();
    path.push_back(at->is_map() ? Step{at->children()[index].key()} : Step{.index = index});
    at = &at->children()[index];
  }
  return path;
}

Edit any_edit(const Doc& doc, std::minstd_rand& random) {
  static const Doc values =
      parse_yaml(R"([250m, 2, "yes", "a: b", "one\ntwo\n", ~, {}, [x], {cpu: {a: 1}}])", "values");
  const Doc& source = random() % 3 == 0 ? doc : values;
  const Doc value = *find_at(source, any_path(source, random));
  const Path path = any_path(doc, random);
  const Doc& old = *find_at(doc, path);
  if (old.is_map() && random() % 3 > 0) return {path + Path{{value.key() + value.text()}}, value};
  if (old.is_list() && random() % 3 > 0) {
    std::vector<Doc> items = old.children();
    items.insert(items.begin() + random() % (items.size() + 1), value);
    return {path, Doc::list_of(items)};
  }
  return {path, random() % 3 == 0 ? std::nullopt : std::optional(value)};
}

}  // namespace

void yaml_edit(std::string_view input) {
  // Files lose their byte-order mark when they are read.
  if (input.starts_with("\xEF\xBB\xBF") || input.starts_with('\xFF') || input.starts_with('\xFE')) {
    return;
  }
  std::size_t marks = 0;
  const std::string text = with_marks(input, marks);
  std::minstd_rand random(std::hash<std::string>()(text));
  Doc wanted;
  std::string made;
  try {
    wanted = parse_yaml(text, "the input");
    for (auto left = random() % 3 + 1; left > 0; --left) {
      wanted = edited(wanted, any_edit(wanted, random));
    }
    made = rewrite(text, wanted, "the input");
  } catch (const Error& error) {
    promise(contains(error.what(), "the input"), "an error names the file");
    return;
  }
  promise(same_value(parse_yaml(made, "the edit"), wanted), "an edit gives what is wanted");
  promise(rewrite(made, wanted, "the edit") == made, "a second edit changes nothing");
  const std::string scalars = all_scalars(text);
  for (std::size_t number = 0; number < marks; ++number) {
    promise(contains(scalars, mark(number)) || contains(made, mark(number)), "comments are kept");
  }
  promise(same_value(parse_yaml(to_yaml(wanted), "written YAML"), wanted), "YAML reads back");
}

}  // namespace snug::fuzz
