#pragma once

#include <string>
#include <vector>

#include "kube/workload.h"

namespace snug {

// "here", "setting" or "none".
std::string_view name_of(OwnerReach reach);

// The contract's `owner`.
Doc owner_document(const Owner& owner);
// The same with its sources, its evidence and its own manager.
Doc traced_owner_document(const Owner& owner);

// "https://git.example/shop, path web, at main". Empty if no source is known.
std::string sources_in_words(const Owner& owner);
// Sentences: where to change it or why that can't be done, and what it is deployed from.
std::string owner_in_words(const Owner& owner);

// From a pod up to the last manager that is known.
std::vector<std::string> chain_of(const Workload& workload);

}  // namespace snug
