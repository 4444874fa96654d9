#include "sources/argocd/set_templates.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "sources/argocd/parameters.h"

namespace snug {
namespace {

// Where some keys lead in the parameters.
struct FieldValue {
  const Doc* value = nullptr;
  bool is_unknown = false;  // With no value and without this, it is known to be absent.
};

FieldValue field_at(const Doc& parameters, const std::vector<std::string>& keys) {
  const Doc* at = &parameters;
  for (const std::string& key : keys) {
    const Doc* next = at->find(key);
    if (const auto index = parse_integer(key);
        at->is_list() && index && *index >= 0 && *index < std::ssize(at->children())) {
      next = &at->children()[*index];
    }
    if (next == nullptr) {
      return {.is_unknown = at->find(kOtherKeys) != nullptr || contains(at->text(), "{{")};
    }
    at = next;
  }
  return {.value = at};
}

// The keys of `.a.b` or `index .a "b" 1`. Nothing for any other action.
std::optional<std::vector<std::string>> keys_of_reference(const GoAction& action) {
  const std::vector<std::string_view>& words = action.words;
  if (words.size() == 1 && is_field_word(words[0])) return keys_of_field(words[0]);
  if (words.size() < 3 || words[0] != "index" || !is_field_word(words[1])) return std::nullopt;
  std::vector<std::string> keys = keys_of_field(words[1]);
  for (std::size_t i = 2; i < words.size(); ++i) {
    const bool is_quoted = words[i].starts_with('"') && !contains(words[i], "\\");
    if (!is_quoted && !is_digits(words[i])) return std::nullopt;
    keys.emplace_back(is_quoted ? words[i].substr(1, words[i].size() - 2) : words[i]);
  }
  return keys;
}

// Those that a template can read. Nothing if one of them is not known.
std::optional<Doc> parameters_used_by(std::string_view text, const Doc& parameters) {
  Doc used = Doc::map();
  for (const GoAction& action : go_actions_in(text)) {
    for (const std::string_view word : action.words) {
      if (!is_field_word(word)) continue;
      const std::vector<std::string> keys = keys_of_field(word);
      const FieldValue field = field_at(parameters, keys);
      if (field.is_unknown || (field.value != nullptr && is_open(*field.value)))
        return std::nullopt;
      if (keys.empty()) {
        used = parameters;
      } else if (const Doc* root = parameters.find(keys[0])) {
        used.set(keys[0], *root);
      }
    }
  }
  return used;
}

}  // namespace

void SetTemplates::count(std::size_t bytes) {
  constexpr std::size_t kMostBytes = 256 << 20;
  bytes_ += bytes;
  if (bytes_ > kMostBytes) {
    throw Error("its templates give over 256 MiB", "Split the ApplicationSet");
  }
}

std::string SetTemplates::evaluated(std::string_view text, const Doc& parameters) {
  const std::optional<Doc> used = parameters_used_by(text, parameters);
  const std::optional<std::string> answer = used ? sprig_.ask(text, *used) : std::nullopt;
  if (answer && !contains(*answer, "<no value>")) return *answer;
  if (answer) missing_.insert("a field");
  ++gaps_;
  return std::string(text);
}

std::string SetTemplates::value_of(const GoAction& action, std::string_view text,
                                   const Doc& parameters) {
  const std::string_view written = text.substr(action.begin, action.end - action.begin);
  const auto keys = keys_of_reference(action);
  if (!keys) return evaluated(written, parameters);
  const FieldValue field = field_at(parameters, *keys);
  if (field.value != nullptr && !field.value->is_null()) {
    return field.value->is_scalar() ? as_go_prints(*field.value) : evaluated(written, parameters);
  }
  if (!field.is_unknown) missing_.insert(excerpt("." + join(*keys, ".")));
  ++gaps_;
  return "{{" + join(*keys, ".") + "}}";
}

std::string SetTemplates::filled_go_text(std::string_view text, const Doc& parameters) {
  const std::vector<GoAction> actions = go_actions_in(text);
  if (!std::ranges::all_of(actions, &GoAction::stands_alone)) {
    std::string whole = evaluated(text, parameters);
    count(whole.size());
    return whole;
  }
  std::string result;
  std::size_t done = 0;
  for (const GoAction& action : actions) {
    const std::string value = value_of(action, text, parameters);
    count(value.size());
    result.append(text.substr(done, action.begin - done)).append(value);
    done = action.end;
  }
  return result.append(text.substr(done));
}

std::string SetTemplates::filled_text(const std::string& text, const Doc& parameters) {
  count(text.size());
  if (is_go_) return filled_go_text(text, parameters);
  std::string result;
  std::size_t done = 0;
  for (auto open = text.find("{{"); open != std::string::npos; open = text.find("{{", done)) {
    const std::size_t close = text.find("}}", open + 2);
    if (close == std::string::npos) break;
    // Argo CD leaves a name that it does not know as it is.
    const Doc& value = parameters[trim(std::string_view(text).substr(open + 2, close - open - 2))];
    const bool is_given = value.type() == Doc::Type::kString;
    count(value.text().size());
    result.append(text, done, (is_given ? open : close + 2) - done);
    if (is_given) result += value.text();
    done = close + 2;
  }
  return result.append(text, done);
}

Doc SetTemplates::filled(const Doc& value, const Doc& parameters) {
  count(sizeof(Doc));
  Doc result(value.type(), filled_text(value.text(), parameters));
  result.set_line(value.line());
  result.set_patch(value.patch());
  for (const Doc& child : value) {
    if (value.is_map()) {
      result.set(filled_text(child.key(), parameters), filled(child, parameters));
    } else {
      result.push(filled(child, parameters));
    }
  }
  return result;
}

}  // namespace snug
