#include "sources/generators/jsonnet.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "base/os/scratch_folder.h"
#include "base/shell.h"
#include "base/text.h"
#include "sources/generators/jsonnet_imports.h"
#include "sources/generators/printed_objects.h"
#include "sources/read/documents.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

constexpr int kJsonnetSeconds = 120;

// Where jsonnet-bundler keeps `vendor`. Empty if it is in no such folder.
std::string bundle_root_of(const std::string& file) {
  std::string nearest;
  for (const std::string& folder : folders_above(file)) {
    if (is_file(path_in(folder, "tkrc.yaml"))) return folder;
    if (nearest.empty() && is_file(path_in(folder, "jsonnetfile.json"))) nearest = folder;
  }
  return nearest;
}

bool is_jsonnet_entry(const std::string& path) {
  if (!path.ends_with(".jsonnet")) return false;
  return std::ranges::none_of(folders_above(path), [](const std::string& folder) {
    return last_name_of(folder) == "vendor" && is_file(path_in(folder, "../jsonnetfile.json"));
  });
}

// Dashboards and alerts name Kubernetes's metrics, but none of these.
bool may_make_objects(const JsonnetProgram& program) {
  const auto names_library = [](const std::string& path) {
    return last_name_of(path) == "k.libsonnet" ||
           std::ranges::any_of(
               std::array{"ksonnet", "k8s", "kube.", "kube-", "kubecfg", "tanka", "deploy"},
               [&](const char* word) { return contains(path, word) && !contains(path, "mixin"); });
  };
  return std::ranges::any_of(program.missing, names_library) ||
         std::ranges::any_of(program.files, [](const JsonnetProgram::File& file) {
           return contains(file.text, "apiVersion") && contains(file.text, "metadata");
         });
}

class JsonnetRun {
 public:
  JsonnetRun(const std::string& file, const Doc& settings, const ManifestOptions& options)
      : file_(file), settings_(settings), files_(file, options) {}

  ParsedInput read() {
    parsed_.is_generated = true;
    try {
      find_libraries();
      if (find_files()) evaluate();
    } catch (const Error& error) {
      parsed_.record.fall_to(InputRecord::Status::kUnread, sentence_of(error.cause()),
                             next_step_of(error) + ".");
      parsed_.is_failed = true;
    }
    parsed_.is_listed = parsed_.objects > 0 || parsed_.record.status != InputRecord::Status::kRead;
    return std::move(parsed_);
  }

 private:
  // In Tanka's order, which suits the usual `-J vendor -J lib` too.
  void find_libraries() {
    const std::string folder = folder_of(file_);
    const std::string root = bundle_root_of(file_);
    for (const std::string& library : settings_["libs"].texts()) {
      search_.insert(search_.begin(), path_in(files_.boundary(), "./" + library));
    }
    search_.push_back(folder);
    const std::string& top = root.empty() ? files_.boundary() : root;
    search_.insert(search_.end(),
                   {path_in(top, "lib"), path_in(folder, "vendor"), path_in(top, "vendor"), top});
    add_local_dependencies(top);
    const std::string spec = path_in(folder, "spec.json");
    if (last_name_of(file_) == "main.jsonnet" && is_file(spec) && files_.holds(spec)) {
      Doc environment = parse_json(files_.text(spec), spec);
      if (environment["apiVersion"].text().starts_with("tanka.dev/"))
        tanka_ = std::move(environment);
    }
  }

  // jsonnet-bundler only links these into `vendor`, so they are at hand without it.
  void add_local_dependencies(const std::string& root) {
    const std::string file = path_in(root, "jsonnetfile.json");
    if (!is_file(file) || !files_.holds(file)) return;
    const Doc bundle = parse_json(files_.options().text_of(file), file);
    for (const Doc& dependency : bundle["dependencies"]) {
      const std::string& local = dependency.at_path("source.local.directory").text();
      if (!local.empty()) search_.push_back(folder_of(path_in(root, local)));
    }
  }

  JsonnetProgram gather() {
    return gather_jsonnet(file_, search_,
                          tanka_.is_null() ? "" : compact(Doc::map({{"env", tanka_}})), files_);
  }

  // False if it plainly makes no objects. No edit changes the imports, so one search serves a run.
  bool find_files() {
    const std::string found = render_once(files_.options(), key("imports"), {}, [&] {
      const bool may = may_make_objects(gather()) || !tanka_.is_null();
      return may ? join(files_.read(), "\n") : "";
    });
    if (found.empty()) return false;
    for (const std::string_view path : split(found, '\n')) parsed_.files.emplace(path);
    return true;
  }

  void evaluate() {
    const std::string output =
        render_once(files_.options(), key("jsonnet"), parsed_.files, [&] { return run(gather()); });
    SourceContext context = context_for(file_, files_.options());
    const std::string& ns = tanka_["spec"]["namespace"].text();
    if (!ns.empty()) parsed_.record.ns = context.ns = ns;
    add_printed_objects(output, "what " + file_ + " prints", context, parsed_);
    if (!ns.empty()) parsed_.unknowns.unplaced.clear();
  }

  std::string key(std::string_view job) const {
    return fmt::format("{}\n{}\n{}", job, real_path(file_), compact(settings_));
  }

  void add_variables(std::vector<std::string>& arguments) const {
    for (const auto& [key, flag] : {std::pair("extVars", "--ext-"), {"tlas", "--tla-"}}) {
      for (const Doc& variable : settings_[key]) {
        const bool is_code = variable["code"].is_true();
        const std::string& value = variable["value"].text();
        if (is_code && !find_jsonnet_imports(value).empty()) {
          throw Error("the code of one of its variables imports a file", render_step());
        }
        arguments.push_back(fmt::format("{}{}", flag, is_code ? "code" : "str"));
        arguments.push_back(variable["name"].text() + "=" + value);
      }
    }
    if (tanka_.is_null()) return;
    arguments.insert(arguments.end(), {"--ext-code", "tanka.dev/environment=" + compact(tanka_)});
  }

  std::string run(const JsonnetProgram& program) const {
    const ScratchFolder scratch;
    for (std::size_t at = 0; at < program.files.size(); ++at) {
      scratch.write(JsonnetProgram::name_of(at), program.files[at].text);
    }
    std::vector<std::string> arguments{"jsonnet"};
    add_variables(arguments);
    arguments.push_back(JsonnetProgram::name_of(0));
    auto result = run_program({.arguments = std::move(arguments),
                               .environment = {"JSONNET_PATH="},
                               .folder = scratch.path(),
                               .most_seconds = kJsonnetSeconds});
    if (!result) throw Error("there is no jsonnet on the PATH", "Install it");
    if (result->status != 0) throw failure_of(result->errors, program);
    return std::move(result->output);
  }

  // jsonnet's own message may quote values, so only what cannot hold one is passed on.
  Error failure_of(std::string_view errors, const JsonnetProgram& program) const {
    const std::string first = lower(errors.substr(0, errors.find('\n')));
    for (std::size_t at = program.missing.size(); at-- > 0;) {
      if (!contains(first, JsonnetProgram::name_of_missing(at))) continue;
      const std::string& path = program.missing[at];
      const bool is_library = !path.starts_with('/') && !path.starts_with("../");
      return {fmt::format("it imports {}, which is not in the repository", excerpt(path)),
              is_library && !bundle_root_of(file_).empty()
                  ? "Run 'jb install' for " +
                        printable(path_in(bundle_root_of(file_), "jsonnetfile.json"))
                  : render_step()};
    }
    for (const std::string_view needed :
         {"undefined external variable: ", "missing argument: ", "function parameter "}) {
      const std::size_t at = first.find(needed);
      if (at == std::string::npos) continue;
      const std::string_view name = errors.substr(at + needed.size());
      return {"it needs the variable " + excerpt(name.substr(0, name.find_first_of(" \n")), 60),
              render_step()};
    }
    return {"jsonnet cannot evaluate it" + place_in(errors, program), render_step()};
  }

  // " at FILE:LINE", from the first place of the trace.
  static std::string place_in(std::string_view errors, const JsonnetProgram& program) {
    const std::size_t end = errors.find(".snug:");
    if (end == std::string_view::npos || end == 0) return "";
    const std::size_t start = errors.find_last_not_of("0123456789", end - 1) + 1;
    const auto index =
        static_cast<std::size_t>(parse_integer(errors.substr(start, end - start)).value_or(0));
    std::string_view rest = errors.substr(errors.find(':', end) + 1);
    if (rest.starts_with('(')) rest.remove_prefix(1);
    if (index >= program.files.size()) return "";
    return fmt::format(" at {}:{}", printable(program.files[index].path),
                       rest.substr(0, rest.find_first_not_of("0123456789")));
  }

  std::string render_step() const {
    const std::string command = tanka_.is_null()
                                    ? "jsonnet FLAGS " + shell_word(last_name_of(file_))
                                    : "tk show --dangerous-allow-redirect .";
    return printable(fmt::format("Give the command that renders it, as in -f {} --render {}",
                                 shell_word(folder_of(file_)), shell_word(command)));
  }

  const std::string& file_;
  const Doc& settings_;
  OwnFiles files_;
  std::vector<std::string> search_;
  Doc tanka_;  // Its environment's spec.json, or null.
  ParsedInput parsed_;
};

ParsedInput read_jsonnet_input(const Input& input, const ManifestOptions& options) {
  return read_jsonnet(input.path, {}, options);
}

}  // namespace

ParsedInput read_jsonnet(const std::string& file, const Doc& settings,
                         const ManifestOptions& options) {
  return JsonnetRun(file, settings, options).read();
}

Doc with_variables_filled(const Doc& settings,
                          const std::map<std::string, std::string>& variables) {
  std::string text = settings.text();
  // Backwards, so that a name goes before one that it starts with.
  for (auto variable = variables.rbegin(); variable != variables.rend(); ++variable) {
    const auto& [name, value] = *variable;
    for (const std::string& use : {"${" + name + "}", "$" + name}) {
      for (auto at = text.find(use); at != std::string::npos;
           at = text.find(use, at + value.size())) {
        text.replace(at, use.size(), value);
      }
    }
  }
  Doc made(settings.type(), std::move(text));
  for (const Doc& child : settings)
    add_child(made, child.key(), with_variables_filled(child, variables));
  return made;
}

const SourceKind kJsonnetSource{.type = InputRecord::Type::kJsonnet,
                                .is_its_file = is_jsonnet_entry,
                                .read = read_jsonnet_input};

}  // namespace snug
