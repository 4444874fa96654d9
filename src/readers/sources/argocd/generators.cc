#include "sources/argocd/generators.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/labels.h"
#include "sources/argocd/parameters.h"

namespace snug {
namespace {

constexpr std::size_t kMostApplications = 5000;
constexpr std::size_t kMostRowsTried = 40 * kMostApplications;  // A selector may drop most.

// A requirement on a value that is not known may hold.
bool may_select(const Selector& selector, const Doc& parameters) {
  if (selector.requirements.empty()) return true;
  const Doc flat = flattened(parameters);
  const auto may_have = [&](const std::string& key) {
    return std::ranges::any_of(flat, [&](const Doc& entry) {
      const std::string& name = entry.key();
      return name.ends_with(kOtherKeys) &&
             key.starts_with(name.substr(0, name.size() - kOtherKeys.size()));
    });
  };
  return std::ranges::all_of(selector.requirements, [&](const Requirement& requirement) {
    const Doc* value = flat.find(requirement.key);
    if (value == nullptr) return may_have(requirement.key) || requirement.accepts(nullptr);
    return is_open(*value) || requirement.accepts(&value->text());
  });
}

// Argo CD does not follow the dots of a merge key.
Doc merge_key_of(const GeneratedRow& row, const Doc& names) {
  Doc key = Doc::list();
  for (const Doc& name : names) {
    const Doc* value = row.parameters.find(name.text());
    const bool may_have = row.is_many && (row.parameters.find(kOtherKeys) != nullptr ||
                                          name.text().starts_with("metadata."));
    key.push(value != nullptr ? *value : may_have ? Doc(kOtherKeys) : Doc());
  }
  return key;
}

bool may_be_equal(const Doc& one_key, const Doc& other_key) {
  return std::ranges::equal(one_key, other_key, [](const Doc& one, const Doc& other) {
    return is_open(one) || is_open(other) || compact(one) == compact(other);
  });
}

// What is known of a cluster is not forgotten because a later generator does not know it.
Doc merged_parameters(const Doc& base, const Doc& later) {
  Doc merged = laid_over(base, later);
  for (const Doc& entry : later) {
    const Doc& known = base[entry.key()];
    if (entry.text() == "{{" + entry.key() + "}}" && known.is_scalar()) {
      merged.set(entry.key(), known);
    }
  }
  return merged;
}

// Lays each of `later` over the row with its key. Where that may or may not be the row's key, the
// row is kept, and the result is one of `variants`.
void merge_rows(GeneratedRows& rows, const GeneratedRows& later, const Doc& names,
                GeneratedRows& variants) {
  std::map<std::string, const GeneratedRow*> by_key;
  std::vector<const GeneratedRow*> all;
  std::vector<const GeneratedRow*> unsure;
  for (const GeneratedRow& row : later) {
    const Doc key = merge_key_of(row, names);
    all.push_back(&row);
    if (row.is_many || is_open(key)) {
      unsure.push_back(&row);
    } else {
      by_key[compact(key)] = &row;
    }
  }
  for (GeneratedRow& row : rows) {
    const Doc key = merge_key_of(row, names);
    if (const auto found = by_key.find(compact(key)); found != by_key.end()) {
      row.parameters = laid_over(std::move(row.parameters), found->second->parameters);
    }
    for (const GeneratedRow* other : is_open(key) ? all : unsure) {
      if (variants.size() > kMostApplications) return;
      if (!may_be_equal(key, merge_key_of(*other, names))) continue;
      variants.push_back({merged_parameters(row.parameters, other->parameters), true});
    }
  }
}

Error generator_error(const Doc& generator, const std::string& fault) {
  return {fmt::format("its {} generator {}", excerpt(generator.key()), fault),
          "Mend it, since Argo CD refuses it too"};
}

}  // namespace

GeneratedRows SetGenerators::unknown_rows(const std::string& what) {
  unread_.insert(what);
  return {{open_map(), true}};
}

GeneratedRows SetGenerators::run_list(const Doc& list) {
  GeneratedRows rows;
  for (const Doc& element : list["elements"]) {
    if (!element.is_map()) throw generator_error(list, "has an element that is not a map");
    rows.push_back({templates_.is_go() ? element : flattened(element)});
  }
  const Doc& text = list["elementsYaml"];
  if (trim(text.text()).starts_with("{{")) {
    rows.push_back(unknown_rows("the elementsYaml of its list generator")[0]);
    return rows;
  }
  for (const Doc& element : parse_yaml(text.text(), "elementsYaml", text.line())) {
    if (!element.is_map()) throw generator_error(list, "has an element that is not a map");
    rows.push_back({element});
  }
  return rows;
}

GeneratedRows SetGenerators::run_git(const Doc& git) {
  const std::string root = is_open(git["repoURL"]) ? "" : root_of_(git["repoURL"].text());
  if (root.empty()) return unknown_rows("its git generator, which reads another repository");
  const auto [entry, is_new] = git_matches_.try_emplace(compact(git));
  GitMatches& matches = entry->second;
  if (is_new) {
    matches = run_git_generator(git, root, templates_.is_go(), options_);
    files_.merge(matches.files);
  }
  GeneratedRows rows;
  if (matches.has_excluded) rows = unknown_rows("the excluded files of its git generator");
  for (const Doc& parameters : matches.parameters) rows.push_back({parameters});
  return rows;
}

GeneratedRows SetGenerators::run_clusters(const Doc& clusters) {
  const std::string what = "its clusters generator, which needs Argo CD's list of clusters";
  if (clusters["flatList"].is_true()) return unknown_rows(what);
  unread_.insert(what);
  // Each cluster that it selects has the labels that it asks for.
  Doc labels = open_map();
  for (const Requirement& requirement : read_selector(clusters["selector"]).requirements) {
    if (requirement.op == Requirement::Operator::kIn && requirement.values.size() == 1) {
      labels.set(requirement.key, requirement.values[0]);
    }
  }
  Doc cluster =
      Doc::map({{"metadata", Doc::map({{"labels", labels}, {"annotations", open_map()}})}});
  for (const std::string name : {"name", "nameNormalized", "server", "project"}) {
    cluster.set(name, "{{" + name + "}}");
  }
  return {{templates_.is_go() ? cluster : flattened(cluster), true}};
}

GeneratedRows SetGenerators::run_matrix(const Doc& matrix, const Doc& given, int depth) {
  const std::vector<Doc>& parts = matrix["generators"].children();
  if (parts.size() != 2) throw generator_error(matrix, "does not have exactly two generators");
  GeneratedRows rows;
  for (const GeneratedRow& first : run(parts[0], given, depth + 1)) {
    if (rows.size() > kMostApplications || rows_made_ > kMostRowsTried) break;
    for (GeneratedRow& second : run(parts[1], laid_over(first.parameters, given), depth + 1)) {
      rows.push_back({laid_over(std::move(second.parameters), first.parameters),
                      first.is_many || second.is_many});
    }
  }
  return rows;
}

GeneratedRows SetGenerators::run_merge(const Doc& merge, const Doc& given, int depth) {
  const std::vector<Doc>& parts = merge["generators"].children();
  if (parts.size() < 2) throw generator_error(merge, "has fewer than two generators");
  if (merge["mergeKeys"].children().empty()) throw generator_error(merge, "has no mergeKeys");
  GeneratedRows rows = run(parts[0], given, depth + 1);
  GeneratedRows variants;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const GeneratedRows later = run(parts[i], given, depth + 1);
    GeneratedRows unused;
    merge_rows(variants, later, merge["mergeKeys"], unused);
    merge_rows(rows, later, merge["mergeKeys"], variants);
  }
  rows.insert(rows.end(), variants.begin(), variants.end());
  return rows;
}

void SetGenerators::add_values(const Doc& values, const Doc& given, GeneratedRow& row) {
  if (values.children().empty()) return;
  const std::size_t gaps = templates_.gap_count();
  const Doc filled = templates_.filled(values, laid_over(row.parameters, given));
  row.is_many = row.is_many || templates_.gap_count() > gaps;
  if (templates_.is_go()) return row.parameters.set("values", filled);
  for (const Doc& value : filled) row.parameters.set("values." + value.key(), value.text());
}

GeneratedRows SetGenerators::run_kind(const Doc& generator, const Doc& given, int depth) {
  const std::string& kind = generator.key();
  if (is_one_of(kind, {"matrix", "merge"})) {
    if (depth > 1) throw generator_error(generator, "is nested too deeply");
    return kind == "matrix" ? run_matrix(generator, given, depth)
                            : run_merge(generator, given, depth);
  }
  // `values` may also name the generator's own parameters, so they are filled in last.
  Doc own = generator;
  own.set("values", {});
  own.set("template", {});
  const std::size_t gaps = templates_.gap_count();
  if (!given.children().empty()) own = templates_.filled(own, given);
  const bool has_gap = templates_.gap_count() > gaps;
  const Doc named = Doc::map({{kind, std::move(own)}});
  GeneratedRows rows =
      kind == "list"  ? run_list(named[kind])
      : kind == "git" ? run_git(named[kind])
      : kind == "clusters"
          ? run_clusters(named[kind])
          : unknown_rows("its " + excerpt(kind) + " generator, which needs a server");
  for (GeneratedRow& row : rows) {
    row.is_many = row.is_many || has_gap;
    add_values(generator["values"], given, row);
  }
  return rows;
}

GeneratedRows SetGenerators::run(const Doc& entry, const Doc& given, int depth) {
  const Selector selector = read_selector(entry["selector"]);
  GeneratedRows rows;
  for (const Doc& generator : entry) {
    if (generator.key() == "selector" || !generator.is_map()) continue;
    for (GeneratedRow& row : run_kind(generator, given, depth)) {
      ++rows_made_;
      if (may_select(selector, row.parameters)) rows.push_back(std::move(row));
    }
  }
  if (rows.size() > kMostApplications || rows_made_ > kMostRowsTried) {
    return unknown_rows(
        fmt::format("its generators, which give over {} Applications", kMostApplications));
  }
  return rows;
}

}  // namespace snug
