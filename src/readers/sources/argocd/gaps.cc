#include "sources/argocd/gaps.h"

#include <algorithm>
#include <cctype>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/edit.h"
#include "sources/argocd/git_generator.h"
#include "sources/argocd/go_template.h"

namespace snug {
namespace {

constexpr std::size_t kMostChoices = 64;

Doc with_each_text(const Doc& value, const std::function<std::string(const std::string&)>& change) {
  Doc copy(value.type(), change(value.text()));
  copy.set_line(value.line());
  copy.set_patch(value.patch());
  for (const Doc& child : value) {
    if (value.is_map()) {
      copy.set(change(child.key()), with_each_text(child, change));
    } else {
      copy.push(with_each_text(child, change));
    }
  }
  return copy;
}

// `gap` is one gap as it is written, or "${" for all.
std::string with_gap_filled(std::string text, const std::string& gap, const std::string& filling) {
  for (auto at = text.find(gap); at != std::string::npos;
       at = text.find(gap, at + filling.size())) {
    const std::size_t close = text.find('}', at);
    text.replace(at, close == std::string::npos ? close : close + 1 - at, filling);
  }
  return text;
}

// A path with gaps in an Application, and the paths in the repository that it could be.
struct OpenPath {
  std::string written;
  std::string pattern;               // From the repository's root, with the same gaps.
  std::vector<std::string> matches;  // Also from the root.
  std::string prefix;                // What makes a match a value like `written`.
};

// One with no letter of its own could be anything.
bool is_narrow(const std::string& written) {
  const std::string rest = with_gap_filled(written.substr(0, written.rfind(".y")), "${", "");
  return contains(written, "${") && !letters_of(rest).empty();
}

std::optional<OpenPath> open_folder_of(const Doc& source, const RootOfRepository& root_of) {
  const std::string& path = source["path"].text();
  const std::string root = is_narrow(path) ? root_of(source["repoURL"].text()) : "";
  if (root.empty()) return std::nullopt;
  OpenPath open{path, path_in(".", "./" + path)};
  open.matches = folders_matching(root, with_gap_filled(open.pattern, "${", "*"));
  return open;
}

std::optional<OpenPath> open_values_file(const std::string& name, const Doc& source,
                                         const Doc& spec, const RootOfRepository& root_of) {
  OpenPath open{.written = name, .prefix = "/"};
  std::string url = source["repoURL"].text();
  std::string way = name.starts_with('/') ? name : source["path"].text() + "/" + name;
  if (name.starts_with('$') && !name.starts_with("${")) {
    const std::string ref = name.substr(1, name.find('/') - 1);
    const auto other =
        std::ranges::find(spec["sources"], ref, [](const Doc& one) { return one["ref"].text(); });
    if (other == spec["sources"].end()) return std::nullopt;
    url = (*other)["repoURL"].text();
    way = name.substr(ref.size() + 1);
    open.prefix = "$" + ref + "/";
  } else if (source["chart"].is_scalar() || contains(source["path"].text(), "${")) {
    return std::nullopt;
  }
  const std::string root = is_narrow(way) && contains(name, "${") ? root_of(url) : "";
  if (root.empty()) return std::nullopt;
  open.pattern = path_in(".", "./" + way);
  open.matches = files_matching(root, with_gap_filled(open.pattern, "${", "*"));
  std::ranges::sort(open.matches);
  return open;
}

// If the path has one gap, the match says what that is everywhere in the Application.
Doc with_match(const Doc& application, const OpenPath& open, const std::string& match) {
  const std::size_t first = open.pattern.find("${");
  const std::size_t end = open.pattern.find('}', first) + 1;
  const std::size_t around = first + open.pattern.size() - end;
  const bool is_plain = first != std::string::npos && end != 0 && around <= match.size() &&
                        open.pattern.find_first_of("$*", end) == std::string::npos;
  return with_each_text(application, [&](const std::string& text) {
    if (!is_plain) return text == open.written ? open.prefix + match : text;
    return with_gap_filled(text, open.pattern.substr(first, end - first),
                           match.substr(first, match.size() - around));
  });
}

class GapChoices {
 public:
  explicit GapChoices(const RootOfRepository& root_of) : root_of_(root_of) {}

  // `kept` are the paths that this choice leaves open.
  void add(const Doc& application, std::vector<std::string> kept) {
    const Doc& spec = application["spec"];
    for (const Doc& source :
         is_blank(spec["sources"]) ? Doc::list({spec["source"]}) : spec["sources"]) {
      const auto folder = open_folder_of(source, root_of_);
      if (folder && !folder->matches.empty()) return add_matches(application, *folder, kept);
      for (const std::string& name : source["helm"]["valueFiles"].texts()) {
        const auto file =
            has(kept, name) ? std::nullopt : open_values_file(name, source, spec, root_of_);
        if (!file) continue;
        kept.push_back(name);
        add_matches(application, *file, kept);
        // A gap that only says where in the repository all lies is the same for each cluster.
        if (file->pattern.rfind("${") == 0 && file->matches.size() == 1) return;
        // A cluster with no such file is deployed without it.
        if (source["helm"]["ignoreMissingValueFiles"].is_true()) {
          return add(
              with_each_text(application,
                             [&](const std::string& text) { return text == name ? "" : text; }),
              kept);
        }
        if (!file->matches.empty()) return;
      }
    }
    made.push_back(application);
  }

  std::vector<Doc> made;

 private:
  void add_matches(const Doc& application, const OpenPath& open,
                   const std::vector<std::string>& kept) {
    for (const std::string& match : open.matches) {
      if (made.size() > kMostChoices || contains(match, "${")) continue;
      add(with_match(application, open, match), kept);
    }
  }

  const RootOfRepository& root_of_;
};

}  // namespace

std::optional<std::string> with_gaps(const std::string& text) {
  std::string plain;
  std::size_t done = 0;
  for (const GoAction& action : go_actions_in(text)) {
    plain.append(text, done, action.begin - done);
    std::string name = text.substr(action.begin, action.end - action.begin);
    const bool starts_line = trim(std::string_view(plain).substr(plain.rfind('\n') + 1)).empty();
    const bool may_hold_keys = (starts_line && contains(text, "\n")) || contains(name, "\n") ||
                               contains(name, "indent") || contains(name, "toYaml") ||
                               contains(name, "Json");
    if (!action.stands_alone() || may_hold_keys) return std::nullopt;
    std::erase_if(name, [](unsigned char letter) {
      return std::isalnum(letter) == 0 && letter != '.' && letter != '_';
    });
    plain += "${" + name + "}";
    done = action.end;
  }
  return plain.append(text, done);
}

Doc with_gaps_throughout(const Doc& value) {
  return with_each_text(value,
                        [](const std::string& text) { return with_gaps(text).value_or(text); });
}

std::string with_gaps_named(std::string name) {
  if (contains(name, "{{")) return "any";
  return with_gap_filled(std::move(name), "${", "any");
}

std::vector<Doc> choices_for_gaps(const Doc& application, const RootOfRepository& root_of) {
  GapChoices choices(root_of);
  choices.add(application, {});
  // With its gaps still open, it stands for those that are left out.
  if (choices.made.empty() || choices.made.size() > kMostChoices)
    choices.made.push_back(application);
  return std::move(choices.made);
}

}  // namespace snug
