// On generated clusters, the commands agree on every number that they share, and what `fix` writes
// does no harm. To look further: build/e2e_tests --gtest_filter='*Agreement*' with SNUG_SEEDS=200.
// With SNUG_KEEP=FOLDER, each seed's files are left there.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <utility>

#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cluster/cluster_state.h"
#include "kube/admission.h"
#include "kube/edit.h"
#include "kube/workload.h"
#include "mixed_cluster_fixture.h"
#include "support/objects.h"
#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug::testbed::agreement_test {

constexpr double kCent = 0.01;

std::string text_of(const Doc& doc) { return to_json(doc, JsonStyle::kCompact); }

std::string key_for(ValueName value) {
  return fmt::format("{}_{}_{}", key_of(value.resource), value.noun(),
                     value.resource == Resource::kCpu ? "millicores" : "bytes");
}

Resources resources_in(const Doc& doc) {
  Resources resources;
  for (const ValueName value : kValueNames) resources[value] = doc[key_for(value)].integer();
  return resources;
}

std::string text_of(const Resources& resources) {
  std::string text;
  for (const ValueName value : kValueNames) {
    if (!resources[value]) continue;
    text += fmt::format("{} {} {}; ", key_of(value.resource), value.noun(),
                        quantity_of(value.resource, *resources[value]));
  }
  return text;
}

// Null if there is none. Workloads' names are unique.
const Doc& entry_for(const Doc& list, const std::string& workload,
                     const std::string& container = "") {
  static const Doc kNone;
  const auto found = std::ranges::find_if(list, [&](const Doc& entry) {
    return entry["workload"].text() == workload &&
           (container.empty() || entry["container"].text() == container);
  });
  return found == list.end() ? kNone : *found;
}

std::string size_name(const Doc& size) {
  return fmt::format("{}vCPU {}GB", size["vcpu"].text(), size["memory_gb"].text());
}

bool is_on_fargate(const Workload& workload) { return workload.key.ns.starts_with("far"); }

bool is_within_reach(const Doc& row, Resource which) {
  return row.at_path("owner.changeable").is_true() && !row["vpa_owned"][key_of(which)].is_true();
}

PodSpec template_of(const Workload& workload) {
  return admitted(workload.pod_template->spec, workload.limit_ranges);
}

class Agreement : public testing::TestWithParam<int> {
 protected:
  Agreement() {
    const MixedCluster cluster = mixed_cluster(GetParam());
    folder_.write("usage.csv", cluster.usage);
    folder_.write("k8s/sources.yaml", cluster.sources);
    before_.emplace(roll_out(true));
    if (const char* keep = std::getenv("SNUG_KEEP")) {
      using enum std::filesystem::copy_options;
      std::filesystem::copy(folder_.path(""), fmt::format("{}/{}", keep, GetParam()),
                            recursive | overwrite_existing);
    }
  }

  // Gives the sources their pods.
  ClusterState roll_out(bool resized) const {
    const std::string sources = read_file(folder_.path("k8s/sources.yaml"));
    const std::string running = running_objects(sources, resized);
    folder_.write("k8s/running.yaml", running);
    return {inventory_of(sources + running), {}};
  }

  Doc snug(Arguments command) const {
    if (command.front() != "dns") {
      command =
          command + Arguments{"--usage", folder_.path("usage.csv"), "--end", MixedCluster::kEnd};
    }
    return run_snug(command + Arguments{"-f", folder_.path("k8s"), "-A", "-ojson"}).json();
  }

  const Doc& row_of(const Workload& workload, const Container& container) const {
    return entry_for(advice_["containers"], workload.key.name, container.name);
  }

  // What the pods reserve by the scheduler's sum, today or with the advice that is within reach.
  Total reserved(bool with_advice, bool with_fargate, bool with_init) const {
    Total sum;
    for (const Workload* workload : before_->workloads()) {
      if (is_on_fargate(*workload) && !with_fargate) continue;
      for (const Pod* pod : workload->pods) {
        PodSpec spec = admitted_spec(*pod, *workload);
        std::erase_if(spec.containers,
                      [&](auto& one) { return !with_init && one.role == Role::kInit; });
        for (Container& container : spec.containers) {
          const Doc& row = row_of(*workload, container);
          if (!with_advice || row["suggested"].is_null()) continue;
          for (const Resource which : kResources) {
            const Amount request = resources_in(row["suggested"]).requests[which];
            if (is_within_reach(row, which) &&
                request != resources_in(row["current"]).requests[which]) {
              container.resources.requests[which] = request;
            }
          }
        }
        for (const Resource which : kResources) sum[which] += effective_request(spec)[which];
      }
    }
    return sum;
  }

  void expect_sums_of_the_scheduler(const Doc& fit) const {
    const Doc& totals = advice_["totals"];
    const Doc& load = fit["pools"].children().at(0)["workloads"];
    for (const Resource which : kResources) {
      SCOPED_TRACE(name_of(which));
      const std::string key = key_for({which, false});
      const std::int64_t today = reserved(false, true, false)[which];
      EXPECT_EQ(totals["current"][key].integer(), today);
      EXPECT_EQ(totals["change_within_reach"][key].integer(),
                reserved(true, true, false)[which] - today);
      const char* short_key = which == Resource::kCpu ? "cpu_millicores" : "memory_bytes";
      EXPECT_EQ(load["requested"][short_key].integer(), reserved(false, false, true)[which]);
      EXPECT_EQ(load["suggested"][short_key].integer(), reserved(true, false, true)[which]);
    }
  }

  void expect_report_of_the_same(const Doc& check, const Doc& fit, const Doc& fargate,
                                 const Doc& dns) const {
    const Doc report = snug({"report"});
    const auto expect_same = [&](const Doc& own, const char* path) {
      EXPECT_FALSE(own.at_path(path).is_null()) << path;
      const auto paths = differences(own.at_path(path), report.at_path(path));
      EXPECT_TRUE(paths.empty()) << path << " differs at " << snug::text_of(paths.front());
    };
    for (const char* path : {"totals", "cost"}) expect_same(advice_, path);
    // A row of the report has the keys of `check` too.
    for (const Doc& row : advice_["containers"]) {
      const Doc& same =
          entry_for(report["containers"], row["workload"].text(), row["container"].text());
      for (const Doc& value : row) EXPECT_EQ(text_of(value), text_of(same[value.key()]));
    }
    expect_same(check, "findings");
    expect_same(fit, "pools");
    expect_same(dns, "dns");
    for (const Doc& bill : report.at_path("fargate.workloads")) {
      EXPECT_EQ(text_of(bill),
                text_of(entry_for(fargate.at_path("fargate.workloads"), bill["workload"].text())));
    }
    for (const Resource which : kResources) {
      const std::string key = key_for({which, false});
      EXPECT_EQ(report.at_path("owners.totals")[key].text(),
                advice_.at_path("totals.current")[key].text());
    }
  }

  void expect_one_bill(const Workload& workload, const Doc& bill, const Doc& check) const {
    double cost = 0;
    for (const Container& container : workload.spec.containers) {
      const Doc& row = row_of(workload, container);
      EXPECT_EQ(size_name(row.at_path("fargate.current")), size_name(bill));
      cost += row.at_path("cost.current_monthly").number().value_or(0);
    }
    EXPECT_NEAR(cost, bill["monthly_cost"].number().value_or(0), kCent);
    for (const Doc& finding : check["findings"]) {
      const std::string& message = finding["message"].text();
      if (finding["workload"].text() != workload.key.name || !contains(message, "billed as"))
        continue;
      EXPECT_THAT(message, testing::HasSubstr("billed as " + size_name(bill)));
    }
  }

  void expect_safe_offer(const Workload& workload, const Doc& offer) const {
    if (offer.is_null()) return;
    PodSpec pod = workload.spec;
    if (!offer["pod_level"].is_null()) pod.pod_level = resources_in(offer["pod_level"]);
    for (std::size_t at = 0; at < pod.containers.size(); ++at) {
      const Doc& row = row_of(workload, pod.containers[at]);
      const Resources next = resources_in(offer["containers"].children().at(at)["suggested"]);
      const Resources today = std::exchange(pod.containers[at].resources, next);
      if (next.limits.memory && next.limits.memory < today.limits.memory.value_or(kMaxAmount)) {
        EXPECT_GT(next.limits.memory, row.at_path("usage.memory_max_bytes").integer());
      }
      for (const Doc& hold : row["held"]) {
        const Resource which =
            hold["resource"].text() == "cpu" ? Resource::kCpu : Resource::kMemory;
        EXPECT_GE(next.requests[which], today.requests[which]) << hold["reason"].text();
      }
    }
    if (refusals(workload.spec, workload).empty()) {
      for (const Refusal& refusal : refusals(pod, workload)) ADD_FAILURE() << refusal.message;
    }
  }

  void expect_suggestions_written(const Workload& today, const Workload& written,
                                  const Doc& fix) const {
    for (const Container& container : template_of(written).containers) {
      const Doc& row = row_of(today, container);
      SCOPED_TRACE(container.name + ", held back: " +
                   entry_for(fix["held_back"], today.key.name, container.name)["reason"].text());
      const Resources was = template_of(today).find(container.name)->resources;
      // Where the namespace demands a limit, no new pod could start without one.
      if (!is_on_fargate(today) && (was.limits.memory || !limit_demand(today, Resource::kMemory))) {
        EXPECT_EQ(container.resources.limits.memory.has_value(), was.limits.memory.has_value());
        EXPECT_GE(container.resources.limits.memory, was.limits.memory);
      }
      if (row["suggested"].is_null()) continue;
      Resources wanted = resources_in(row["suggested"]);
      for (const ValueName value : kValueNames) {
        if (!is_within_reach(row, value.resource)) wanted[value] = container.resources[value];
      }
      EXPECT_EQ(text_of(container.resources), text_of(wanted)) << "from " << text_of(was);
    }
    for (std::size_t at = 0; at < written.hpas.size(); ++at) {
      const ResourceMetric& metric = written.hpas[at]->metrics.at(0);
      EXPECT_LE(metric.percent, std::max(90, today.hpas[at]->metrics.at(0).percent.value()));
      const Doc& row = row_of(today, *today.spec.find("app"));
      const auto target =
          row["hpa"][fmt::format("suggested_{}_target_percent", key_of(metric.resource))].integer();
      if (target && !row["suggested"].is_null() && is_within_reach(row, metric.resource)) {
        EXPECT_EQ(metric.percent, target);
      }
    }
  }

  void expect_dns_patch_written(const Doc& dns) const {
    const Doc& server = dns["dns"].children().at(0);
    const Doc& patch = server.at_path("fix.patch");
    Doc written;
    parse_yaml_documents(read_file(folder_.path("k8s/sources.yaml")), "sources", [&](Doc object) {
      if (object.at_path("metadata.name").text() == "coredns") written = std::move(object);
    });
    EXPECT_FALSE(patch.is_null());
    for (const char* path : {"spec.strategy", "spec.template.spec.affinity"}) {
      EXPECT_EQ(text_of(written.at_path(path)), text_of(patch.at_path(path)));
    }
    const Doc& replicas = patch.at_path("spec.replicas");
    EXPECT_EQ(written.at_path("spec.replicas").text(),
              (replicas.is_null() ? server["replicas"] : replicas).text());
    const PodSpec pod = read_pod_spec(written.at_path("spec.template.spec"));
    for (const Doc& container : patch.at_path("spec.template.spec.containers")) {
      const Resources printed = read_resources(container["resources"]);
      EXPECT_EQ(pod.containers.at(0).resources.limits.memory, printed.limits.memory);
      EXPECT_EQ(pod.containers.at(0).resources.requests.memory, printed.requests.memory);
    }
  }

  // Such a raise is made once the cuts have rolled out and left room.
  static bool waits_for_quota(const Doc& fix, const std::string& workload) {
    return std::ranges::any_of(fix["held_back"], [&](const Doc& held) {
      return held["workload"].text() == workload &&
             contains(held["reason"].text(), "roll out the cuts first");
    });
  }

  static std::set<std::string> conflicts_in(const Doc& check) {
    std::set<std::string> found;
    for (const Doc& one : check["findings"]) {
      if (is_one_of(one["rule"].text(),
                    {"limitrange-conflict", "quota-conflict", "request-above-limit"})) {
        found.insert(fmt::format("{} {}/{}/{}", one["rule"].text(), one["namespace"].text(),
                                 one["workload"].text(), one["container"].text()));
      }
    }
    return found;
  }

  TempFolder folder_;
  std::optional<ClusterState> before_;
  Doc advice_;
};

TEST_P(Agreement, HoldsOnAGeneratedCluster) {
  advice_ = snug({"recommend"});
  const Doc check = snug({"check"});
  const Doc fit = snug({"fit", "--use", "suggested"});
  const Doc fargate = snug({"fargate"});
  const Doc dns = snug({"dns"});
  expect_sums_of_the_scheduler(fit);
  expect_report_of_the_same(check, fit, fargate, dns);
  for (const Workload* workload : before_->workloads()) {
    if (!is_on_fargate(*workload)) continue;
    SCOPED_TRACE(workload->key.text());
    const Doc& bill = entry_for(fargate.at_path("fargate.workloads"), workload->key.name);
    expect_one_bill(*workload, bill, check);
    expect_safe_offer(*workload, bill["fill"]);
    expect_safe_offer(*workload, bill["drop"]);
  }

  const Doc fix = snug({"fix", "--write"});
  ASSERT_THAT(fix["changes"].children(), testing::SizeIs(testing::Gt(5)));
  double parts = 0;
  for (const Doc& change : fix["changes"]) {
    if (change["outcome"].text() == "edited")
      parts += change["monthly_change"].number().value_or(0);
  }
  EXPECT_NEAR(parts, fix.at_path("cost.monthly_change_within_reach").number().value(), kCent);
  expect_dns_patch_written(dns);

  const ClusterState after = roll_out(false);
  for (std::size_t at = 0; at < after.workloads().size(); ++at) {
    SCOPED_TRACE(after.workloads()[at]->key.text());
    expect_suggestions_written(*before_->workloads().at(at), *after.workloads()[at], fix);
  }
  const std::set<std::string> known = conflicts_in(check);
  for (const std::string& conflict : conflicts_in(snug({"check"}))) {
    EXPECT_TRUE(known.contains(conflict)) << "fix brought " << conflict;
  }
  for (const Doc again = snug({"fix"}); const Doc& change : again["changes"]) {
    if (waits_for_quota(fix, change["workload"].text())) continue;
    ADD_FAILURE() << "a second fix changes " << change["workload"].text() << "/"
                  << change["container"].text() << " from "
                  << text_of(resources_in(change["before"])) << "to "
                  << text_of(resources_in(change["after"])) << text_of(change["edits"]);
  }
}

int seed_count() {
  const char* asked = std::getenv("SNUG_SEEDS");
  return asked != nullptr ? std::stoi(asked) : 6;
}

INSTANTIATE_TEST_SUITE_P(Seed, Agreement, testing::Range(0, seed_count()));
// Each of these once showed a disagreement of its own.
INSTANTIATE_TEST_SUITE_P(Known, Agreement, testing::Values(7, 8, 19, 24, 31, 44));

}  // namespace snug::testbed::agreement_test
