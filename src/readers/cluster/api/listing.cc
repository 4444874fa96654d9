#include "cluster/api/listing.h"

#include <fmt/format.h>

#include "base/os/progress.h"
#include "base/parallel.h"
#include "base/text.h"

namespace snug {
namespace {

using Need = ListedKind::Need;

// Whether a list in a discovery document has an entry of this name. Unknown counts as yes.
bool may_have(const Doc& entries, std::string_view name) {
  return !entries.is_list() ||
         std::ranges::any_of(entries, [&](const Doc& one) { return one["name"].text() == name; });
}

std::string why_unknown(const Listing& listing, std::string_view question) {
  return fmt::format("Listing {} {}, so snug cannot tell whether {}. {}.",
                     listing.kind->resource.name(),
                     listing.failure->denied() ? "is forbidden" : "failed", question,
                     listing.failure->denied() ? "Ask for the 'list' permission" : "Run it again");
}

UnreadAutoscaler unread_autoscalers(const Listing& listing) {
  UnreadAutoscaler unread{.ns = listing.ns};
  hold_all(unread.holds, "autoscalers unread",
           why_unknown(listing, "a smaller request would bring more replicas"));
  return unread;
}

void fill(ObjectSource& source, Listing& listing, Progress& progress) {
  const ListedKind& kind = *listing.kind;
  listing.failure = source.list(kind.resource, kind.kind, listing.ns, listing.objects, &progress);
  if (kind.need == Need::kAddOn && listing.failure &&
      is_absent(source, kind.resource, *listing.failure)) {
    listing.failure.reset();
  }
  if (listing.failure && kind.is_autoscaler()) {
    listing.objects.unread_autoscalers.push_back(unread_autoscalers(listing));
  }
  if (listing.failure && kind.bounds_pods()) {
    listing.objects.unread_limits.push_back(
        {listing.ns, why_unknown(listing, "changed pods would be refused")});
  }
}

// Lists that failed for one cause and with one loss, which share a message.
struct Gap {
  const Failure* failure;
  std::string_view loss;
  bool expected;
  std::string ns;
  std::vector<std::string> resources;

  std::string what() const {
    return join(resources, ", ") + (ns.empty() ? " cluster-wide" : " in namespace " + ns);
  }
};

std::vector<Gap> gaps_in(const std::vector<Listing>& listings) {
  const bool confined = std::ranges::any_of(listings, [](auto& one) { return !one.ns.empty(); });
  std::vector<Gap> gaps;
  for (const Listing& listing : listings) {
    if (!listing.failure) continue;
    const Failure& failure = *listing.failure;
    const ListedKind& kind = *listing.kind;
    auto gap = std::ranges::find_if(gaps, [&](const Gap& other) {
      return other.ns == listing.ns && other.loss == kind.loss &&
             other.failure->status == failure.status;
    });
    if (gap == gaps.end()) {
      gap =
          gaps.insert(gap, {&failure, kind.loss, is_expected(kind, failure, confined), listing.ns});
    }
    gap->resources.push_back(kind.resource.name());
  }
  return gaps;
}

[[noreturn]] void throw_no_result(const std::vector<Gap>& gaps) {
  const Gap& first = gaps.front();
  if (!first.failure->denied()) throw Error(first.failure->error);
  throw Error(fmt::format("this login may not list {}, nor any kind of workload ({})", first.what(),
                          first.failure->error.cause()),
              "Name your own namespace with -n, or ask for the built-in role 'view'");
}

}  // namespace

bool is_expected(const ListedKind& kind, const Failure& failure, bool confined) {
  if (kind.need == Need::kWorkload) return false;
  return failure.status == 404 || (failure.denied() && (confined || kind.need == Need::kAddOn));
}

// RBAC refuses before the server looks for the resource, and Argo CD shares the Rollouts' group.
bool is_absent(ObjectSource& source, const ApiResource& resource, const Failure& failure) {
  return failure.status == 404 ||
         (failure.denied() &&
          (!may_have(source.discover(resource.version_path())["resources"], resource.plural) ||
           (!resource.group().empty() &&
            !may_have(source.discover("/apis")["groups"], resource.group()))));
}

std::vector<Listing> list_kinds(ObjectSource& source, const std::vector<std::string>& namespaces) {
  Progress progress(source.endpoint().env.progress, "Reading the cluster", "objects");
  // Asked alone, so that a dead server or a bad login is met once.
  const Doc discovery = source.discover("/apis");
  std::vector<Listing> listings;
  for (const ListedKind& kind : kListedKinds) {
    if (kind.need == Need::kAddOn && !may_have(discovery["groups"], kind.resource.group()))
      continue;
    if (namespaces.empty() || !kind.namespaced) {
      listings.push_back({&kind});
    } else {
      for (const std::string& ns : namespaces) listings.push_back({&kind, ns});
    }
  }
  parallel_for(listings.size(), ApiServer::kListsAtOnce,
               [&](std::size_t index) { fill(source, listings[index], progress); });
  return listings;
}

void report_failures(const std::vector<Listing>& listings, Warnings& warnings) {
  const std::vector<Gap> gaps = gaps_in(listings);
  if (std::ranges::none_of(listings,
                           [](auto& one) { return one.holds_workloads() && !one.failure; })) {
    throw_no_result(gaps);
  }
  for (const Gap& gap : gaps) {
    const std::string message =
        gap.failure->denied()
            ? fmt::format("listing {} is forbidden, so {}. Ask for the 'list' permission there.",
                          gap.what(), gap.loss)
            : fmt::format("listing {} failed, so {}: {}", gap.what(), gap.loss,
                          gap.failure->error.what());
    if (gap.expected) {
      warnings.add(message);
    } else {
      warnings.add_failure(message);
    }
  }
}

}  // namespace snug
