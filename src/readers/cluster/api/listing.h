#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "cluster/api/kinds.h"
#include "cluster/api/object_source.h"
#include "kube/inventory.h"

namespace snug {

// How the list of one kind in one namespace went.
struct Listing {
  const ListedKind* kind = nullptr;
  std::string ns;  // Empty for the whole cluster.
  Inventory objects;
  std::optional<Failure> failure;

  bool holds_workloads() const { return kind->need == ListedKind::Need::kWorkload; }
};

// Lists every kind that the cluster has, in each of `namespaces` or, given none, in all at once.
std::vector<Listing> list_kinds(ObjectSource& source, const std::vector<std::string>& namespaces);

// Whether a read failed only because the cluster has no such resource.
bool is_absent(ObjectSource& source, const ApiResource& resource, const Failure& failure);

// Whether the result still counts as whole. `confined` says that namespaces were named.
bool is_expected(const ListedKind& kind, const Failure& failure, bool confined);

// Says what could not be read and what is lost by it. Throws Error if no workload could be.
void report_failures(const std::vector<Listing>& listings, Warnings& warnings);

}  // namespace snug
