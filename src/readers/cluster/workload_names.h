#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kube/workload.h"

// Workloads as people name them.
namespace snug {

// kubectl's spellings of a kind give it in lower case; any other word gives nothing.
std::string kind_spelled(std::string_view word);
bool names_kind(std::string_view word, const WorkloadKey& key);

// Whether it is the key's NAME, KIND/NAME, NAMESPACE/NAME or NAMESPACE/KIND/NAME.
bool is_name_of(std::string_view name, const WorkloadKey& key);
// True for no names at all.
bool is_among(std::span<const std::string> names, const WorkloadKey& key);

// The next step after a name that fits none of these.
std::string nearest_workloads(const std::string& name, std::span<const WorkloadKey> keys);

}  // namespace snug
