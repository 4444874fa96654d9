#include "sources/helm/hints.h"

#include <algorithm>
#include <map>
#include <vector>

#include "base/text.h"

namespace snug {
namespace {

// What an expression may stand for, each written ".a.b". The root of the values is "".
using Meanings = std::vector<std::string>;
constexpr std::size_t kMostMeanings = 4;

// `(.Values.a).b` is one word, and `index .a "b"` becomes `.a.b`.
std::vector<std::string> words_of(std::string_view action) {
  std::string plain;
  for (std::size_t at = 0; at < action.size(); ++at) {
    if (action.substr(at).starts_with(").")) continue;
    plain += contains("(),|\t\r\n", action.substr(at, 1)) ? ' ' : action[at];
  }
  std::vector<std::string> words;
  bool is_indexing = false;
  for (const std::string_view word : split(plain, ' ')) {
    if (word.empty() || word == "-") continue;
    if (is_indexing && word.size() > 2 && word.starts_with('"')) {
      if (!words.back().ends_with('.')) words.back() += '.';
      words.back() += word.substr(1, word.size() - 2);
    } else if (is_indexing && word.starts_with('$')) {
      words.back() += ".*";
    } else {
      is_indexing = !words.empty() && is_one_of(words.back(), {"index", "get"});
      words.emplace_back(word);
    }
  }
  return words;
}

class HintReader {
 public:
  HintReader(const std::string& prefix, TemplateHints& hints) : prefix_(prefix), hints_(hints) {}

  void read(const std::vector<std::string>& words) {
    if (words.empty() || words[0].starts_with("/*")) return;
    const std::string& verb = words[0];
    if (verb == "end" && scopes_.size() > 1) scopes_.pop_back();
    // The `else` of a `with` is back in the outer scope.
    if (verb == "else" && scopes_.size() > 1) scopes_.back() = scopes_[scopes_.size() - 2];

    const auto sign = std::ranges::find_if(
        words, [](const std::string& word) { return word == ":=" || word == "="; });
    const bool assigns = sign != words.end() && sign != words.begin();
    Meanings all;
    for (auto word = assigns ? sign : words.begin(); word != words.end(); ++word) {
      for (const std::string& meaning : meanings_of(*word)) {
        note(meaning);
        if (all.size() < kMostMeanings) all.push_back(verb == "range" ? meaning + ".*" : meaning);
      }
    }
    if (assigns) variables_[*(sign - 1)] = all;
    if (verb == "if") scopes_.push_back(scopes_.back());
    if (is_one_of(verb, {"with", "range", "define", "block"})) scopes_.push_back(all);
  }

 private:
  Meanings meanings_of(const std::string& word) {
    if (!word.starts_with('.') && !word.starts_with('$')) return {};
    constexpr std::string_view kRoot = ".Values";
    if (const auto root = (word + ".").find(".Values."); root != std::string::npos) {
      return {word.substr(root + kRoot.size())};
    }
    const std::size_t dot = std::min(word.find('.'), word.size());
    const std::string rest = word == "." ? "" : word.substr(dot);
    Meanings found = dot == 0 ? scopes_.back() : variables_[word.substr(0, dot)];
    if (found.empty() && !rest.empty()) hints_.loose.insert(rest.substr(1));
    for (std::string& meaning : found) meaning += rest;
    return found;
  }

  void note(const std::string& meaning) {
    if (meaning.empty()) return;
    hints_.rooted.insert((meaning.starts_with(".global.") ? "" : prefix_) + meaning.substr(1));
  }

  const std::string& prefix_;
  TemplateHints& hints_;
  std::vector<Meanings> scopes_{Meanings{}};
  std::map<std::string, Meanings> variables_;
};

}  // namespace

void read_hints(std::string_view text, const std::string& prefix, TemplateHints& hints) {
  HintReader reader(prefix, hints);
  for (std::size_t open = text.find("{{"); open != std::string_view::npos;) {
    const std::size_t close = text.find("}}", open);
    if (close == std::string_view::npos) return;
    reader.read(words_of(text.substr(open + 2, close - open - 2)));
    open = text.find("{{", close);
  }
}

}  // namespace snug
