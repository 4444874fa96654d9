#include "sources/argocd/go_template.h"

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

constexpr std::string_view kGoSpace = " \t\r\n";

// The length of the word that the text starts with.
std::size_t go_word_length(std::string_view text) {
  const char first = text[0];
  if (text.starts_with("/*")) return std::min(text.find("*/"), text.size() - 2) + 2;
  if (first == '"' || first == '`' || first == '\'') {
    std::size_t at = 1;
    while (at < text.size() && text[at] != first) at += text[at] == '\\' && first != '`' ? 2 : 1;
    return std::min(at + 1, text.size());
  }
  return std::clamp<std::size_t>(text.find_first_of(" \t\r\n()|,:=}\"`"), 1, text.size());
}

GoAction go_action_at(std::string_view text, std::size_t open, std::size_t earliest) {
  const auto is_space = [&](std::size_t at) {
    return at < text.size() && contains(kGoSpace, text.substr(at, 1));
  };
  GoAction action{.begin = open, .end = text.size()};
  std::size_t at = open + 2;
  if (text.substr(at).starts_with('-') && is_space(at + 1)) {
    ++at;
    while (action.begin > earliest && is_space(action.begin - 1)) --action.begin;
  }
  while ((at = text.find_first_not_of(kGoSpace, at)) != std::string_view::npos) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("}}") || rest.starts_with("-}}")) {
      const bool trims = rest[0] == '-';
      action.end = at + (trims ? 3 : 2);
      while (trims && is_space(action.end)) ++action.end;
      return action;
    }
    action.words.push_back(rest.substr(0, go_word_length(rest)));
    at += action.words.back().size();
  }
  action.words.clear();
  return action;
}

}  // namespace

bool GoAction::stands_alone() const {
  return !words.empty() && !has(words, "=") &&
         !is_one_of(words[0], {"if", "else", "end", "range", "with", "define", "block"});
}

std::vector<GoAction> go_actions_in(std::string_view text) {
  std::vector<GoAction> actions;
  std::size_t done = 0;
  for (auto open = text.find("{{"); open != std::string_view::npos; open = text.find("{{", done)) {
    done = actions.emplace_back(go_action_at(text, open, done)).end;
  }
  return actions;
}

bool is_field_word(std::string_view word) {
  return word.starts_with('.') || word == "$" || word.starts_with("$.");
}

std::vector<std::string> keys_of_field(std::string_view word) {
  std::vector<std::string> keys;
  for (const std::string_view key : split(word, '.')) {
    if (!key.empty() && key != "$") keys.emplace_back(key);
  }
  return keys;
}

}  // namespace snug
