#include "sources/argocd/sprig.h"

#include <fmt/format.h>

#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/os/process.h"
#include "base/os/scratch_folder.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/argocd/go_template.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

constexpr int kMostSprigSeconds = 60;

// In base64, because Helm parses what a chart prints, and blanks each "<no value>".
constexpr std::string_view kAnswersTemplate = R"(
{{- define "normalize" -}}
{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}
{{- end -}}
answers:
{{- range .Values.questions }}
- "{{ include .file (fromJson .parameters) | b64enc }}"
{{- end }}
)";

// Helm lacks it, or gives another answer than Argo CD got.
bool is_beyond_helm(std::string_view function) {
  return function.starts_with("rand") || function.starts_with("gen") ||
         is_one_of(function, {"slugify", "now", "ago", "uuidv4", "shuffle", "bcrypt", "htpasswd",
                              "encryptAES", "getHostByName", "env", "expandenv", "lookup"});
}

std::string in_helms_dialect(std::string_view text) {
  std::string translated;
  std::size_t done = 0;
  for (const GoAction& action : go_actions_in(text)) {
    for (const std::string_view word : action.words) {
      if (word != "normalize") continue;
      const std::size_t at = word.data() - text.data();
      translated.append(text.substr(done, at - done)).append(R"(include "normalize")");
      done = at + word.size();
    }
  }
  return translated.append(text.substr(done));
}

// `templates` has the text of each file that `questions` name.
std::string evaluate_in_helm(const Doc& templates, const Doc& questions) {
  const ScratchFolder scratch;
  scratch.write("set/Chart.yaml", "{apiVersion: v2, name: set, version: 1.0.0}\n");
  scratch.write("set/templates/answers.yaml", kAnswersTemplate);
  for (const Doc& text : templates) scratch.write(text.key(), in_helms_dialect(text.text()));
  const std::string values =
      scratch.write("values.json", compact(Doc::map({{"questions", questions}})));
  const auto result =
      run_program({.arguments = {"helm", "template", "--values=" + values, scratch.path() + "/set"},
                   .most_seconds = kMostSprigSeconds});
  if (!result) throw Error("helm is not on the PATH", "Install Helm");
  // Its message would quote the parameters.
  if (result->status != 0) throw Error("Helm fails on them", "Mend the templates");
  return result->output;
}

}  // namespace

std::optional<std::string> SprigEvaluator::ask(std::string_view text, const Doc& parameters) {
  for (const GoAction& action : go_actions_in(text)) {
    for (const std::string_view word : action.words) {
      if (!is_beyond_helm(word)) continue;
      failure_ = "the template function " + excerpt(word);
      return std::nullopt;
    }
  }
  return answers_[{std::string(text), compact(parameters)}].text;
}

bool SprigEvaluator::answer_questions(const ManifestOptions& options) {
  std::map<std::string, std::string> files;
  Doc templates = Doc::map();
  Doc questions = Doc::list();
  std::vector<Answer*> awaited;
  for (auto& [question, answer] : answers_) {
    if (!std::exchange(answer.is_awaited, false)) continue;
    const auto [file, is_new] =
        files.try_emplace(question.first, fmt::format("set/templates/_{}.tpl", files.size()));
    if (is_new) templates.set(file->second, question.first);
    questions.push(Doc::map({{"file", file->second}, {"parameters", question.second}}));
    awaited.push_back(&answer);
  }
  if (awaited.empty()) return false;
  try {
    const std::string printed =
        render_once(options, "sprig " + compact(templates) + compact(questions), {},
                    [&] { return evaluate_in_helm(templates, questions); });
    const std::vector<std::string> texts = parse_yaml(printed, "Helm's output")["answers"].texts();
    if (texts.size() != awaited.size()) throw Error("Helm fails on them", "Mend the templates");
    for (std::size_t i = 0; i < texts.size(); ++i) awaited[i]->text = decode_base64(texts[i]);
  } catch (const Error& error) {
    failure_ = "its template functions (" + error.cause() + ")";
  }
  return true;
}

}  // namespace snug
