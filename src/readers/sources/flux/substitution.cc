#include "sources/flux/substitution.h"

#include <fmt/format.h>

#include "base/some_of.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/graph/deployers.h"
#include "sources/read/documents.h"
#include "sources/releases/rendering.h"

namespace snug {
namespace {

constexpr int kDeepestDefault = 8;
constexpr std::string_view kNameLetters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

// Of the expression that the text starts with. npos if it has none.
std::size_t closing_brace(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("${")) ++depth;
    if (text[at] == '}' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

// Flux fills in the YAML's text, so `${COUNT}` can become a number, and `${HOSTS}` a list.
Doc retyped(const std::string& text) {
  if (contains(text, "\n") || contains(text, "${")) return text;
  if (text.find_first_of("[{\"'") != 0) return resolve_plain_scalar(text);
  try {
    return parse_yaml(text, "a variable");
  } catch (const Error&) {
    return text;
  }
}

bool opts_out(const Doc& object) {
  constexpr const char* kKey = "kustomize.toolkit.fluxcd.io/substitute";
  const Doc& metadata = object["metadata"];
  return metadata["labels"][kKey].text() == "disabled" ||
         metadata["annotations"][kKey].text() == "disabled";
}

}  // namespace

std::optional<std::string> Substitution::value_of(std::string_view expression, int depth) {
  const std::size_t end = std::min(expression.find_first_not_of(kNameLetters), expression.size());
  std::string_view rest = expression.substr(end);
  const bool replaces_empty = rest.starts_with(':');
  if (replaces_empty) rest.remove_prefix(1);
  const bool has_default = rest.starts_with('=') || rest.starts_with('-');
  if (end == 0 || (end < expression.size() && !has_default) || depth > kDeepestDefault)
    return std::nullopt;

  const auto found = variables_->values.find(std::string(expression.substr(0, end)));
  if (found != variables_->values.end()) {
    if (!found->second || !found->second->empty() || !has_default) return found->second;
  } else if (!variables_->unread.empty()) {
    if (!has_default) return std::nullopt;
    has_guessed_ = true;
  }
  return has_default ? filled_text(rest.substr(1), depth + 1) : "";
}

std::string Substitution::filled_text(std::string_view text, int depth) {
  std::string made;
  for (std::size_t at = text.find("${"); at != std::string_view::npos; at = text.find("${")) {
    const std::size_t close = closing_brace(text.substr(at));
    if (close == std::string_view::npos) break;
    const std::string_view whole = text.substr(at, close + 1);
    const bool is_escaped = at > 0 && text[at - 1] == '$';
    made += text.substr(0, is_escaped ? at - 1 : at);
    made += is_escaped ? std::string(whole)
                       : value_of(whole.substr(2, close - 2), depth).value_or(std::string(whole));
    text.remove_prefix(at + close + 1);
  }
  return made.append(text);
}

Doc Substitution::filled(const Doc& part, bool is_release, bool in_autoscaling) {
  in_autoscaling = in_autoscaling || is_about_autoscaling(part.key());
  Doc made(part.type(), part.text());
  if (contains(part.text(), "${")) {
    has_guessed_ = false;
    made = retyped(filled_text(part.text(), 0));
    // The release then holds its own cuts.
    if (has_guessed_ && is_release && in_autoscaling && steers_autoscaling(part.key())) return part;
    const std::string key = lower(part.key());
    sizes_by_guess_ |=
        has_guessed_ && (is_one_of(key, {"cpu", "memory"}) || contains(key, "utilization"));
  }
  for (const Doc& child : part)
    add_child(made, filled_text(child.key(), 0), filled(child, is_release, in_autoscaling));
  made.set_line(part.line());
  made.set_patch(part.patch());
  return made;
}

std::optional<Doc> Substitution::applied_to(const Doc& object) {
  if (!variables_ || opts_out(object)) return object;
  Doc made = filled(object, is_deployer(object));
  if (is_deployer(made) || find_key(made, "containers") == nullptr || !has_open_amount(made))
    return made;
  left_out_.insert(excerpt(name_of_object(made)));
  return std::nullopt;
}

void Substitution::note_doubts(ParsedInput& parsed) const {
  if (!variables_) return;
  const std::string source = variables_->unread.empty() ? "a Secret" : variables_->unread;
  if (!left_out_.empty()) {
    parsed.record.fall_to(
        InputRecord::Status::kUnread,
        fmt::format("The resources of {} are variables that {} sets.", some_of(left_out_), source),
        "Put those variables in postBuild.substitute, or in a ConfigMap among the files.");
  }
  if (!sizes_by_guess_) return;
  parsed.hold_cuts(
      "variable unread",
      fmt::format("A number of {} is a variable's default, and {} may set another. Put "
                  "that among the files, or add --context to see what runs.",
                  deployer_.subject(), source));
}

}  // namespace snug
