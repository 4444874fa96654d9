// Times snug and its yardsticks on real servers. docs/performance.md has the method.

#include <fmt/format.h>
#include <getopt.h>

#include <array>
#include <csignal>

#include "base/os/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "churn.h"
#include "fleet.h"
#include "growth.h"
#include "manifests.h"
#include "measure.h"
#include "pools.h"
#include "scale.h"
#include "service.h"
#include "yardsticks.h"

namespace snug::testbed {
namespace {

constexpr std::array kSections = {"manifests", "growth",      "recommend", "tenfold", "giant",
                                  "serve",     "serve-giant", "churn",     "fit",     "pools"};

struct Options {
  std::vector<std::string> sections;
  int workloads = 200;
  int manifests = 10'000;
  int pods = 10'000;
  int giant = 15'000;
  int dead_pods = 400'000;
  int pools = 50;
  int first_seed = 1;
  int days = 7;
  int runs = 5;
  int refresh_seconds = 300;
  int refreshes = 1000;
  bool baselines = true;
  bool keep = false;
};

struct Yardstick {
  const char* name;
  void (*run)(const std::string& url, const Fleet& fleet);
};

// Each runs as `snug_bench NAME URL FLEET_FILE`, so that it has a process of its own to measure.
constexpr Yardstick kDownload = {"download", download_objects_and_usage};
constexpr Yardstick kUsageDownload = {"download-usage", download_usage};
constexpr Yardstick kBaseline = {"baseline", ask_percentiles_and_peaks};
constexpr Yardstick kAllQueries = {"all-queries", ask_all_that_krr_asks};

Error usage_error() {
  return {"wrong flags",
          "Use --only manifests|growth|recommend|tenfold|giant|serve|serve-giant|churn|fit|pools, "
          "--workloads N (200), --refresh-seconds N (300), --refreshes N (1000), "
          "--days N (7), --runs N (5), --giant N (15000), --dead-pods N (400000), "
          "--manifests N (10000), --pods N (10000), --pools N (50), --first-seed N (1), "
          "--no-baselines, or --keep to leave the servers up"};
}

int count_in(const char* text) {
  const auto count = parse_integer(text).value_or(0);
  if (count < 1 || count > 1'000'000) throw usage_error();
  return static_cast<int>(count);
}

Options parse_options(int argc, char** argv) {
  const std::array<option, 15> known = {{{"workloads", required_argument, nullptr, 'w'},
                                         {"manifests", required_argument, nullptr, 'm'},
                                         {"only", required_argument, nullptr, 'o'},
                                         {"pods", required_argument, nullptr, 'p'},
                                         {"giant", required_argument, nullptr, 'g'},
                                         {"dead-pods", required_argument, nullptr, 'D'},
                                         {"pools", required_argument, nullptr, 'P'},
                                         {"first-seed", required_argument, nullptr, 's'},
                                         {"days", required_argument, nullptr, 'd'},
                                         {"runs", required_argument, nullptr, 'r'},
                                         {"refresh-seconds", required_argument, nullptr, 'e'},
                                         {"refreshes", required_argument, nullptr, 'R'},
                                         {"no-baselines", no_argument, nullptr, 'n'},
                                         {"keep", no_argument, nullptr, 'k'}}};
  Options options;
  for (int flag = 0; (flag = getopt_long(argc, argv, "", known.data(), nullptr)) != -1;) {
    if (flag == 'w') options.workloads = count_in(optarg);
    if (flag == 'm') options.manifests = count_in(optarg);
    if (flag == 'o') options.sections.emplace_back(optarg);
    if (flag == 'p') options.pods = count_in(optarg);
    if (flag == 'g') options.giant = count_in(optarg);
    if (flag == 'D') options.dead_pods = count_in(optarg);
    if (flag == 'P') options.pools = count_in(optarg);
    if (flag == 's') options.first_seed = count_in(optarg);
    if (flag == 'd') options.days = count_in(optarg);
    if (flag == 'r') options.runs = count_in(optarg);
    if (flag == 'e') options.refresh_seconds = count_in(optarg);
    if (flag == 'R') options.refreshes = count_in(optarg);
    if (flag == 'n') options.baselines = false;
    if (flag == 'k') options.keep = true;
    if (flag == '?') throw usage_error();
  }
  if (optind != argc) throw usage_error();
  for (const std::string& section : options.sections) {
    if (!has(kSections, section)) throw usage_error();
  }
  if (options.sections.empty()) options.sections.assign(kSections.begin(), kSections.end());
  return options;
}

void wait_for_interrupt() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  int received = 0;
  sigwait(&signals, &received);
}

class Benchmark {
 public:
  explicit Benchmark(const Options& options) : options_(options) {
    grow_fleet(fleet_, cluster_, options.workloads);
    history_.emplace(fleet_);
    folder_.write("fleet", to_text(fleet_));
    setenv(kApiServerVariable, cluster_.url().c_str(), 1);
    setenv(kApiCertificateVariable, cluster_.certificate().pem.c_str(), 1);
  }

  void run() const {
    fmt::print("{} workloads, {}, {:.1f} million usage samples, {}; median of {}\n\n",
               options_.workloads, count_of(options_.days, "day"), fleet_.usage_samples / 1e6,
               count_of(core_count(), "core"), count_of(options_.runs, "run"));
    print_cost_heading("");
    output_of(command_for(kDownload));  // Warms the page cache for everyone.
    const Cost download = report("bare download", command_for(kDownload));
    const Cost usage_alone = report("bare download, usage alone", command_for(kUsageDownload));
    const Cost snug = report("snug", snug_command());
    check_result(fleet_, snug.output);
    const Cost by_query =
        report("snug --read-path query", snug_command() + Arguments{"--read-path", "query"});
    check_result(fleet_, by_query.output);
    const auto baseline = options_.baselines ? std::optional(run_baselines()) : std::nullopt;

    fmt::print("\n");
    print_target("snug's time over the download's", snug.seconds / download.seconds, "at most", 2);
    fmt::print("{:<52}{:>7.1f}\n", "snug's time over that of usage alone",
               snug.seconds / usage_alone.seconds);
    print_target("snug's peak memory, MiB", snug.peak_mebibytes, "at most", 60);
    if (!baseline) return;
    print_target("the baseline's time over snug's", baseline->seconds / snug.seconds, "at least",
                 10);
    print_target("the baseline's time over the query path's", baseline->seconds / by_query.seconds,
                 "at least", 2);
    print_target("the baseline's load on Prometheus over snug's",
                 baseline->prometheus_seconds / snug.prometheus_seconds, "at least", 20);
  }

  void keep_servers() const {
    fmt::print("\nThe servers stay up until Ctrl-C. To run snug, or the bare download:\n{}\n{}\n",
               join(snug_command(), " "), join(command_for(kDownload), " "));
    wait_for_interrupt();
  }

 private:
  Cost run_baselines() const {
    Cost baseline = report("baseline: percentile and peak", command_for(kBaseline));
    report("all seven of KRR's queries", command_for(kAllQueries));
    if (const auto krr = find_program("krr")) {
      report("krr", {*krr, "simple", "--kubeconfig", cluster_.kubeconfig(), "--prometheus-url",
                     history_->prometheus().url(), "--history_duration",
                     std::to_string(options_.days * 24), "--formatter", "json", "--quiet"});
    }
    return baseline;
  }

  Arguments snug_command() const {
    return snug_on(fleet_, cluster_.kubeconfig(), history_->prometheus().url());
  }

  Arguments command_for(const Yardstick& yardstick) const {
    return {built_path("snug_bench"), yardstick.name, history_->prometheus().url(),
            folder_.path("fleet")};
  }

  Cost report(const char* title, const Arguments& command) const {
    Cost cost = measure(command, options_.runs, history_->prometheus());
    print_cost(title, cost);
    return cost;
  }

  Options options_;
  TempFolder folder_;
  Cluster cluster_;
  Fleet fleet_{last_days(options_.days)};
  std::optional<FleetHistory> history_;
};

void benchmark_recommend(const Options& options) {
  const Benchmark benchmark(options);
  benchmark.run();
  if (options.keep) benchmark.keep_servers();
}

void run(int argc, char** argv) {
  for (const Yardstick& yardstick : {kDownload, kUsageDownload, kBaseline, kAllQueries}) {
    if (argc == 4 && std::string_view(argv[1]) == yardstick.name) {
      return yardstick.run(argv[2], fleet_from_text(read_file(argv[3])));
    }
  }
  if (argc > 1 && std::string_view(argv[1]) == "refresh")
    return refresh_fast({argv + 2, argv + argc});
  const Options options = parse_options(argc, argv);
  for (const std::string& section : options.sections) {
    if (section == "manifests") benchmark_manifests(options.manifests, options.runs);
    if (section == "growth") benchmark_growth(options.manifests, options.runs);
    if (section == "recommend") benchmark_recommend(options);
    if (section == "tenfold") benchmark_tenfold(options.workloads, options.days, options.runs);
    if (section == "giant") benchmark_giant(options.giant, options.dead_pods);
    if (section == "serve")
      benchmark_service(options.workloads, options.days, options.refresh_seconds);
    if (section == "serve-giant") benchmark_giant_service(options.giant, options.dead_pods);
    if (section == "churn") benchmark_churn(options.refreshes);
    if (section == "fit") benchmark_fit(options.pods, options.runs);
    if (section == "pools") prove_pools(options.first_seed, options.pools);
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace snug::testbed

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    snug::testbed::run(argc, argv);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "snug_bench: %s\n", error.what());
    return 1;
  }
}
