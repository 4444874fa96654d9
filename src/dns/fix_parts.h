#pragma once

#include "base/json.h"
#include "dns/setup.h"

// What the fixes for several providers are made of.
namespace snug {

constexpr std::string_view kRequiredKey = "requiredDuringSchedulingIgnoredDuringExecution";

inline std::string compact(const Doc& doc) { return to_json(doc, JsonStyle::kCompact); }

// Sets "a.b.c", making the maps on the way.
void set_path(Doc& map, std::string_view path, Doc value);

Doc expression(std::string_view key, const std::vector<std::string>& values);
Doc pod_term_document(const PodTerm& term);

// The anti-affinity that keeps the replicas on different nodes.
PodTerm one_per_node(const DnsSetup& setup);

// The memory that the cluster's size calls for, where the container has less.
Resources with_enough_memory(const DnsSetup& setup);

// Writes those of `amounts` that are set into a `resources` block.
void write_resources(Doc& block, const Resources& amounts);

}  // namespace snug
