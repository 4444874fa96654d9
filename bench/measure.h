#pragma once

#include <string>

#include "support/prometheus.h"

namespace snug::testbed {

struct Cost {
  double seconds = 0;
  double peak_mebibytes = 0;
  double prometheus_seconds = 0;  // Of CPU.
  std::string output;             // What the last run printed.
};

// The wall time, peak memory and output of one run.
Cost measure_once(const Arguments& command);

void print_cost_heading(const std::string& title);
void print_cost(const std::string& title, const Cost& cost);

// `relation` is "at least" or "at most".
void print_target(const char* what, double value, const char* relation, double target);

void print_time_heading(const std::string& subject, int runs);
void print_time(const std::string& title, double seconds);
// Prints the median wall time of `runs` runs of a program, and gives that run.
Cost time_program(const std::string& title, const Arguments& command, int runs);

// The median of each figure over `runs` runs of a program, each begun with Prometheus idle.
Cost measure(const Arguments& command, int runs, const Prometheus& prometheus);

}  // namespace snug::testbed
