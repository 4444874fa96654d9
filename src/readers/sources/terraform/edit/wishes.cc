#include "sources/terraform/edit/wishes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/reach/vendored.h"
#include "sources/read/excludes.h"
#include "sources/terraform/declarations.h"
#include "sources/terraform/edit/plan.h"

namespace snug::tf {
namespace {

using Key = std::pair<std::string, std::string>;   // A root and an address.
using Texts = std::map<std::string, std::string>;  // By real path.

// All that is wished of one declaration.
struct Target {
  Key key;
  Doc wanted;
  Splices splices;
  std::vector<std::size_t> wishes;
};

// Targets that share text, and so stand or fall together.
using Group = std::vector<const Target*>;

// Holds the configuration that its declarations point into.
struct Reading {
  explicit Reading(RootOptions options)
      : configuration(read_configuration(std::move(options), Reach::kEverything)) {
    for (const Declaration& one : configuration.declarations) by_address[one.address] = &one;
  }

  Configuration configuration;
  std::map<std::string, const Declaration*> by_address;
};

Error reaches_other(const Key& other) {
  return {fmt::format("the same text also gives {}{}, which would change with it",
                      excerpt(other.second),
                      other.first == real_path(".") ? "" : " in " + shown_path(other.first)),
          "Give each its own value"};
}

Splices plan_for(const Declaration& declaration, const Doc& wanted) {
  Planner planner;
  planner.change(declaration.view, wanted);
  return planner.splices();
}

std::vector<Group> groups_of(const std::map<Key, Target>& targets) {
  std::vector<const Target*> all;
  std::vector<std::size_t> leaders;
  const auto leader_of = [&](std::size_t at) {
    while (leaders[at] != at) at = leaders[at] = leaders[leaders[at]];
    return at;
  };
  std::map<std::pair<std::string, std::size_t>, std::size_t> first_at;
  for (const auto& [key, target] : targets) {
    const std::size_t own = all.size();
    all.push_back(&target);
    leaders.push_back(own);
    for (const auto& [file, splices] : target.splices) {
      for (const hcl::Splice& splice : splices) {
        const std::size_t first =
            first_at.try_emplace({real_path(file->path), splice.begin}, own).first->second;
        leaders[leader_of(own)] = leader_of(first);
      }
    }
  }
  std::vector<Group> groups(all.size());
  for (std::size_t at = 0; at < all.size(); ++at) groups[leader_of(at)].push_back(all[at]);
  std::erase(groups, Group{});
  return groups;
}

Texts texts_with(std::span<const Group> groups) {
  std::map<std::string, std::pair<const hcl::File*, std::vector<hcl::Splice>>> by_path;
  for (const Group& group : groups) {
    for (const Target* target : group) {
      for (const auto& [file, splices] : target->splices) {
        auto& entry = by_path[real_path(file->path)];
        entry.first = file;
        entry.second.insert(entry.second.end(), splices.begin(), splices.end());
      }
    }
  }
  Texts texts;
  for (const auto& [path, entry] : by_path) {
    const auto& [file, splices] = entry;
    const bool is_hcl = file->root.kind == hcl::Kind::kBlock;
    texts[path] = is_hcl ? hcl::spliced_and_aligned(*file, splices) : hcl::spliced(*file, splices);
  }
  return texts;
}

class Granter {
 public:
  Granter(std::span<const Wish> wishes, const Survey& survey, Drafts& drafts,
          std::span<Answer> answers)
      : wishes_(wishes), survey_(survey), drafts_(drafts), answers_(answers) {}

  // Takes the wishes at these places.
  void run(std::span<const std::size_t> places) {
    for (const std::size_t at : places) {
      try {
        plan(at);
      } catch (const Error& error) {
        answers_[at].refusal = error;
      }
    }
    settle(groups_of(targets_));
    for (auto& [path, text] : texts_) drafts_.set_text(path, std::move(text));
  }

 private:
  // The drafts keep each file that they are asked for, so this asks a copy.
  RootOptions options_for(const std::string& root, const Texts& texts) {
    RootOptions options = survey_.options_for(root);
    options.text_of = [this, &texts](const std::string& path) {
      const auto edited = texts.find(real_path(path));
      return edited != texts.end() ? edited->second : read_.text(path);
    };
    return options;
  }

  const Reading& before(const std::string& root) {
    const auto known = before_.find(root);
    if (known != before_.end()) return known->second;
    return before_.try_emplace(root, options_for(root, no_texts_)).first->second;
  }

  void require_editable(const std::string& path) const {
    if (!survey_.is_input(real_path(path))) {
      throw Error("It is set in " + printable(path) + ", which -f does not name",
                  "Name that too, or run snug at the repository's root");
    }
    const std::string why =
        is_excluded(path, survey_.options()) ? "is excluded" : why_not_own(real_path(path));
    if (!why.empty()) throw Error(printable(path) + " " + why, "Change what it comes from");
  }

  void plan(std::size_t at) {
    const Wish& wish = wishes_[at];
    const Key key{wish.root, wish.address};
    const auto& declared = before(wish.root).by_address;
    if (!declared.contains(wish.address)) {
      throw Error(excerpt(wish.address) + " is no longer as it was read", "Run fix again");
    }
    const Declaration& declaration = *declared.at(wish.address);
    if (ignores_changes(declaration)) {
      throw Error("its lifecycle has ignore_changes, so Terraform would not apply an edit",
                  "Change the live object, or take the field off that list");
    }
    Target next = targets_.contains(key) ? targets_[key] : Target{key, doc_of(declaration.view)};
    wish.change(next.wanted);
    next.splices = plan_for(declaration, next.wanted);
    for (const auto& [file, splices] : next.splices) {
      require_editable(file->path);
      if (answers_[at].file.empty() || file->path < answers_[at].file)
        answers_[at].file = file->path;
    }
    next.wishes.push_back(at);
    targets_[key] = std::move(next);
  }

  void verify_root(const std::string& root, const Texts& texts,
                   const std::map<Key, const Doc*>& wanted) {
    const Reading after(options_for(root, texts));
    const auto& earlier = before(root).by_address;
    for (const auto& [address, now] : after.by_address) {
      if (!earlier.contains(address)) throw reaches_other({root, address});
    }
    for (const auto& [address, old] : earlier) {
      const auto now = after.by_address.find(address);
      if (now == after.by_address.end()) throw reaches_other({root, address});
      const auto wish = wanted.find({root, address});
      if (wish == wanted.end()) {
        if (digest_of(old->view) != digest_of(now->second->view))
          throw reaches_other({root, address});
      } else if (!same_value(doc_of(now->second->view), *wish->second)) {
        throw Error(
            "an edit of its literal would change another value too, or does not suit the "
            "type of its variable",
            "Make this change by hand");
      }
    }
  }

  Texts verified(std::span<const Group> groups) {
    Texts texts = texts_with(groups);
    std::set<std::string> roots;
    std::map<Key, const Doc*> wanted;
    for (const Group& group : groups) {
      for (const Target* target : group) {
        roots.insert(target->key.first);
        wanted[target->key] = &target->wanted;
      }
    }
    for (const auto& [path, text] : texts) {
      for (std::string& root : survey_.roots_of(path)) roots.insert(std::move(root));
    }
    for (const std::string& root : roots) verify_root(root, texts, wanted);
    return texts;
  }

  void refuse(const Group& group, const Error& error) {
    for (const Target* target : group) {
      for (const std::size_t wish : target->wishes) answers_[wish].refusal = error;
    }
  }

  // Nearly always all can be made at once. If not, halves are tried.
  void sift(std::span<const Group> groups, std::vector<Group>& sound) {
    try {
      verified(groups);
      sound.insert(sound.end(), groups.begin(), groups.end());
    } catch (const Error& error) {
      if (groups.size() == 1) return refuse(groups[0], error);
      sift(groups.first(groups.size() / 2), sound);
      sift(groups.subspan(groups.size() / 2), sound);
    }
  }

  void settle(const std::vector<Group>& groups) {
    std::vector<Group> sound;
    try {
      texts_ = verified(groups);
      return;
    } catch (const Error&) {
      sift(groups, sound);
    }
    try {
      texts_ = verified(sound);
    } catch (const Error& error) {
      for (const Group& group : sound) refuse(group, error);
    }
  }

  std::span<const Wish> wishes_;
  const Survey& survey_;
  Drafts& drafts_;
  Drafts read_ = drafts_;
  const Texts no_texts_;
  std::span<Answer> answers_;
  std::map<std::string, Reading> before_;
  std::map<Key, Target> targets_;
  Texts texts_;
};

}  // namespace

std::vector<Answer> grant(std::span<const Wish> wishes, Drafts& drafts) {
  std::map<std::string, std::vector<std::size_t>> by_checkout;
  for (std::size_t at = 0; at < wishes.size(); ++at)
    by_checkout[wishes[at].survey->checkout()].push_back(at);
  std::vector<Answer> answers(wishes.size());
  for (const auto& [checkout, places] : by_checkout) {
    Granter(wishes, *wishes[places.front()].survey, drafts, answers).run(places);
  }
  return answers;
}

}  // namespace snug::tf
