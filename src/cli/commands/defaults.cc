#include <fmt/format.h>

#include "base/yaml.h"
#include "base/yaml_comment.h"
#include "cli/judgement.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "defaults/mutating_policy.h"

namespace snug {
namespace {

const Flag kApiVersion{"api-version", 0, "VERSION",
                       "The version of MutatingAdmissionPolicy to write, in place of the newest "
                       "that the server offers"};

std::vector<std::string> api_versions() { return {"v1", "v1beta1", "v1alpha1"}; }

// A LimitRange hits every container, so no flag may hide some of them from the check.
FlagGroup admission_flags() {
  return {"Admission",
          {flag::kNamespace, flag::kAllNamespaces, with_choices(kApiVersion, api_versions())}};
}

// Empty if the server has none.
std::string choose_version(Session& session) {
  if (session.flags().has(kApiVersion)) return session.flags().value(kApiVersion);
  Cluster* cluster = session.cluster();
  if (cluster == nullptr) {
    session.warnings().add(
        "no server was asked, so the MutatingAdmissionPolicy is v1, which needs Kubernetes 1.36. "
        "For 1.34 and 1.35, add --api-version v1beta1.");
    return "v1";
  }
  for (const std::string& version : api_versions()) {
    if (cluster->serves("admissionregistration.k8s.io/" + version, "mutatingadmissionpolicies")) {
      return version;
    }
  }
  session.warnings().add(
      "this server does not offer MutatingAdmissionPolicy, so the defaults by name and for init "
      "containers are left out. It is on from Kubernetes 1.36. On 1.34 and 1.35, start the API "
      "server with --feature-gates=MutatingAdmissionPolicy=true and "
      "--runtime-config=admissionregistration.k8s.io/v1beta1=true.");
  return "";
}

Defaults sample_defaults() {
  return {.containers = {{{{"*", "*"}}, {{{20, 64 * kMi}, {std::nullopt, 256 * kMi}}}},
                         {{{"*", "log"}}, {{{10, 32 * kMi}, {std::nullopt, 128 * kMi}}}}},
          .init_containers = Default{{.limits = {std::nullopt, 2 * kGi}}},
          .file = "the sample policy"};
}

Doc withheld_document(const Withheld& one) {
  return Doc::map({{"object", one.object},
                   {"namespace", one.ns},
                   {"workload", text_or_null(one.workload)},
                   {"container", text_or_null(one.container)},
                   {"reason", one.reason}});
}

Report report_of(const AdmissionPlan& plan, const std::string& policy_file) {
  std::string text =
      yaml_comment(fmt::format("Admission objects for the defaults in {}. They fill in what new "
                               "pods leave unset, and change "
                               "no running pod.",
                               policy_file));
  Doc withheld = Doc::list();
  for (const Withheld& one : plan.withheld) {
    text += yaml_comment(one.text());
    withheld.push(withheld_document(one));
  }
  for (const Doc& object : plan.objects) text += "---\n" + to_yaml(object);
  return {
      .title = "Defaults",
      .sections = {{.blocks = {Code{"yaml", text}}}},
      .document = Doc::map(
          {{"defaults",
            Doc::map({{"nodes", plan.nodes}, {"objects", plan.objects}, {"withheld", withheld}})}}),
      .flat = table_of(withheld_document({}), withheld),
      .yaml_file = text};
}

Report run_defaults(Session& session) {
  const Flags& flags = session.flags();
  if (const std::string typed = flags.value(kApiVersion);
      flags.has(kApiVersion) && !has(api_versions(), typed)) {
    throw bad_value(flags, kApiVersion, "a version", choose_from(typed, api_versions()));
  }
  const bool uses_sample = session.on_sample() && session.settings().defaults.empty();
  const Defaults defaults = uses_sample ? sample_defaults() : session.settings().defaults;
  if (defaults.empty()) {
    throw Error(session.policy().file.empty() ? "there is no .snug.yaml in this folder"
                                              : session.policy().file + " has no defaults",
                "Write a starter with 'snug init', or name a policy with --policy");
  }
  session.allow_no_workloads();
  if (!session.objects().has_objects) {
    throw Error("usage alone does not show what containers set",
                "Add -f, --context or --kubeconfig");
  }
  Warnings& warnings = session.warnings();
  if (warnings.incomplete) {
    throw Error("not every object could be read, so defaults might harm containers unseen",
                "Mend what the warnings name, or narrow the run with -n");
  }
  const ClusterState& state = session.objects_with_optional_history();
  warn_of_misread_patterns(session.policy(), state, warnings);
  const std::string version = needs_mutating_policy(defaults) ? choose_version(session) : "";
  const AdmissionPlan plan = plan_admission(state, defaults, version, warnings);
  for (const Withheld& one : plan.withheld) warnings.add(one.text());
  if (plan.objects.children().empty()) warnings.add("there is no object to apply.");
  return report_of(plan, defaults.file);
}

}  // namespace

Command defaults_command() {
  return {
      .name = "defaults",
      .summary = "Write admission objects that give bare containers their defaults",
      .description =
          "Prints the policy's defaults as YAML for kubectl apply: a LimitRange for each namespace "
          "that a pattern covers whole, and a MutatingAdmissionPolicy for sidecars and init "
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
