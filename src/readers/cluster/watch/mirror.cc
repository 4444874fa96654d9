#include "cluster/watch/mirror.h"

#include <fmt/format.h>

#include <atomic>

#include "base/some_of.h"
#include "cluster/login/connection.h"
#include "cluster/watch/lasting_login.h"
#include "cluster/watch/mirrored_source.h"

namespace snug {
namespace {

Endpoint lasting_endpoint(const Kubeconfig& config, const ClusterOptions& options,
                          const WatchTiming& timing,
                          const std::shared_ptr<std::atomic<bool>>& has_stopped) {
  Endpoint endpoint = api_endpoint(config, options.request_timeout);
  const auto log_in_anew = [config, options, server = endpoint.url.text()] {
    // kubectl may have written a new token, which is for this server only if the context still is.
    const Endpoint latest = api_endpoint(
        load_kubeconfig(options.kubeconfig,
                        config.context == kInClusterContext ? options.context : config.context),
        options.request_timeout);
    return latest.url.text() == server ? latest.login
                                       : api_endpoint(config, options.request_timeout).login;
  };
  if (endpoint.login) endpoint.login = lasting_login(endpoint.login, log_in_anew, timing.patience);
  // With no shared retry budget, which nothing here would renew.
  endpoint.env.now = options.env.now;
  endpoint.is_abandoned = [has_stopped] { return has_stopped->load(); };
  return endpoint;
}

}  // namespace

struct Mirror::State {
  State(const Kubeconfig& config, const ClusterOptions& options, Log given_log,
        const WatchTiming& given_timing)
      : context(config.context),
        default_namespace(config.ns),
        timing(given_timing),
        log(given_log ? std::move(given_log) : [](LogLevel, std::string_view, const Doc&) {}),
        endpoint(lasting_endpoint(config, options, timing, has_stopped)),
        watcher(endpoint, timing, witness, log) {}

  const std::shared_ptr<std::atomic<bool>> has_stopped = std::make_shared<std::atomic<bool>>(false);
  const std::string context;
  const std::string default_namespace;
  const WatchTiming timing;
  const Log log;
  const Endpoint endpoint;
  Witness witness;
  Watcher watcher;
  SmallReplies replies;  // Of the last read that the server answered.
  std::atomic<bool> is_away = false;

  Timestamp as_of() const {
    const Timestamp machine_now = now();
    Seconds age = 0;
    for (const auto& reflector : watcher.all()) {
      const Reflector::Health health = reflector->health();
      if (health.heard_at && (is_away || !health.is_watching)) {
        age = std::max(age, machine_now - *health.heard_at);
      }
    }
    return endpoint.env.now() - age;
  }

  bool has_lost_all_watches() const {
    bool has_fault = false;
    for (const auto& reflector : watcher.all()) {
      const Reflector::Health health = reflector->health();
      if (health.is_watching) return false;
      has_fault = has_fault || !health.fault.empty();
    }
    return has_fault;
  }

  // It shows that the server is there, and any add-on that is new.
  Doc ask_for_groups(ApiServer& server) const {
    if (!has_lost_all_watches()) return server.discover("/apis");
    Endpoint hurried = endpoint;
    const auto patience = std::chrono::ceil<std::chrono::seconds>(timing.patience);
    hurried.stall_timeout = std::min<Seconds>(endpoint.stall_timeout, patience.count());
    hurried.is_abandoned = [this, end = WatchClock::now() + patience] {
      return *has_stopped || WatchClock::now() > end;
    };
    return ApiServer(hurried).discover("/apis");
  }

  // Changes the scope and the warnings only if it succeeds.
  Inventory read(Cluster& cluster, std::optional<Doc> groups, Scope& scope, Warnings& warnings,
                 Extras extras) {
    const bool is_live = groups.has_value();
    MirroredSource source(cluster.server(), watcher, replies, std::move(groups));
    Scope narrowed = scope;
    Warnings found;
    Inventory inventory = cluster.read_inventory(source, narrowed, found, extras);
    witness.add_recent_evictions(narrowed, inventory);
    is_away = !is_live;
    if (is_live) {
      watcher.keep_only(source.collections());
      replies = source.take_replies();
    }
    if (!source.stale().empty()) {
      found.add_failure(fmt::format("listing {} failed, so those are as they were at {}: {}",
                                    some_of(source.stale()), format_time(as_of()),
                                    source.stale_because()));
    }
    scope = std::move(narrowed);
    warnings.absorb(found);
    return inventory;
  }

  Inventory read_last_known(Cluster& cluster, const Error& cause, Scope& scope, Warnings& warnings,
                            Extras extras) {
    if (replies.reads == 0) throw Error(cause);
    Inventory inventory = read(cluster, std::nullopt, scope, warnings, extras);
    warnings.add_failure(
        fmt::format("the cluster could not be read, so its objects are as they were at {}: {}",
                    format_time(as_of()), cause.what()));
    return inventory;
  }
};

Mirror::Mirror(const ClusterOptions& options, Log log, const WatchTiming& timing)
    : state_(std::make_unique<State>(load_kubeconfig(options.kubeconfig, options.context), options,
                                     std::move(log), timing)) {}

Mirror::~Mirror() { stop(); }

void Mirror::stop() { *state_->has_stopped = true; }

Cluster Mirror::cluster(const Env& env) const {
  Endpoint endpoint = state_->endpoint;
  endpoint.env = env;
  return {state_->context, state_->default_namespace, std::move(endpoint)};
}

Inventory Mirror::inventory(Scope& scope, Warnings& warnings, Extras extras) {
  // A new client each time, since one gives up for good after lasting faults.
  Cluster fresh = cluster(state_->endpoint.env);
  Doc groups;
  try {
    groups = state_->ask_for_groups(fresh.server());
  } catch (const Error& error) {
    return state_->read_last_known(fresh, error, scope, warnings, extras);
  }
  try {
    return state_->read(fresh, std::move(groups), scope, warnings, extras);
  } catch (const HttpError& error) {
    return state_->read_last_known(fresh, error, scope, warnings, extras);
  }
}

Timestamp Mirror::current_as_of() const { return state_->as_of(); }

Witnessed Mirror::take_witnessed() {
  std::size_t lost = 0;
  Witnessed taken = state_->witness.take(lost);
  if (lost > 0) state_->log(LogLevel::kWarning, "kills dropped", Doc::map({{"count", lost}}));
  return taken;
}

}  // namespace snug
