#include "serve/refresher.h"

#include <chrono>

#include "base/http/retry_budget.h"
#include "base/os/system.h"
#include "base/text.h"
#include "cluster/watch/mirror.h"
#include "resize/ledger.h"

namespace snug {
namespace {

// They are only for a start while the API server is away, and large.
constexpr Seconds kBetweenSavesOfObjects = kHour;
// Two answers are alive during a refresh.
constexpr std::size_t kSummaryBudget = 1 << 20;
constexpr std::size_t kLongestCause = 1000;

}  // namespace

Refresher::Refresher(LoopOptions options) : options_(std::move(options)) {
  Request& request = options_.request;
  request.allows_empty_cluster = true;
  options_.env.summary_budget = std::min(options_.env.summary_budget, kSummaryBudget);
  if (!request.store && request.reads_prometheus()) request.store = std::make_shared<Store>("");
  if (!request.cluster || request.sample) return;
  if (!request.manifests) {
    request.cluster->env = options_.env;
    request.mirror = std::make_shared<Mirror>(*request.cluster, options_.log);
    return;
  }
  request.cluster = pinned(*request.cluster);
}

Cluster Refresher::cluster() const { return options_.request.mirror->cluster(options_.env); }

void Refresher::write(Warnings& warnings, const std::function<void()>& work) const {
  try {
    options_.request.store->guard(warnings, work);
  } catch (const Error& error) {
    warnings.add_failure(error.what());
  }
}

void Refresher::save_observations(const ClusterState& state, Timestamp now, Warnings& warnings) {
  if (const auto& mirror = options_.request.mirror) observations_.add(mirror->take_witnessed());
  write(warnings, [&] { observations_.save(*options_.request.store, state, now); });
}

void Refresher::save_witnessed(const Board& board) {
  const Request& request = options_.request;
  const std::shared_ptr<const Answer> answer = board.read().answer;
  if (!answer || !request.mirror || !request.store || !request.reads_prometheus()) return;
  const Witnessed witnessed = request.mirror->take_witnessed();
  if (witnessed.kills.empty() && witnessed.evictions.empty()) return;
  observations_.add(witnessed);
  try {
    observations_.save(*request.store, *answer->analysis->state, options_.env.now());
  } catch (const Error&) {
    // They go on waiting, and the next refresh says what is wrong.
  }
}

void Refresher::save_answer(const Analysis& analysis, ClusterState& state, Timestamp now,
                            Warnings& warnings) {
  Store& store = *options_.request.store;
  std::vector<const Advice*> rows;
  std::vector<const ContainerKey*> keys;
  std::vector<std::pair<const ContainerKey*, TrailPoint>> points;
  for (const Advice& row : analysis.advice.rows) {
    if (row.read_failed || state.history.is_absent()) continue;
    points.push_back({&row.key, {now, row.current, row.suggested}});
    rows.push_back(&row);
    keys.push_back(&row.key);
  }
  write(warnings, [&] {
    store.add_to_trails(points);
    store.update_ledger(keys, now, [&](std::size_t index, LedgerPage& page) {
      keep_score(page, *rows[index], state, now);
    });
    state.ledger = store.ledger();
  });
}

Answer Refresher::new_answer(Warnings& warnings) {
  Request request = options_.request;
  Env env = options_.env;
  // A fault last week must not cost this refresh its retries.
  env.retries = std::make_shared<RetryBudget>();
  const Timestamp now = env.now();
  const bool has_store = request.store && request.reads_prometheus();
  if (has_store) {
    request.before_history = [&](const ClusterState& state, const Warnings& so_far) {
      save_observations(state, now, warnings);
      if (request.manifests || so_far.incomplete ||
          now < objects_saved_at_ + kBetweenSavesOfObjects) {
        return true;
      }
      write(warnings, [&] {
        request.store->save_objects(state.inventory(), state.scope().namespaces, state.read_at);
        objects_saved_at_ = now;
      });
      return true;
    };
  }
  const Dataset data = load(request, env, warnings);
  const ClusterState& state = *data.state;
  auto analysis = std::make_shared<const Analysis>(analyze(data, options_.config, warnings));
  if (has_store) save_answer(*analysis, *data.state, now, warnings);

  const std::lock_guard lock(sampling_);
  sampled_namespaces_.reset();
  if (has_store && request.mirror && !request.prometheus && !data.reached_prometheus) {
    sampled_namespaces_ = state.scope().namespaces;
    warnings.add(sampling_failure_.empty()
                     ? kSampledWarning
                     : "with no Prometheus to read, the service tries the metrics API, but " +
                           sampling_failure_);
  }
  // The sample's and a snapshot's objects are as old as they are meant to be.
  const Timestamp objects_as_of = request.cluster && !request.sample ? state.read_at : now;
  // So is the history up to an --end, once it has been read.
  const bool has_history = data.history_as_of != 0 && !(request.end && data.reached_prometheus);
  return {std::move(analysis), warnings,
          std::min(objects_as_of, has_history ? data.history_as_of : now),
          !data.object_warnings.incomplete, data.reached_prometheus};
}

void Refresher::log_new_warnings(const Warnings& warnings) {
  for (const std::string& message : warnings.messages) {
    if (has(logged_, message)) continue;
    options_.log(LogLevel::kWarning, "warning", Doc::map({{"message", message}}));
  }
  logged_ = warnings.messages;
}

void Refresher::refresh(Board& board) {
  const auto began = std::chrono::steady_clock::now();
  ServiceStatus status = board.read();
  Warnings warnings;
  try {
    auto answer = std::make_shared<const Answer>(new_answer(warnings));
    const auto has_history = [](const Answer& one) {
      return !one.analysis->state->history.is_absent();
    };
    if (!status.answer || !has_history(*status.answer) || has_history(*answer) ||
        !warnings.incomplete) {
      status.answer = std::move(answer);
    }
    status.failure = warnings.incomplete ? "A read failed. " + join(warnings.messages, " ") : "";
    if (const auto& store = options_.request.store; store && options_.request.reads_prometheus()) {
      write(warnings, [&] { status.store_bytes = store->bytes(); });
    }
  } catch (const UnusableStore& error) {
    if (!status.answer) throw;
    status.failure = error.what();
  } catch (const Error& error) {
    status.failure = error.what();
  }
  ++status.refreshes;
  status.failures += status.failure.empty() ? 0 : 1;
  status.last_refresh_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();

  log_new_warnings(warnings);
  Doc facts = Doc::map({{"seconds", std::round(status.last_refresh_seconds * 1000) / 1000}});
  if (const auto& answer = status.answer) {
    facts.set("containers", answer->analysis->advice.rows.size());
    facts.set("as_of", format_rfc3339(answer->as_of));
  }
  const bool failed = !status.failure.empty();
  if (failed) facts.set("cause", excerpt(status.failure, kLongestCause));
  board.post(std::move(status));
  options_.log(failed ? LogLevel::kError : LogLevel::kInfo, failed ? "refresh failed" : "refreshed",
               facts);
  release_free_memory();
}

void Refresher::sample() {
  std::unique_lock lock(sampling_);
  if (!sampled_namespaces_) return;
  std::vector<std::string> namespaces = *sampled_namespaces_;
  lock.unlock();

  if (namespaces.empty()) namespaces.emplace_back();
  std::string failure;
  for (const std::string& ns : namespaces) {
    try {
      // A new one each time, since a client that has given up stays so.
      observations_.add(list_pod_metrics(cluster().server(), ns), options_.env.now());
    } catch (const Error& error) {
      failure = error.what();
    }
  }
  lock.lock();
  sampling_failure_ = failure;
}

}  // namespace snug
