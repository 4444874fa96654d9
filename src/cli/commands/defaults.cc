#include "defaults/defaults.h"
#include "cli/call.h"
#include "report/reports.h"

namespace snug {
namespace {

const Flag kApiVersion{"api-version", 0, "VERSION",
                       "The version of MutatingAdmissionPolicy to write, in place of the newest "
                       "that the server offers"};

// A LimitRange hits every container, so no flag may hide some of them from the check.
FlagGroup admission_flags() {
  return {
      "Admission",
      {flag::kNamespace, flag::kAllNamespaces, with_choices(kApiVersion, admission_versions())}};
}

Defaults sample_defaults() {
  return {.containers = {{{{"*", "*"}}, {{{20, 64 * kMi}, {std::nullopt, 256 * kMi}}}},
                         {{{"*", "log"}}, {{{10, 32 * kMi}, {std::nullopt, 128 * kMi}}}}},
          .init_containers = Default{{.limits = {std::nullopt, 2 * kGi}}},
          .file = "the sample policy"};
}

Report run_defaults(Call& call) {
  const std::string& version = call.config.admission_version = call.flags.value(kApiVersion);
  if (!version.empty() && !has(admission_versions(), version)) {
    throw bad_value(call.flags, kApiVersion, "a version",
                    choose_from(version, admission_versions()));
  }
  Policy& policy = call.config.policy;
  Defaults& defaults = policy.sizing.defaults;
  if (call.on_sample && defaults.empty()) defaults = sample_defaults();
  if (defaults.empty()) {
    throw Error(policy.file.empty() ? "there is no .snug.yaml in this folder"
                                    : policy.file + " has no defaults",
                "Write a starter with 'snug init', or name a policy with --policy");
  }
  call.request.allows_empty_cluster = true;
  call.request.asks_admission_version = version.empty() && needs_mutating_policy(defaults);
  call.request.need = HistoryNeed::kIfAtHand;
  call.request.before_history = [](const ClusterState& state, const Warnings& warnings) {
    if (!state.has_objects) {
      throw Error("usage alone does not show what containers set",
                  "Add -f, --context or --kubeconfig");
    }
    if (warnings.incomplete) {
      throw Error("not every object could be read, so defaults might harm containers unseen",
                  "Mend what the warnings name, or narrow the run with -n");
    }
    return true;
  };
  call.load();
  return defaults_report(*call.analyze({Job::kDefaults}).defaults, defaults.file);
}

}  // namespace

Command defaults_command() {
  return {
      .name = "defaults",
      .summary = "Write admission objects that give bare containers their defaults",
      .description =
          "Prints the policy's defaults as YAML for kubectl apply: a LimitRange where a default is "
          "for every container of a namespace, and a MutatingAdmissionPolicy for sidecars and init "
          "containers, injected ones too. What would harm an existing container is withheld.",
      .examples = {{"Every namespace", "-A --out defaults.yaml"},
                   {"From a snapshot, for Kubernetes 1.34",
                    "--snapshot prod.snug --api-version v1beta1"}},
      .flags = {admission_flags(), object_flags(), history_flags(), judgement_flags(),
                output_flags()},
      .run = run_defaults,
  };
}

}  // namespace snug
