#pragma once

#include "check/check.h"
#include "config/files/policy_file.h"
#include "sizing/strategy.h"

namespace snug {

inline PolicyTerms policy_terms() {
  PolicyTerms terms{.strategies = strategy_names()};
  for (const Rule& rule : rules()) terms.rules.push_back(rule.info);
  return terms;
}

}  // namespace snug
