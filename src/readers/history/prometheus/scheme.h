#pragma once

#include <compare>
#include <string>
#include <vector>

#include "history/prometheus/series.h"

namespace snug {

// The names of the labels that say which container a series is about.
struct Scheme {
  std::string ns;
  std::string pod;
  std::string container;

  std::string text() const { return ns + "," + pod + "," + container; }
  // Labels that were renamed because they clashed with those of the scraped target.
  int renamed() const;
  auto operator<=>(const Scheme&) const = default;
};

// Works out each series' scheme, since two scrape jobs can differ.
class SchemeProbe {
 public:
  // `forced` is "NAMESPACE,POD,CONTAINER" or empty. Throws Error.
  explicit SchemeProbe(std::string_view forced);

  // Of those that the usage metrics have. Empty if they have none that snug knows.
  std::vector<std::string> namespace_labels(const std::vector<std::string>& present) const;
  Scheme likeliest(const std::vector<std::string>& present) const;
  bool can_read(const std::vector<std::string>& present) const;
  Scheme usage_scheme(const Labels& series) const;

  // For kube-state-metrics, to which a forced scheme does not apply.
  static Scheme probe(const Labels& series);

 private:
  Scheme forced_;
};

}  // namespace snug
