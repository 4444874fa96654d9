#include "cli/krr_flags.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

struct Habit {
  std::string_view flags;  // With spaces between them. One that ends in * is a prefix.
  std::string_view instead;
};

constexpr Habit kHabits[] = {
    {"-k", "Use --kubeconfig FILE"},
    {"-c --cluster --all-clusters", "Give --context NAME for each cluster"},
    {"-s", "Use -l LABELS"},
    {"--as --as-group", "Set 'as' and 'as-groups' in the kubeconfig's user"},
    {"-r --resource", "snug has no filter by kind: narrow the run with -n, -l or --workload"},
    {"-p --prometheus-url", "Use --prometheus URL"},
    {"-H --prometheus-headers --prometheus-auth-header --coralogix-token",
     "Use --prometheus-header 'Name: value'"},
    {"--prometheus-label --prometheus-cluster-label", "Use --prometheus-selector LABEL=VALUE"},
    {"--prometheus-ssl-enabled", "Leave it out: snug verifies certificates"},
    {"--eks-*", "Give the workspace's URL to --prometheus; the keys come from the AWS CLI"},
    {"--openshift", "Give the service account's token with --prometheus-token-file"},
    {"--history-duration", "Use --history with a unit, such as 168h"},
    {"--cpu-min --mem-min", "Set sizing.floors in the policy; 'snug init' writes one"},
    {"--cpu-percentile --cpu-request --cpu-limit --memory-buffer-percentage "
     "--oom-memory-buffer-percentage --points-required",
     "snug's strategies are fixed, and --strategy krr has KRR's defaults"},
    {"--allow-hpa", "Leave it out: snug sizes under an HPA, and gives its new target"},
    {"--use-oomkill-data", "Leave it out: snug always counts OOM kills"},
    {"-w --max-workers --timeframe-duration --discovery-job-*",
     "Leave it out: snug reads raw samples, and paces itself"},
    {"--job-grouping-*", "snug groups Jobs only by their owner"},
    {"--formatter", "Use -o FORMAT"},
    {"--fileoutput*", "Use --out PATH"},
    {"--width", "Set COLUMNS in the environment"},
    {"--verbose -q --quiet --logtostderr",
     "Leave it out: only progress and warnings go to standard error"},
    {"--show-cluster-name --exclude-severity", "Leave it out"},
    {"--slack* --azure* --teams-webhook", "snug sends nothing anywhere: write a file with --out"},
};

bool matches(std::string_view pattern, std::string_view flag) {
  return pattern.ends_with('*') ? flag.starts_with(pattern.substr(0, pattern.size() - 1))
                                : flag == pattern;
}

// snug's name for one of KRR's formatters.
std::optional<std::string> format_for(const std::string& formatter) {
  if (is_one_of(formatter, {"table", "json", "yaml", "csv", "html"})) return formatter;
  if (formatter == "csv-raw") return "csv";
  if (formatter == "pprint") return "yaml";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> instead_of_krr_flag(std::string_view typed) {
  std::string flag(typed);
  std::ranges::replace(flag, '_', '-');  // KRR takes both.
  for (const Habit& habit : kHabits) {
    for (const std::string_view pattern : split(habit.flags, ' ')) {
      if (matches(pattern, flag)) return "Coming from KRR? " + std::string(habit.instead);
    }
  }
  return std::nullopt;
}

void refuse_krr_strategy(std::string_view name) {
  if (name == "simple") {
    throw Error("'simple' is KRR's name", "Run 'snug recommend -A --strategy krr' for its rule");
  }
  if (name == "simple_limit" || name == "simple-limit") {
    throw Error("snug has nothing like KRR's simple_limit",
                "Run 'snug recommend -A --strategy krr', and set sizing.cpuLimit in the policy to "
                "keep CPU limits");
  }
}

void refuse_krr_values(const Flags& flags) {
  refuse_krr_strategy(flags.value({.name = "strategy"}));
  for (const std::string& path : flags.values(flag::kFilename)) {
    if (const auto format = format_for(path); format && access(path.c_str(), F_OK) != 0) {
      throw Error("-f names manifests, as in kubectl, and there is no file '" + path + "'",
                  "For that format, use -o " + *format);
    }
  }
  const std::string output = flags.value(flag::kOutput);
  if (const auto format = format_for(output); format && *format != output) {
    throw Error("'" + output + "' is KRR's format", "The nearest is -o " + *format);
  }
}

}  // namespace snug
