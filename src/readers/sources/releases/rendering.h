#pragma once

#include <set>
#include <span>
#include <vector>

#include "base/error.h"
#include "sources/helm/chart.h"
#include "sources/helm/chart_files.h"

namespace snug {

// The layers' values, merged.
Doc merged(std::span<const ValuesSource> layers);
// The same, over the chart's own values.yaml.
Doc values_with_defaults(const Release& release, const ManifestOptions& options);

// Fills in its `values`, and lets its context name the file of each.
void merge_values(Release& release);

// Finds the chart of a release that names it by its address, among `charts`. Nothing is fetched.
// One whose real path is not among those that -f names must have the release's version too.
void find_given_chart(Release& release, std::span<const ChartIdentity> charts,
                      const std::set<std::string>& given, Warnings& warnings);

// What its chart renders with its values; --pull gets one that is absent. If there is no chart, or
// it fails, the record says why and `chart` is empty. With `must_render` a failure is the run's.
ParsedInput render_release(Release& release, bool must_render, const ManifestOptions& options);

// Holds the cuts of the workloads in `parsed` if a part of `release` that was not read may give
// them an autoscaler, or change its target.
void hold_for_unread_autoscaler(const Release& release, ParsedInput& parsed);

// Adds the autoscalers that are spelled out in values which no chart has rendered.
void add_autoscalers_in(const Doc& values, const Release& release, ParsedInput& parsed);

bool is_about_autoscaling(std::string_view key);
// Whether this key, in such a part of the values, turns the autoscaler on or sets its target.
bool steers_autoscaling(std::string_view key);

// For a chart that lacks dependencies.

std::vector<Subchart> needed_subcharts(const ChartFiles& files, const Doc& values);
// The chart was rendered without them, so this adds a release that stands for their values.
void add_absent_subcharts(const Release& release, std::span<const Subchart> absent,
                          const ManifestOptions& options, ParsedInput& parsed);
// The chart did not render, so its defaults become the lowest layer of a release with no chart.
void fall_back_on_values(Release& release, std::span<const Subchart> absent, const Error& error,
                         const ManifestOptions& options, ParsedInput& parsed);

}  // namespace snug
