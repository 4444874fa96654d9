#include "cli/call.h"
#include "serve/log_lines.h"
#include "serve/service.h"

namespace snug {
namespace {

const Flag kListen{"listen", 0, "HOST:PORT",
                   "Where to listen. Any address but loopback needs --auth. With no host, it is "
                   "every address",
                   "127.0.0.1:8080"};
const Flag kRefresh{"refresh", 0, "LENGTH", "The time between refreshes", "5m"};
const Flag kLogFormat{"log-format", 0, "FORMAT", "The format of the log on standard error", "text"};

const std::vector<std::string> kLogFormats = {"text", "json"};  // In the order of `LogFormat`.

ServerOptions server_options_from(const Flags& flags) {
  const auto address = parse_listen_address(flags.value(kListen));
  if (!address) {
    throw bad_value(flags, kListen, "an address and a port",
                    "Write it like 127.0.0.1:8080, [::1]:8080 or :8080");
  }
  if (!address->ip.is_loopback()) {
    throw Error("anyone who can reach " + address->text() + " would see every namespace",
                "Listen on 127.0.0.1");
  }
  return {.address = *address};
}

Report run_serve(Call& call) {
  const Flags& flags = call.flags;
  const Log log = standard_error_log(
      static_cast<LogFormat>(choice_from(flags, kLogFormat, "a format", kLogFormats)));
  call.plan_overview();
  // The call's own Env draws progress, and gives up on a server for good.
  const ServiceOptions options{.loop = {.request = call.request,
                                        .config = call.config,
                                        .refresh = *duration_of(flags, kRefresh),
                                        .log = log},
                               .server = server_options_from(flags),
                               .version = SNUG_VERSION};
  for (const std::string& warning : std::exchange(call.warnings.messages, {})) {
    log(LogLevel::kWarning, "warning", Doc::map({{"message", warning}}));
  }
  run_service(options);
}

}  // namespace

Command serve_command() {
  return {
      .name = "serve",
      .summary = "Keep the report current, as a page, an API and metrics",
      .description =
          "Runs what report runs, again and again, and serves the latest result over HTTP: the "
          "page at /, the document at /api/v1/report and metrics at /metrics. It only reads from "
          "the cluster, and runs until it is stopped.",
      .examples = {{"A live page at http://127.0.0.1:8080", "-A"}},
      .flags = {{"Service", {kListen, kRefresh, with_choices(kLogFormat, kLogFormats)}},
                scope_flags(),
                object_flags(),
                history_flags(),
                judgement_flags(),
                price_flags()},
      .run = run_serve,
  };
}

}  // namespace snug
