#include "sources/helmfile/template_guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "base/error.h"
#include "base/text.h"

namespace snug {
namespace {

// Go's keywords, and the functions of Go, Sprig and helmfile that touch nothing outside their
// arguments. A function that a later helmfile adds is refused until it is listed.
constexpr std::string_view kPureWords =
    " if else end range with define block template break continue nil true false "
    "and or not eq ne lt le gt ge len index slice print printf println html js urlquery "
    "include required fail get getOrNil sprigGet setValueAtPath toYaml fromYaml "
    "abbrev abbrevboth trunc trim trimAll trimall trimPrefix trimSuffix upper lower title untitle "
    "substr repeat nospace initials swapcase snakecase camelcase kebabcase wrap wrapWith contains "
    "hasPrefix hasSuffix quote squote cat indent nindent replace plural split splitList splitn "
    "join sortAlpha toString toStrings atoi int int64 float64 toDecimal seq until untilStep "
    "add add1 sub div mod mul addf add1f subf divf mulf biggest max min maxf minf ceil floor round "
    "default empty coalesce all any compact mustCompact ternary deepCopy mustDeepCopy deepEqual "
    "fromJson toJson toPrettyJson toRawJson mustFromJson mustToJson mustToPrettyJson mustToRawJson "
    "typeOf typeIs typeIsLike kindOf kindIs base dir clean ext isAbs osBase osDir osClean osExt "
    "b64enc b64dec b32enc b32dec sha1sum sha256sum sha512sum adler32sum duration "
    "tuple list dict set unset hasKey pluck keys pick omit values dig merge mergeOverwrite "
    "mustMerge mustMergeOverwrite append push prepend first rest last initial reverse uniq without "
    "has concat chunk mustAppend mustPush mustPrepend mustFirst mustRest mustLast mustInitial "
    "mustReverse mustUniq mustWithout mustHas mustSlice semver semverCompare urlParse urlJoin "
    "regexMatch regexFind regexFindAll regexReplaceAll regexReplaceAllLiteral regexSplit "
    "regexQuoteMeta mustRegexMatch mustRegexFind mustRegexFindAll mustRegexReplaceAll "
    "mustRegexReplaceAllLiteral mustRegexSplit ";

// What turns the answer, which is a text, into the function's result. Empty for other functions.
std::string_view taker_of_answer(std::string_view function) {
  if (function == "tpl") return "tpl";
  if (function == "readFile") return "print";
  if (function == "readDir") return R"(splitList "\n")";
  return function == "isFile" || function == "isDir" ? R"(eq "true")" : "";
}

bool is_template_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}
bool is_gap(std::string_view token) { return contains(" \t\r\n", token.substr(0, 1)); }
bool is_quoted(std::string_view token) { return contains("\"`'", token.substr(0, 1)); }
// A field starts with its dot, and a variable with its dollar.
bool is_function(std::string_view token) {
  return is_template_letter(token[0]) && !is_digits(token.substr(0, 1));
}
bool is_refused(std::string_view token) {
  return is_function(token) && token != "env" && taker_of_answer(token).empty() &&
         !contains(kPureWords, fmt::format(" {} ", token));
}

// Nothing for one with escapes.
std::optional<std::string_view> text_of_literal(std::string_view token) {
  if (token[0] != '`' && (token[0] != '"' || contains(token, "\\"))) return std::nullopt;
  return token.substr(1, token.size() - 2);
}

// What lies between `{{` and `}}`.
struct TemplateAction {
  std::string_view text_before;
  std::vector<std::string_view> tokens;  // Gaps too. A comment has none.
  bool trims_left = false;
  bool trims_right = false;
  std::size_t line_ends = 0;

  std::vector<std::string_view> words() const {
    std::vector<std::string_view> found = tokens;
    std::erase_if(found, is_gap);
    return found;
  }
};

Error malformed_template() { return {"it is not a well-formed template", "Check its {{ and }}"}; }

std::size_t token_length(std::string_view text) {
  std::size_t at = 1;
  if (is_quoted(text)) {
    for (; at < text.size() && text[at] != text[0]; ++at) {
      if (text[at] == '\\' && text[0] != '`') ++at;
    }
    if (at >= text.size()) throw malformed_template();
    return at + 1;
  }
  if (is_template_letter(text[0]) || text[0] == '.' || text[0] == '$') {
    while (at < text.size() && is_template_letter(text[at])) ++at;
  } else if (!contains(" \t\r\n()|:=,+-", text.substr(0, 1))) {
    throw malformed_template();
  }
  return at;
}

// Takes the next action, and the text before it, off the front.
std::optional<TemplateAction> take_action(std::string_view& text) {
  const std::size_t start = text.find("{{");
  if (start == std::string_view::npos) return std::nullopt;
  TemplateAction action{.text_before = text.substr(0, start)};
  text.remove_prefix(start + 2);
  const std::string_view whole = text;
  action.trims_left = text.size() > 1 && text[0] == '-' && is_gap(text.substr(1));
  if (action.trims_left) text.remove_prefix(2);
  if (text.starts_with("/*")) {
    const std::size_t end = text.find("*/", 2);
    if (end == std::string_view::npos) throw malformed_template();
    text.remove_prefix(end + 2);
  }
  while (!text.starts_with("}}")) {
    if (text.empty()) throw malformed_template();
    action.trims_right = is_gap(text) && text.substr(1).starts_with("-}}");
    const std::size_t length = action.trims_right ? 2 : token_length(text);
    if (!action.trims_right) action.tokens.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  action.line_ends = std::ranges::count(whole.substr(0, whole.size() - text.size()), '\n');
  text.remove_prefix(2);
  return action;
}

// A call that gives the answer for its last argument.
std::string asking_call(std::string_view function, const std::string& folder) {
  std::string variables;
  for (int at = 0; at < kAnswerVariables; ++at) variables += fmt::format("$SNUG_ANSWERS_{}", at);
  const std::string lookup =
      R"({{ $q := printf "<)" + std::string(function) + ":" + encode_base64(folder) +
      R"(:%s>" (b64enc .) }})" + R"({{ $a := splitList $q (expandenv ")" + variables + R"(") }})" +
      R"({{ if eq (len $a) 1 }}{{ fail (print ")" + std::string(kQuestionMark) +
      R"(" $q) }}{{ end }})" + R"({{ index $a 1 | splitList "\n" | first | b64dec }})";
  if (function != "tpl") return "tpl `" + lookup + "`";
  return R"(tpl `{{ if contains "{{" . }})" + lookup + "{{ else }}{{ . }}{{ end }}`";
}

std::size_t end_of_operand(std::span<const std::string_view> tokens, std::size_t at) {
  for (int depth = 0; at < tokens.size(); ++at) {
    if (depth == 0 && (is_gap(tokens[at]) || tokens[at] == "|" || tokens[at] == ")")) break;
    if (tokens[at] == "(") ++depth;
    if (tokens[at] == ")") --depth;
  }
  return at;
}

struct ActionGuard {
  const std::string& folder;
  GuardedTemplate& guarded;

  std::string pipeline(std::span<const std::string_view> tokens, int depth = 0) const {
    if (depth > kMaxDocDepth) throw malformed_template();
    std::string made;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const std::string_view token = tokens[at];
      if (is_refused(token)) {
        made += fmt::format(R"(and (fail "{}{}"))", kRefusalMark, token);
      } else if (token == "env") {
        guarded.is_guessed = true;
        made += "substr 0 0";
      } else if (taker_of_answer(token).empty()) {
        made += token;
      } else {
        std::size_t start = at + 1;
        while (start < tokens.size() && is_gap(tokens[start])) ++start;
        at = end_of_operand(tokens, start) - 1;
        made += question(token, tokens.subspan(start, at + 1 - start), depth);
      }
    }
    return made;
  }

  std::string question(std::string_view function, std::span<const std::string_view> operand,
                       int depth) const {
    const std::string call = asking_call(function, folder);
    if (function == "tpl") guarded.uses_tpl = true;
    if (operand.empty()) {
      if (function == "tpl") throw malformed_template();
      return fmt::format("{} | {}", call, taker_of_answer(function));
    }
    if (const auto name = text_of_literal(operand[0]); name && function == "readFile") {
      guarded.files.emplace_back(*name);
    }
    return fmt::format("{} ({} {})", taker_of_answer(function), call, pipeline(operand, depth + 1));
  }

  // Where a refused function only gives a value, the template goes on with a stand-in.
  std::string body(const TemplateAction& action) const {
    const std::vector<std::string_view> words = action.words();
    const std::string lines(action.line_ends, '\n');
    if (words.empty()) return "/*" + lines + "*/";
    if (std::ranges::none_of(words, is_refused) ||
        is_one_of(words[0], {"if", "else", "range", "with", "block", "template"})) {
      return pipeline(action.tokens);
    }
    if (words.size() > 2 && words[0].starts_with('$') && is_one_of(words[1], {":", "="})) {
      guarded.is_guessed = true;
      return fmt::format(R"({} {} "{}"{})", words[0], words[1] == ":" ? ":=" : "=", kUnknownValue,
                         lines);
    }
    std::string stand_in = fmt::format(R"("{}")", kUnknownValue);
    if (words.size() > 2 && is_one_of(words[words.size() - 2], {"indent", "nindent"}) &&
        is_digits(words.back())) {
      stand_in += fmt::format(" | {} {}", words[words.size() - 2], words.back());
    }
    return stand_in + lines;
  }
};

// What an action prints that is a literal, or a field that may be quoted.
std::optional<std::string> printed_by(const TemplateAction& action, const Doc& data,
                                      const Doc& values) {
  const std::string whole(trim(join(action.tokens, "")));
  std::vector<std::string_view> words = action.words();
  if (words.empty()) return "";
  if (words.size() == 1 && text_of_literal(words[0])) {
    return std::string(*text_of_literal(words[0]));
  }
  const bool quotes = whole.ends_with(" | quote");
  if (quotes) words.resize(words.size() - 2);
  const std::string path = join(words, "");
  const auto is_field = [](std::string_view word) { return word.size() > 1 && word[0] == '.'; };
  if (words.empty() || !std::ranges::all_of(words, is_field) || !whole.starts_with(path)) {
    return std::nullopt;
  }
  const Doc& value = words[0] == ".Values" && words.size() > 1
                         ? values.at_path(path.substr(words[0].size() + 1))
                         : data.at_path(path.substr(1));
  // Go prints other numbers in a way of its own.
  if (!value.is_scalar() || (value.type() == Doc::Type::kNumber && !is_digits(value.text())) ||
      (quotes && value.text().find_first_of("\"\\\n") != std::string::npos)) {
    return std::nullopt;
  }
  return quotes ? '"' + value.text() + '"' : value.text();
}

}  // namespace

std::string TemplateQuestion::text() const {
  return fmt::format("<{}:{}:{}>", function, encode_base64(folder), encode_base64(argument));
}

std::optional<TemplateQuestion> TemplateQuestion::parse(std::string_view text) {
  if (!text.starts_with('<') || !contains(text, ">")) return std::nullopt;
  const auto parts = split(text.substr(1, text.find('>') - 1), ':');
  if (parts.size() != 3 || taker_of_answer(parts[0]).empty()) return std::nullopt;
  return TemplateQuestion{std::string(parts[0]), decode_base64(parts[1]).value_or(""),
                          decode_base64(parts[2]).value_or("")};
}

GuardedTemplate guard_template(std::string_view text, const std::string& folder) {
  GuardedTemplate guarded;
  while (const auto action = take_action(text)) {
    const std::string body = ActionGuard{folder, guarded}.body(*action);
    guarded.text += action->text_before;
    guarded.text += (action->trims_left ? "{{- " : "{{") + body;
    guarded.text += action->trims_right ? " -}}" : "}}";
  }
  guarded.text += text;
  return guarded;
}

std::optional<std::string> fill_in_fields(std::string_view text, const Doc& data,
                                          const Doc& values) {
  std::string filled;
  while (const auto action = take_action(text)) {
    const auto printed = printed_by(*action, data, values);
    if (!printed || action->trims_left || action->trims_right) return std::nullopt;
    filled += std::string(action->text_before) + *printed;
  }
  return filled + std::string(text);
}

}  // namespace snug
