#include "sources/helmfile/templates.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/os/process.h"
#include "base/os/scratch_folder.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helmfile/template_guard.h"
#include "sources/read/documents.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

constexpr int kHelmfileSeconds = 60;
constexpr int kMostQuestionsOfATemplate = 40;
constexpr std::size_t kAnswerVariableBytes = 80'000;  // Systems limit each, and their sum.
constexpr std::size_t kLongestAnsweredFile = 100'000;
constexpr std::string_view kResultMark = "error calling fail: snug gives ";
constexpr std::string_view kLineMark = "template: stringTemplate:";
constexpr std::size_t kFirstJobLine = 3;

// Empty if the mark is not there.
std::string_view after_mark(std::string_view text, std::string_view mark) {
  const std::size_t at = text.rfind(mark);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + mark.size());
  return text.substr(0, text.find('\n'));
}

// helmfile's own message may quote values, so only what cannot hold one is passed on.
std::string failure_in(std::string_view errors) {
  const std::string called = "error calling fail: " + std::string(kRefusalMark);
  if (const auto name = after_mark(errors, called); !name.empty()) {
    return fmt::format("it depends on {}, which snug does not call", excerpt(name, 40));
  }
  if (const auto key = after_mark(errors, "map has no entry for key "); !key.empty()) {
    return fmt::format("it needs the value {}, which the repository does not set",
                       excerpt(key, 60));
  }
  if (errors.ends_with("\" not defined\n")) return "it uses what this helmfile does not define";
  return "helmfile cannot render it from the repository alone";
}

class TemplateBatch {
 public:
  TemplateBatch(std::span<const TemplateJob> jobs, const Doc& values, OwnFiles& files)
      : jobs_(jobs), values_(values), files_(files), results_(jobs.size()), lines_(jobs.size()) {}

  std::vector<RenderedTemplate> render() {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < jobs_.size(); ++at) {
      if (prepare(at)) open.push_back(at);
    }
    try {
      while (!open.empty()) try_all(open);
    } catch (const Error& error) {
      for (const std::size_t at : open) results_[at].failure = error.cause();
    }
    return std::move(results_);
  }

 private:
  // False if it needs no program.
  bool prepare(std::size_t at) {
    const TemplateJob& job = jobs_[at];
    try {
      if (auto filled = fill_in_fields(job.text, job.data, values_)) {
        results_[at].text = std::move(*filled);
        return false;
      }
      lines_[at] = fmt::format(
          R"({{{{ $v = fromYaml $values }}}}{{{{ $d = fromYaml (b64dec "{}") }}}})"
          R"({{{{ $_ := list (set $d "Values" $v) (set $d "StateValues" $v) )"
          R"((set $d.Environment "Values" $v) }}}}{{{{ $t = b64dec "{}" }}}})"
          R"({{{{ $all = append $all (b64enc (tpl $t $d)) }}}})",
          encode_base64(to_yaml(job.data)), encode_base64(guarded(job.text, job.folder, at, 0)));
      return true;
    } catch (const Error& error) {
      results_[at].failure = error.cause();
      return false;
    }
  }

  // It also answers what the template is sure to ask, which saves a run for each.
  std::string guarded(std::string text, const std::string& folder, std::size_t job, int depth) {
    if (contains(text, "include") || contains(text, "template")) {
      for (const std::string& helper : files_.matching(folder, "_*.tpl")) {
        text += trim(files_.text(helper));
      }
    }
    GuardedTemplate made = guard_template(text, folder);
    if (made.is_guessed) results_[job].is_guessed = true;
    for (const std::string& name : made.files) {
      try {
        const std::string content = answer({"readFile", folder, name}, job, depth);
        if (made.uses_tpl && depth < 2 && contains(content, "{{")) {
          answer({"tpl", folder, content}, job, depth + 1);
        }
      } catch (const Error&) {
        continue;  // It may lie in a branch that is not taken.
      }
    }
    return std::move(made.text);
  }

  std::string answer(const TemplateQuestion& question, std::size_t job, int depth) {
    const std::string path = path_in(question.folder, question.argument);
    std::string text;
    if (question.function == "tpl") {
      text = guarded(question.argument, question.folder, job, depth);
    } else if (question.function == "readFile") {
      text = files_.text(path);
      if (text.size() > kLongestAnsweredFile) text = kUnknownValue;
    } else if (question.function == "readDir") {
      std::vector<std::string> names;
      for (const std::string& file : files_.matching(path, "*")) {
        names.push_back(path_in(question.argument, last_name_of(file)));
      }
      text = join(names, "\n");
    } else if (files_.holds(path) && is_file(path) == (question.function == "isFile")) {
      text = "true";
    }
    answers_[question.text()] = encode_base64(text);
    return text;
  }

  // What helmfile writes as its error.
  std::string run(const std::vector<std::size_t>& open) const {
    std::string state = fmt::format(
        "releases:\n"
        R"({{{{ $values := b64dec "{}" }}}}{{{{ $all := list }}}})"
        R"({{{{ $v := 0 }}}}{{{{ $d := 0 }}}}{{{{ $t := 0 }}}})"
        "\n",
        encode_base64(to_yaml(values_.is_map() ? values_ : Doc::map())));
    for (const std::size_t at : open) state += lines_[at] + "\n";
    state += R"({{ fail (print "snug gives " (join "," $all) ",") }})";
    std::string answers;
    for (const auto& [question, text] : answers_) answers += question + text + "\n";
    if (answers.size() > kAnswerVariables * kAnswerVariableBytes) {
      throw Error("it reads too many files", "Use --render");
    }
    return render_once(files_.options(), "helmfile\n" + state + answers, {}, [&] {
      const ScratchFolder scratch;
      Program program{
          .arguments = {"helmfile", "--file", scratch.write("state.yaml.gotmpl", state), "build"},
          .environment = {"HELMFILE_DISABLE_INSECURE_FEATURES=true",
                          "HELMFILE_UPGRADE_NOTICE_DISABLED=true"},
          .folder = scratch.path(),
          .most_seconds = kHelmfileSeconds};
      for (int at = 0; at < kAnswerVariables; ++at) {
        const std::size_t start = std::min(at * kAnswerVariableBytes, answers.size());
        program.environment.push_back(
            fmt::format("SNUG_ANSWERS_{}={}", at, answers.substr(start, kAnswerVariableBytes)));
      }
      auto result = run_program(program);
      if (!result) throw Error(std::string(kNoHelmfile), "Install it");
      return std::move(result->errors);
    });
  }

  // Either all are rendered, or one gets an answer or fails.
  void try_all(std::vector<std::size_t>& open) {
    const std::string output = run(open);
    // With --log-level debug, helmfile prints more before its error.
    const std::string_view errors =
        std::string_view(output).substr(std::min(output.rfind(".part.0 parsing: "), output.size()));
    const std::size_t mark = errors.find(kLineMark);
    std::string_view rest = mark == std::string::npos ? "" : errors.substr(mark + kLineMark.size());
    const auto line = static_cast<std::size_t>(take_number(rest).value_or(0));
    const auto texts = split(after_mark(errors, kResultMark), ',');
    if (line == kFirstJobLine + open.size() && texts.size() == open.size() + 1) {
      for (std::size_t at = 0; at < open.size(); ++at) {
        results_[open[at]].text = decode_base64(texts[at]).value_or("");
      }
      return open.clear();
    }
    if (line < kFirstJobLine || line >= kFirstJobLine + open.size()) {
      throw Error("this helmfile cannot render templates for snug", "Upgrade it");
    }
    const std::size_t job = open[line - kFirstJobLine];
    try {
      const auto question = TemplateQuestion::parse(after_mark(errors, kQuestionMark));
      if (!question || ++questions_[job] > kMostQuestionsOfATemplate) {
        throw Error(failure_in(errors), "Use --render");
      }
      answer(*question, job, 0);
    } catch (const Error& error) {
      results_[job].failure = error.cause();
      std::erase(open, job);
    }
  }

  std::span<const TemplateJob> jobs_;
  const Doc& values_;
  OwnFiles& files_;
  std::vector<RenderedTemplate> results_;
  std::vector<std::string> lines_;  // Of snug's own file, one for each job.
  std::map<std::string, std::string> answers_;
  std::map<std::size_t, int> questions_;  // How many each job has asked.
};

// For each line of `rendered`, from 1, the line of `source` with the same key; 0 if none is near.
std::vector<int> source_lines(std::string_view rendered, std::string_view source, int first_line) {
  constexpr std::size_t kFarthestLine = 400;
  const auto head = [](std::string_view line) { return line.substr(0, line.find(':')); };
  const std::vector<std::string_view> written = split(source, '\n');
  std::vector<int> lines{0};
  std::size_t next = 0;
  for (const std::string_view line : split(rendered, '\n')) {
    const auto is_its_source = [&](std::string_view other) {
      return other == line || (contains(other, "{{") && head(other) == head(line));
    };
    const auto near =
        std::span(written).subspan(next, std::min(kFarthestLine, written.size() - next));
    const auto found = trim(line).empty() ? near.end() : std::ranges::find_if(near, is_its_source);
    if (found != near.end()) next += found - near.begin() + 1;
    lines.push_back(found == near.end() ? 0 : static_cast<int>(next) + first_line - 1);
  }
  return lines;
}

Doc with_source_lines(const Doc& doc, const std::vector<int>& lines) {
  Doc made(doc.type(), doc.text());
  for (const Doc& child : doc) add_child(made, child.key(), with_source_lines(child, lines));
  made.set_line(static_cast<std::size_t>(doc.line()) < lines.size() ? lines[doc.line()] : 0);
  return made;
}

}  // namespace

std::vector<RenderedTemplate> render_templates(std::span<const TemplateJob> jobs, const Doc& values,
                                               OwnFiles& files) {
  return TemplateBatch(jobs, values, files).render();
}

Doc parse_rendered(const std::string& rendered, std::string_view source, const std::string& file,
                   int first_line) {
  if (rendered == source) return parse_yaml(rendered, file, first_line);
  try {
    return with_source_lines(parse_yaml(rendered, file),
                             source_lines(rendered, source, first_line));
  } catch (const Error&) {
    throw Error("the template " + printable(file) + " gives no YAML from the repository alone",
                "Use --render");
  }
}

}  // namespace snug
