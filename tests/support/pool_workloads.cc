#include "support/pool_workloads.h"

#include <fmt/format.h>

#include <algorithm>

namespace snug::testbed {
namespace {

constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
constexpr int kMostReplicas = 80;

Doc container(const char* name, const PoolSize& size, const char* field = "requests") {
  Doc resources = Doc::map({{field, quantities(size)}});
  if (size.gpus > 0) {
    Doc limits = resources["limits"].is_map() ? resources["limits"] : Doc::map();
    limits.set(kGpu, size.gpus);
    resources.set("limits", limits);
  }
  return Doc::map(
      {{"name", name}, {"image", "registry.example.com/app"}, {"resources", resources}});
}

Doc on_host_port(Doc app, int port) {
  app.set("ports", Doc::list({Doc::map({{"containerPort", port}, {"hostPort", port}})}));
  return app;
}

Doc pods_of(const std::string& name) {
  return Doc::map({{"matchLabels", Doc::map({{"app", name}})}});
}

Doc pod_term(const std::string& name, const char* topology) {
  return Doc::map({{"labelSelector", pods_of(name)}, {"topologyKey", topology}});
}

Doc required(Doc term) { return Doc::map({{kRequired, Doc::list({std::move(term)})}}); }

Doc spread(const std::string& name, const char* topology, int skew, bool hard) {
  Doc constraint = pod_term(name, topology);
  constraint.set("maxSkew", skew);
  constraint.set("whenUnsatisfiable", hard ? "DoNotSchedule" : "ScheduleAnyway");
  return constraint;
}

Doc zone_affinity(const char* relation, const std::string& zone) {
  const Doc rule =
      Doc::map({{"key", kZoneLabel}, {"operator", relation}, {"values", Doc::list({zone})}});
  const Doc terms = Doc::list({Doc::map({{"matchExpressions", Doc::list({rule})}})});
  return Doc::map({{kRequired, Doc::map({{"nodeSelectorTerms", terms}})}});
}

// Round figures, as people write them: many small pods, and a few that take half a node.
PoolSize draw_size(Dice& dice, const PoolSize& room) {
  const int most_percent = dice.percent(5) ? 60 : 35;
  for (;;) {
    const int cpu = dice.one_of({10, 50, 100, 100, 100, 200, 250, 250, 300, 500, 500, 500, 750,
                                 1000, 1000, 1500, 2000, 3000, 4000});
    const int memory = dice.one_of({32, 64, 128, 128, 256, 256, 300, 512, 512, 768, 1024, 1024,
                                    1536, 2048, 3072, 4096, 6144, 8192, 16384});
    if (2 * memory >= cpu && memory <= 12 * cpu && 100L * cpu <= most_percent * room.millicores &&
        100L * memory <= most_percent * room.mebibytes) {
      return {cpu, memory};
    }
  }
}

// The init container runs beside the sidecar that starts before it, and not beside the app.
void add_helpers(Dice& dice, PoolWorkload& workload) {
  Doc helpers = Doc::list();
  PoolSize beside;
  PoolSize& size = workload.size;
  if (dice.percent(15)) {
    beside = {dice.one_of({10, 50, 100}), dice.one_of({40, 64, 128})};
    Doc sidecar = container("proxy", beside);
    sidecar.set("restartPolicy", "Always");
    helpers.push(sidecar);
  }
  if (dice.percent(20)) {
    const PoolSize init = {dice.one_of({10, 100, 500}), dice.one_of({32, 128, 512})};
    helpers.push(container("migrate", init));
    size.millicores = std::max(size.millicores, init.millicores);
    size.mebibytes = std::max(size.mebibytes, init.mebibytes);
  }
  if (!helpers.children().empty()) workload.spec.set("initContainers", helpers);
  size.millicores += beside.millicores;
  size.mebibytes += beside.mebibytes;
  if (dice.percent(6)) {
    workload.spec.set("runtimeClassName", kSandbox);
    workload.spec.set("overhead", quantities(kSandboxOverhead));
    size.millicores += kSandboxOverhead.millicores;
    size.mebibytes += kSandboxOverhead.mebibytes;
  }
}

// Gives about half of the workloads a rule, and no more replicas than a person would under it.
void add_rule(Dice& dice, const Pool& pool, int nodes, PoolWorkload& workload) {
  const auto at_most = [&](int most) {
    workload.replicas = std::min(workload.replicas, std::max(most, 1));
  };
  const auto affinity = [&](const char* kind, const Doc& rule) {
    workload.spec.set("affinity", Doc::map({{kind, rule}}));
  };
  const auto spreads = [&](std::initializer_list<Doc> constraints) {
    workload.spec.set("topologySpreadConstraints", Doc::list(constraints));
  };
  const std::string& name = workload.name;
  const int zones = static_cast<int>(pool.zones.size());
  const PoolWorkload& other = pool.workloads.empty() ? workload : pool.workloads.back();
  const int roll = dice.between(1, 100);
  if (roll <= 9) {
    at_most(nodes * 3 / 4);
    affinity("podAntiAffinity", required(pod_term(name, kHostLabel)));
  } else if (roll <= 12) {
    at_most(zones);
    affinity("podAntiAffinity", required(pod_term(name, kZoneLabel)));
  } else if (roll <= 14 && other.replicas <= nodes / 3) {
    at_most(nodes / 3);
    affinity("podAntiAffinity", required(pod_term(other.name, kHostLabel)));
  } else if (roll <= 17) {
    at_most(nodes / 3);
    const std::string& near = dice.percent(50) ? name : other.name;
    affinity("podAffinity", required(pod_term(near, kZoneLabel)));
  } else if (roll <= 20 && workload.size.millicores <= 250 && workload.size.mebibytes <= 512) {
    at_most(other.replicas);
    affinity("podAffinity", required(pod_term(other.name, kHostLabel)));
  } else if (roll <= 28) {
    spreads({spread(name, kZoneLabel, dice.one_of({1, 1, 2}), true)});
  } else if (roll <= 31) {
    spreads({spread(name, kZoneLabel, 1, true), spread(name, kHostLabel, 1, false)});
  } else if (roll <= 34) {
    at_most(nodes);
    spreads({spread(name, kHostLabel, dice.one_of({1, 2}), true)});
  } else if (roll <= 40) {
    spreads({spread(name, dice.percent(50) ? kZoneLabel : kHostLabel, 1, false)});
  } else if (roll <= 45) {
    const Doc wish = Doc::map({{"weight", 100}, {"podAffinityTerm", pod_term(name, kHostLabel)}});
    affinity("podAntiAffinity", Doc::map({{kPreferred, Doc::list({wish})}}));
  } else if (roll <= 49) {
    at_most(nodes / 3);
    const char* relation = zones > 1 && dice.percent(30) ? "NotIn" : "In";
    affinity("nodeAffinity", zone_affinity(relation, dice.among(pool.zones)));
  } else if (roll <= 53) {
    at_most(nodes / 4);
    const Doc& app = workload.spec["containers"].children()[0];
    workload.spec.set("containers", Doc::list({on_host_port(app, dice.between(8080, 8087))}));
  } else if (roll <= 59) {
    at_most(6);
    const int first = dice.between(0, zones - 1);
    const int step = dice.percent(70) ? 1 : 0;
    for (int i = 0; i < workload.replicas; ++i) {
      workload.volume_zones.push_back(pool.zones[(first + i * step) % zones]);
    }
  }
}

}  // namespace

Doc quantities(const PoolSize& size) {
  return Doc::map({{"cpu", fmt::format("{}m", size.millicores)},
                   {"memory", fmt::format("{}Mi", size.mebibytes)}});
}

std::vector<PoolWorkload> generate_daemon_sets(Dice& dice, const Pool& pool) {
  std::vector<PoolWorkload> sets;
  const auto add = [&](const char* name, const PoolSize& size, const Doc& selector, int port = 0) {
    const Doc app = container("agent", size);
    sets.push_back(
        {.name = name,
         .size = size,
         .spec = Doc::map({{"containers", Doc::list({port ? on_host_port(app, port) : app})},
                           {"nodeSelector", selector},
                           {"tolerations", Doc::list({Doc::map({{"operator", "Exists"}})})}})});
  };
  add("kube-proxy", {100, 64}, Doc::map());
  add("network", {dice.one_of({25, 50, 100}), 100}, Doc::map({{"kubernetes.io/os", "linux"}}));
  if (dice.percent(70)) add("node-exporter", {20, 50}, Doc::map(), 9100);
  if (dice.percent(40)) add("pool-agent", {50, 128}, Doc::map({{pool.label, kPoolName}}));
  if (dice.percent(20)) add("zone-probe", {50, 64}, Doc::map({{kZoneLabel, pool.zones[0]}}));
  if (dice.percent(40)) add("windows", {500, 1024}, Doc::map({{"kubernetes.io/os", "windows"}}));
  if (dice.percent(70)) {
    add("logs", {dice.one_of({50, 100, 200}), dice.one_of({128, 256})}, Doc::map());
    sets.back().spec.set("tolerations", Doc::list());  // It stays off a tainted pool.
  }
  return sets;
}

PoolWorkload generate_workload(Dice& dice, const Pool& pool, const PoolSize& room, int nodes) {
  PoolWorkload workload{.name = fmt::format("app-{}", pool.workloads.size()),
                        .replicas = dice.percent(70)
                                        ? dice.one_of({1, 1, 2, 2, 2, 3, 3, 4, 5, 6})
                                        : dice.between(2, std::min(nodes, kMostReplicas)),
                        .size = draw_size(dice, room)};
  if (room.gpus > 0 && dice.percent(35)) workload.size.gpus = dice.one_of({1, 1, 1, 2});
  const Doc app = container("app", workload.size, dice.percent(12) ? "limits" : "requests");
  workload.spec = Doc::map({{"containers", Doc::list({app})}});
  if (pool.tainted) {
    workload.spec.set("tolerations",
                      Doc::list({Doc::map({{"key", "dedicated"}, {"value", kPoolName}})}));
    workload.spec.set("nodeSelector", Doc::map({{pool.label, kPoolName}}));
  } else if (dice.percent(15)) {
    workload.spec.set("nodeSelector", Doc::map({{"kubernetes.io/arch", pool.today.arch}}));
  }
  add_helpers(dice, workload);
  add_rule(dice, pool, nodes, workload);
  return workload;
}

}  // namespace snug::testbed
