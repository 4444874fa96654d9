#pragma once

#include <memory>
#include <string>
#include <vector>

#include "report/reports.h"

namespace snug {

// An analysis of `recommend` with these rows, for tests of how it is shown.
inline Analysis advised(std::vector<Advice> rows, Pricing pricing = {}) {
  Analysis analysis{
      std::make_shared<ClusterState>(History{.source = "a file", .window = {0, kDay}}, Scope{}),
      {Job::kRecommend}};
  analysis.advice = {std::move(rows), std::move(pricing)};
  analysis.ranking = ranking_of(analysis.advice.rows);
  return analysis;
}

inline NamedAnalysis named(std::string cluster, Analysis analysis) {
  return {std::move(cluster), std::make_shared<Analysis>(std::move(analysis))};
}

inline Report in_every_shape(const std::vector<NamedAnalysis>& clusters) {
  Report report = report_of(clusters, ReportShape::kSections);
  report.document = report_of(clusters, ReportShape::kDocument).document;
  report.flat = report_of(clusters, ReportShape::kFlat).flat;
  return report;
}

}  // namespace snug
