#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "history/prometheus/api.h"

namespace snug {

// Narrows `api` to what `selector` picks, which may be empty. Throws Error, with a list of the
// clusters, if that leaves none of the series of `metric`, or those of several clusters.
void choose_cluster(PrometheusApi& api, const std::string& selector, const std::string& metric,
                    Window window);

// Labels such as `env` and `region` may differ between the namespaces of one cluster. They tell of
// several clusters only where they differ within a workload. Those that the user chose by are left
// out.
std::vector<std::string> place_labels_among(std::vector<std::string> labels,
                                            const std::vector<Matcher>& chosen);

// The values of those labels in one workload's series.
using Places = std::map<std::string, std::set<std::string>>;

// Throws Error, with a list of the values, if a label has several.
void require_one_place(const Places& places);

}  // namespace snug
