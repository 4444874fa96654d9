#include "churn.h"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <atomic>

#include "base/json.h"
#include "base/os/clock.h"
#include "measure.h"
#include "serve/refresher.h"
#include "service.h"

namespace snug::testbed {
namespace {

constexpr Seconds kChurnHistory = 14 * kDay;

LoopOptions options_of_serve(const std::string& kubeconfig, const std::string& prometheus,
                             const std::string& store) {
  return {.request = {.cluster = ClusterOptions{.kubeconfig = kubeconfig},
                      .extras = {.dns = true, .volumes = true, .managers = true},
                      .prometheus = Endpoint{"Prometheus", *parse_url(prometheus, "http")},
                      .store = std::make_shared<Store>(store),
                      .history = kChurnHistory,
                      .need = HistoryNeed::kIfAtHand,
                      .for_rules = true},
          .config = {.jobs = {Job::kRecommend, Job::kOwners, Job::kFit, Job::kFargate, Job::kCheck,
                              Job::kDns},
                     .is_overview = true},
          .log = [](LogLevel, std::string_view, const Doc&) {}};
}

double highest_peak(const Generation& last, Window window) {
  double peak = 0;
  for (Generation one = last; one.workload == last.workload && one.peak_at >= window.start;
       one = generation_at(last.slot, one.life.start - 1)) {
    if (one.peak_at <= window.end) peak = std::max(peak, one.peak);
  }
  return peak;
}

// Empty if the answer has the pods of that time, and the peaks of its window.
std::string fault_of(const Analysis& analysis, Timestamp first_data, Timestamp at) {
  const std::vector<Advice>& rows = analysis.advice.rows;
  if (rows.size() != kChurnSlots) return fmt::format("it has {} containers", rows.size());
  for (int slot = 0; slot < kChurnSlots; ++slot) {
    const Generation one = generation_at(slot, at);
    const auto is_its = [&](const Advice& row) { return row.key.workload.name == one.workload; };
    const auto row = std::ranges::find_if(rows, is_its);
    if (row == rows.end()) return "it lacks " + one.workload;
    const auto is_its_pod = [&](const Pod& pod) { return pod.meta.name == one.pods().front(); };
    if (std::ranges::none_of(analysis.state->inventory().pods, is_its_pod)) {
      return "it lacks " + one.pods().front();
    }
    // A store drops whole days.
    const Timestamp earliest = generation_at(slot, first_data).life.start;
    const Timestamp start = std::max(earliest, at - kChurnHistory);
    const double least = highest_peak(one, {start, at});
    const double most = highest_peak(one, {std::max(earliest, midnight_before(start)), at});
    const auto peak = static_cast<double>(row->sampled_peak());
    if (least > 0 && (peak < least || peak > most)) {
      return fmt::format("{} has a peak of {} bytes, not {}", one.workload, peak, least);
    }
  }
  return "";
}

}  // namespace

void refresh_fast(const Arguments& arguments) {
  const std::string& api_server = arguments.at(0);
  const TempFolder folder;
  const Timestamp start = std::stoll(arguments.at(2));
  std::atomic<Timestamp> clock = start;
  const int refreshes = std::stoi(arguments.at(3));
  LoopOptions options =
      options_of_serve(write_kubeconfig(folder, api_server), arguments.at(1), folder.path("store"));
  options.env.now = [&] { return clock.load(); };
  Refresher refresher(options);
  Board board;
  for (int number = 0; number < refreshes; ++number) {
    clock += kChurnStep;
    download(api_server, {"/clock", {{"now", std::to_string(clock)}}});
    // A watch's events may come a moment after the refresh has begun.
    std::string fault;
    try {
      wait_until(
          "the right answer",
          [&] {
            refresher.refresh(board);
            const ServiceStatus status = board.read();
            if (!status.failure.empty()) throw std::runtime_error(status.failure);
            fault = fault_of(*status.answer->analysis, start, clock);
            return fault.empty();
          },
          20);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("refresh {}: {}: {}", number + 1, error.what(), fault));
    }
    const struct mallinfo2 heap = mallinfo2();
    fmt::print("{} {} {}\n", mebibytes_of(getpid(), "VmRSS"),
               static_cast<double>(heap.uordblks + heap.hblkhd) / kMi,
               static_cast<double>(board.read().store_bytes) / kMi);
  }
}

void benchmark_churn(int refreshes) {
  const Timestamp end = midnight_before(now()) - kDay;
  const Timestamp start = end - refreshes * kChurnStep;
  Prometheus prometheus;
  load_churn(prometheus, {start, end});
  const ChurnApiServer api_server(start);
  const std::string output =
      output_of({built_path("snug_bench"), "refresh", api_server.url(), prometheus.url(),
                 std::to_string(start), std::to_string(refreshes)});

  // The highest of each figure in each quarter of the refreshes.
  constexpr std::array kFigures = {"resident memory", "heap in use", "store"};
  std::array<std::array<double, kFigures.size()>, 4> highest{};
  const std::vector<std::string_view> lines = split(trim(output), '\n');
  for (std::size_t line = 0; line < lines.size(); ++line) {
    for (std::size_t figure = 0; figure < kFigures.size(); ++figure) {
      double& most = highest[line * highest.size() / lines.size()][figure];
      most = std::max(most, parse_number(split(lines[line], ' ').at(figure)).value());
    }
  }
  fmt::print("{:<44}{:>18}{:>14}{:>10}\n",
             fmt::format("{} refreshes, {} apart; MiB", refreshes, format_duration(kChurnStep)),
             kFigures[0], kFigures[1], kFigures[2]);
  for (int quarter = 1; const auto& most : highest) {
    fmt::print("{:<44}{:>18.2f}{:>14.2f}{:>10.2f}\n",
               fmt::format("the most in quarter {}, to day {}", quarter,
                           (end - start) * quarter / std::ssize(highest) / kDay),
               most[0], most[1], most[2]);
    ++quarter;
  }
  for (std::size_t figure = 0; figure < kFigures.size(); ++figure) {
    print_target(fmt::format("{}: growth in the last quarter, %", kFigures[figure]).c_str(),
                 100 * (highest[3][figure] / highest[2][figure] - 1), "at most", 2);
  }
}

}  // namespace snug::testbed
