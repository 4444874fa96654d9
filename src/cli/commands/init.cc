#include <sys/stat.h>

#include "base/json.h"
#include "base/os/files.h"
#include "cli/call.h"
#include "defaults/starter_policy.h"
#include "engine/policy_terms.h"
#include "sizing/advise.h"

namespace snug {
namespace {

const Flag kForce{"force", 0, "", "Replace a file that is there"};
const Flag kPolicyOut{"out", 0, "PATH", "The policy to write; - prints it", ".snug.yaml"};

// A link that leads nowhere is there too.
bool is_there(const std::string& path) {
  struct stat ignored {};
  return lstat(path.c_str(), &ignored) == 0;
}

std::vector<Advice> survey(Call& call) {
  try {
    call.request.for_rules = true;
    call.request.need = HistoryNeed::kIfAtHand;
    call.load();
    // A filled Fargate size says nothing of what a sidecar needs elsewhere.
    return advise(*call.data.state, {.adds_memory_limits = true}, {.forced = Platform::kNodes});
  } catch (const Error& error) {
    if (!given_among(call.flags, {scope_flags(), object_flags(), history_flags()}).empty()) throw;
    call.warnings.add("the policy has only examples, because nothing was read: " + error.cause() +
                      ". To start from manifests, add -f.");
    return {};
  }
}

// Gives its path, or nothing where the policy went to a device or a pipe.
std::string write_schema_beside(const std::string& policy, bool force) {
  struct stat written {};
  if (policy.starts_with("/dev/") || stat(policy.c_str(), &written) != 0 ||
      !S_ISREG(written.st_mode)) {
    return "";
  }
  std::string path = policy.substr(0, policy.rfind('/') + 1) + kStarterSchema;
  if (force || !is_there(path)) write_file(path, to_json(policy_schema(policy_terms())));
  return path;
}

Report run_init(Call& call) {
  const Flags& flags = call.flags;
  const bool prints = flags.has(kPolicyOut) ? flags.value(kPolicyOut) == "-" : call.on_sample;
  const std::string path = prints ? "" : flags.value(kPolicyOut);
  if (!prints && !flags.has(kForce) && is_there(path)) {
    throw Error(path + " is there already", "Add --force to replace it, or --out - to print");
  }
  const std::string text = starter_policy(survey(call));
  const Doc facts = Doc::map({{"file", text_or_null(path)}, {"text", text}});
  Report report{.title = "Starter policy",
                .document = Doc::map({{"policy", facts}}),
                .flat = table_of(facts, Doc::list({facts}))};
  if (prints) {
    report.sections = {{.blocks = {Code{"yaml", text}}}};
    report.yaml_file = text;
    return report;
  }
  write_file(path, text);
  const std::string schema = write_schema_beside(path, flags.has(kForce));
  report.sections = {
      {.blocks = {Paragraph{"Wrote " + path +
                            (schema.empty() ? "" : ", with " + schema + " for editors") +
                            ". Read it, then run 'snug check' or 'snug defaults'."}}}};
  return report;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .summary = "Write a first policy file",
      .description =
          "Writes a commented .snug.yaml, and its schema for editors. It names the sidecars and "
          "init containers that set no request, with figures where they have history. It needs no "
          "cluster.",
      .examples = {{"From every namespace", "-A"}, {"Print it, and write nothing", "--out -"}},
      .flags = {scope_flags(),
                object_flags(),
                history_flags(),
                {"Starter", {output_flags().flags.front(), kPolicyOut, kForce}}},
      .run = run_init,
      .writes_own_file = true,
  };
}

}  // namespace snug
