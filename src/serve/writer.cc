#include "serve/writer.h"

#include <fmt/format.h>

#include <random>

#include "base/text.h"
#include "cluster/api/api_server.h"
#include "serve/resize_loop.h"
#include "serve/sleep.h"
#include "serve/vpa_recommender.h"

namespace snug {
namespace {

// A restarted container has the same host name, and must not pass for its earlier self.
std::string lease_identity() {
  std::random_device random;
  const std::string host = environment("HOSTNAME");
  return fmt::format("{}_{:08x}{:08x}", host.empty() ? "snug" : excerpt(host), random(), random());
}

// Says a lasting state once.
class Notice {
 public:
  explicit Notice(Log log) : log_(std::move(log)) {}

  void say(LogLevel level, const char* event, const char* key, const std::string& text) {
    if (std::exchange(said_, event + text) != said_) log_(level, event, Doc::map({{key, text}}));
  }
  void forget() { said_.clear(); }

 private:
  Log log_;
  std::string said_;
};

}  // namespace

ClusterWriter::ClusterWriter(const LoopOptions& options, const Board& board,
                             std::function<Cluster()> connect)
    : options_(options),
      board_(board),
      connect_(std::move(connect)),
      lease_(options.writes.lease_namespace.empty() ? connect_().default_namespace()
                                                    : options.writes.lease_namespace,
             options.writes.lease_name, lease_identity()),
      holder_([this](const std::stop_token& stop) { hold_lease(stop); }),
      writer_([this](const std::stop_token& stop) { write(stop); }) {}

void ClusterWriter::hold_lease(const std::stop_token& stop) {
  Notice notice(options_.log);
  std::optional<HttpClient> http;
  do {
    // One that has nothing to write leaves the Lease to one that has.
    if (!board_.read().answer) continue;
    try {
      if (!http) http.emplace(connect_().server().endpoint());
      lease_.renew(*http);
      notice.say(LogLevel::kInfo,
                 !lease_.is_held()    ? "standing by"
                 : lease_.is_paused() ? "paused"
                                      : "leading",
                 "lease", lease_.text());
    } catch (const Error& error) {
      // A client that has given up stays so.
      http.reset();
      notice.say(LogLevel::kError, "no lease", "cause", error.what());
    }
  } while (sleep_until(Lease::Clock::now() + Lease::kBetweenRenewals, stop));
  try {
    if (http) lease_.release(*http);
  } catch (const Error&) {
    // It expires.
  }
}

void ClusterWriter::write(const std::stop_token& stop) {
  Notice resizing(options_.log);
  Notice recommending(options_.log);
  const auto attempt = [](Notice& notice, const char* event, const auto& work) {
    try {
      work();
      notice.forget();
    } catch (const Error& error) {
      notice.say(LogLevel::kError, event, "cause", error.what());
    }
  };
  const std::function<bool()> is_allowed = [&] { return may_write() && !stop.stop_requested(); };
  std::optional<ResizeLoop> loop;
  std::weak_ptr<const Answer> recommended;
  while (
      sleep_until(Lease::Clock::now() + pause_between_steps(options_.config.policy.resize), stop)) {
    const std::shared_ptr<const Answer> answer = board_.read().answer;
    // Another service moves the pods on, and its goals are on them.
    if (!lease_.is_held()) loop.reset();
    if (!answer || !may_write()) continue;
    if (options_.writes.resizes) {
      if (!loop) loop.emplace(options_, connect_, is_allowed);
      attempt(resizing, "not resizing", [&] { loop->step(answer); });
    }
    if (options_.writes.recommends && recommended.lock() != answer) {
      recommended = answer;
      attempt(recommending, "not recommending", [&] {
        Cluster cluster = connect_();
        write_vpa_statuses(*answer, cluster, is_allowed, options_.log);
      });
    }
  }
}

}  // namespace snug
