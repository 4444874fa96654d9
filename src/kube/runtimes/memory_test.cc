#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/runtimes/pod_runtimes.h"
#include "kube/runtimes/table.h"
#include "support/programs.h"
#include "unit/scenario.h"

namespace snug::kube_memory_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

std::string pod(const std::string& spec) {
  return "---\n{kind: Deployment, metadata: {name: app}, spec: {template: {spec: {" + spec +
         "}}}}\n";
}
std::string container(const std::string& fields, const std::string& volumes = "") {
  return pod("containers: [{name: main, " + fields + "}], volumes: [" + volumes + "]");
}
std::string config_map(const std::string& name, const std::string& data) {
  return fmt::format("---\n{{kind: ConfigMap, metadata: {{name: {}}}, data: {{{}}}}}\n", name,
                     data);
}
std::string variable(const std::string& name, const std::string& value) {
  return fmt::format("env: [{{name: {}, value: '{}'}}]", name, value);
}

RuntimeMemory memory_in(const std::string& yaml, std::size_t index = 0) {
  return state_of(yaml).all_workloads().at(0).containers.at(index).container.runtime;
}
Bytes claim_in(const std::string& yaml, std::size_t index = 0) {
  return memory_in(yaml, index).claim().value_or(MemoryClaim{}).bytes;
}
// "name=size" of each setting, with a '?' after an assumed one.
std::vector<std::string> settings_in(const std::string& yaml) {
  std::vector<std::string> found;
  for (const MemorySetting& one : memory_in(yaml).settings) {
    found.push_back(fmt::format(
        "{}={}{}", one.name,
        one.bytes ? memory_quantity(*one.bytes) : fmt::format("{:g}%", *one.percent_of_limit),
        one.assumed ? "?" : ""));
  }
  return found;
}

TEST(Runtimes, EachIsReadInItsOwnSpellingAndUnits) {
  const std::pair<std::string, Bytes> cases[] = {
      {"args: [-Xmx4g, -Xms256m, -Xmx512M]", 512 * kMi},
      {"command: [sh, -c, 'exec java -XX:MaxHeapSize=1024 -jar k.jar']", kKi},
      {"command: [sh, -c, 'JAVA_OPTS=\"-Xmx2g\" ./run.sh # was -Xmx9g']", 2 * kGi},
      {variable("ANY_NAME", "-Xmx2G") + ", args: ['-XX:MaxRAMPercentage=75']", 2 * kGi},
      {"args: [bin/app, -J-Xmx2g]", 2 * kGi},
      {"image: mysql, args: [--user=mysql, --innodb_buffer_pool_size=1G]", kGi},
      {variable("PULSAR_MEM", "-Xms1g -Xmx2g -XX:MaxDirectMemorySize=3g"), 5 * kGi},
      {variable("JDK_JAVA_OPTIONS", "-Xms3g"), 3 * kGi},
      {variable("MAX_HEAP_SIZE", "4G"), 4 * kGi},
      {variable("ZOO_HEAP_SIZE", "1024"), kGi},
      {variable("GOMEMLIMIT", "3600MiB"), 3600 * kMi},
      {variable("GOMEMLIMIT", "1000000B"), 1'000'000},
      {variable("GOMEMLIMIT", "off"), 0},
      {"command: [sh, -c, 'export GOMEMLIMIT=1GiB; exec app']", kGi},
      {variable("NODE_OPTIONS", "--enable-source-maps --max-old-space-size=3072"), 3 * kGi},
      {"command: [node, --max_old_space_size, '512', app.js]", 512 * kMi},
      {variable("DOTNET_GCHeapHardLimit", "C0000000"), 3 * kGi},
      {variable("COMPlus_GCHeapHardLimit", "0x10000000"), 256 * kMi},
      {"image: 'redis:7', args: [--maxmemory, 3gb, --maxmemory-policy, allkeys-lru]", 3 * kGi},
      {"image: valkey/valkey, args: ['--maxmemory 2g']", 2'000'000'000},
      {"image: redis, args: [--maxmemory, '0']", 0},
      {"image: bitnami/redis, " + variable("REDIS_EXTRA_FLAGS", "--maxmemory 100MB"), 100 * kMi},
      {"image: 'memcached:1.6', args: ['-m 2048', -I, 5m]", 2 * kGi},
      {"command: [memcached, -m1024]", kGi},
      {"image: bitnami/memcached, " + variable("MEMCACHED_CACHE_SIZE", "128"), 128 * kMi},
      {"image: postgres, args: [-c, shared_buffers=2GB]", 2 * kGi},
      {"image: postgres, args: [-B, 2GB]", 2 * kGi},
      {"command: [grep, -B, '9000', a]", 0},
      {"command: [java, -mx3g, -ms1g]", 3 * kGi},
      {"command: [7z, a, -mx9]", 0},
      {"image: mongo, args: [--wiredTigerCacheSizeGB, '1.5']", 1536 * kMi},
      {"image: varnish, " + variable("VARNISH_SIZE", "3G"), 3 * kGi},
      {"command: [varnishd, -s, 'malloc,2G', -s, 'Transient=malloc,1G']", 3 * kGi},
      {"image: redpandadata/redpanda, args: [redpanda, start, --memory=3G]", 3 * kGi},
      {"image: scylladb/scylla, args: [--memory, 2G]", 2 * kGi},
      {"image: postgres, args: [--shared-buffers=16384]", 128 * kMi},
      {"image: mysql, args: [--innodb-buffer-pool-size=3G]", 3 * kGi},
      {"image: elasticsearch, " + variable("ES_JAVA_OPTS", "-Xms2g -Xmx2g"), 2 * kGi},
  };
  for (const auto& [fields, bytes] : cases) {
    EXPECT_EQ(claim_in(container(fields)), bytes) << fields;
    EXPECT_EQ(memory_in(container(fields)).unknown, "") << fields;
  }
}

TEST(Runtimes, SharesAndDefaultsAreKnownByImageProgramOrVariable) {
  const auto of = [](const std::string& fields) { return settings_in(container(fields)); };
  EXPECT_THAT(of(variable("JAVA_OPTS", "-XX:MaxRAMPercentage=75.0 -XX:InitialRAMPercentage=50")),
              ElementsAre("MaxRAMPercentage=75%", "InitialRAMPercentage=50%"));
  EXPECT_THAT(of(variable("DOTNET_GCHeapHardLimitPercent", "4B")),
              ElementsAre("GCHeapHardLimitPercent=75%"));
  for (const std::string& jvm :
       {std::string("command: [/usr/bin/java, -jar, a.jar]"), variable("JAVA_OPTS", "-Da=b"),
        std::string("image: 'host:5000/eclipse-temurin:21@sha256:0a'")}) {
    EXPECT_THAT(of(jvm), ElementsAre("default heap=25%?")) << jvm;
  }
  EXPECT_THAT(of("image: elastic/elasticsearch"),
              ElementsAre("automatic heap=40%?", "automatic heap=50%?"));
  EXPECT_THAT(of("image: opensearchproject/opensearch"), ElementsAre("default heap=1Gi?"));
  EXPECT_THAT(of("image: keycloak/keycloak"),
              ElementsAre("default heap=70%?", "default heap=50%?"));
  EXPECT_THAT(of("image: memcached"), ElementsAre("default cache=64Mi?"));
  EXPECT_THAT(of("image: app, args: [-m, '4096', --memory-limit=9]"), IsEmpty());
  EXPECT_THAT(of("image: oliver006/redis_exporter"), IsEmpty());
}

TEST(Runtimes, AFractionIsAShare) {
  EXPECT_THAT(settings_in(container("args: ['-XX:MaxRAMFraction=2']")),
              ElementsAre("MaxRAMFraction=50%"));
}

TEST(Runtimes, TheLargestFlagThatLooksLikeASizeIsAssumed) {
  const auto of = [](const std::string& args) {
    return settings_in(container("image: app, args: [" + args + "]"));
  };
  EXPECT_THAT(of("--cache=2GiB, --max-sql-memory, 1GiB"), ElementsAre("size flag=2Gi?"));
  EXPECT_THAT(of("--memory=3G"), ElementsAre("size flag=3Gi?"));
  EXPECT_THAT(of("--cache-ttl=90m, --cache-size=100000000, --disk=9G"), IsEmpty());
}

TEST(Runtimes, AFlagsValueIsNoProgram) {
  for (const char* args : {"--cache=memcached", "pg_isready, -U, postgres", "--role=node"}) {
    EXPECT_THAT(settings_in(container(fmt::format("image: app, args: [{}]", args))), IsEmpty());
  }
}

TEST(Runtimes, ASizeThatMayNotCountIsOnlyAssumed) {
  const auto of = [](const std::string& fields) { return settings_in(container(fields)); };
  const std::string tool = variable("JAVA_TOOL_OPTIONS", "-Xmx2g");
  EXPECT_THAT(of(tool + ", args: [-Xmx1g]"), ElementsAre("-Xmx=2Gi?"));
  EXPECT_THAT(of(tool + ", args: [-Xmx3g]"), ElementsAre("-Xmx=3Gi"));
  EXPECT_THAT(of("image: postgres, args: [-c, shared_buffers=8GB], resources: {limits: "
                 "{hugepages-2Mi: 9Gi}}"),
              ElementsAre("shared_buffers=8Gi?"));
  EXPECT_THAT(of("image: own, ports: [{containerPort: 11211}], args: [-m, '512']"),
              ElementsAre("-m=512Mi?"));
  EXPECT_THAT(of(variable("SHOP_MAX_HEAP_SIZE", "2048m")), ElementsAre("value=2Gi?"));
  EXPECT_THAT(of(variable("HEAP_BYTES", "1073741824")), ElementsAre("value=1Gi?"));
  EXPECT_THAT(of(variable("FLINK_PROPERTIES", "taskmanager.memory.process.size: 4g")),
              ElementsAre("default heap=25%?", "Flink process size=4Gi?"));
  EXPECT_THAT(of(variable("HEAP_DUMP", "1")), IsEmpty());
  EXPECT_EQ(memory_in(container(variable("SHOP_MIN_HEAP", "1g"))).settings.at(0).use,
            MemorySetting::Use::kAtStart);
}

TEST(Runtimes, ATeamsOwnImageAndStartScriptAreSearched) {
  const std::string files = config_map(
      "files", R"(run.sh: "mkdir -m 755 /d\nexec java -Xmx3g", pg: "shared_buffers = 1GB")");
  const auto of = [&](const std::string& fields, const std::string& key) {
    return container(fields + ", volumeMounts: [{name: v, mountPath: /c}]",
                     "{name: v, configMap: {name: files, items: [{key: " + key + ", path: p}]}}");
  };
  const std::string database = of("image: own/postgresql-16", "pg");
  EXPECT_THAT(settings_in(database + files), ElementsAre("shared_buffers=1Gi?"));
  EXPECT_THAT(settings_in(of("image: own/postgres_exporter", "pg") + files), IsEmpty());
  EXPECT_THAT(settings_in(of("image: own, args: [sh, /c/run.sh]", "run.sh") + files),
              ElementsAre("-Xmx=3Gi?"));
  EXPECT_THAT(memory_in(database).unknown, HasSubstr("ConfigMap files"));
}

TEST(Runtimes, AMountedPasswordHidesNoSetting) {
  const auto unknown_with = [](const std::string& path) {
    return memory_in(container("image: redis, volumeMounts: [{name: v, mountPath: " + path + "}]",
                               "{name: v, secret: {secretName: s}}"))
        .unknown;
  };
  EXPECT_EQ(unknown_with("/opt/redis/secrets/"), "");
  EXPECT_THAT(unknown_with("/etc/redis"), HasSubstr("Secret s"));
}

TEST(Runtimes, VariablesAreFollowed) {
  const auto heap = [](const std::string& argument) {
    return claim_in(
        container("env: [{name: HEAP, value: '768'}, {name: SIZE, value: '$(HEAP)m'}], "
                  "args: ['" +
                  argument + "']"));
  };
  for (const char* use : {"-Xmx$(HEAP)m", "java -Xmx${HEAP}m", "-Xmx$SIZE", "-Xmx${NO:-768m}"}) {
    EXPECT_EQ(heap(use), 768 * kMi) << use;
  }
  EXPECT_THAT(settings_in(container("env: [{name: GOMEMLIMIT, valueFrom: {resourceFieldRef: "
                                    "{resource: limits.memory}}}]")),
              ElementsAre("GOMEMLIMIT=100%"));
}

TEST(Runtimes, ConfigMapsGiveVariablesInKubernetesOrder) {
  const std::string maps = config_map("a", "JAVA_OPTS: -Xmx3g, MEMLIMIT: 1GiB, size: 5g") +
                           config_map("b", "JAVA_OPTS: -Xmx2g");
  const auto of = [&](const std::string& fields) { return claim_in(container(fields) + maps); };
  const std::string both = "envFrom: [{configMapRef: {name: a}}, {configMapRef: {name: b}}]";
  EXPECT_EQ(of(both), 2 * kGi);
  EXPECT_EQ(of(both + ", " + variable("JAVA_OPTS", "-Xmx1g")), kGi);
  EXPECT_EQ(of("envFrom: [{prefix: GO, configMapRef: {name: a}}], " + variable("GOJAVA_OPTS", "")),
            kGi);
  EXPECT_EQ(of("env: [{name: H, valueFrom: {configMapKeyRef: {name: a, key: size}}}], args: "
               "['-Xmx$(H)']"),
            5 * kGi);
  EXPECT_EQ(of("env: [{name: X_OPTS, valueFrom: {configMapKeyRef: {name: b, key: JAVA_OPTS}}}]"),
            2 * kGi);
  EXPECT_EQ(memory_in(container(both) + maps).unknown, "");
}

TEST(Runtimes, MountedFilesCountAsFarAsTheyAreMounted) {
  const std::string files = config_map(
      "conf", R"(redis.conf: "# maxmemory 9gb\nmaxmemory-policy noeviction\nmaxmemory 2gb\n",
                 big.conf: "maxmemory 4gb", pg: "shared_buffers = '3 GB' # a quarter",
                 my.cnf: "[mysqld]\ninnodb_buffer_pool_size=1G\n;innodb_buffer_pool_size=9G")");
  const auto of = [&](const std::string& image, const std::string& key) {
    return claim_in(container("image: " + image + ", volumeMounts: [{name: v, mountPath: /c, " +
                                  "subPath: " + key + "}]",
                              "{name: v, configMap: {name: conf}}") +
                    files);
  };
  EXPECT_EQ(of("redis", "redis.conf"), 2 * kGi);
  EXPECT_EQ(of("postgres", "pg"), 3 * kGi);
  EXPECT_EQ(of("mariadb", "my.cnf"), kGi);
  EXPECT_EQ(of("busybox", "redis.conf"), 0);
}

TEST(Runtimes, OperatorsFieldsAreRead) {
  const auto of = [](const std::string& kind, const std::string& spec) {
    return claim_in("{kind: " + kind + ", metadata: {name: app}, spec: {" + spec + "}}");
  };
  EXPECT_EQ(of("KafkaConnect", "jvmOptions: {-Xms: 1g, -Xmx: 2g}"), 2 * kGi);
  EXPECT_EQ(of("Cluster", "postgresql: {parameters: {shared_buffers: 2GB}}"), 2 * kGi);
  EXPECT_EQ(of("MariaDB", R"(myCnf: "[mariadb]\ninnodb_buffer_pool_size=1024M")"), kGi);
  EXPECT_EQ(of("OpenTelemetryCollector", variable("GOMEMLIMIT", "1GiB")), kGi);
  EXPECT_EQ(
      of("OpenTelemetryCollector", "config: {processors: {memory_limiter: {limit_mib: 512}}}"),
      512 * kMi);
  EXPECT_EQ(claim_in("{kind: MariaDB, metadata: {name: app}, spec: {myCnfConfigMapKeyRef: {name: "
                     "c, key: k}}}\n" +
                     config_map("c", "k: innodb_buffer_pool_size=3G")),
            3 * kGi);
  EXPECT_EQ(of("KafkaConnect", "other: {resources: {}, jvmOptions: {-Xmx: 2g}}"), 0);
}

TEST(Runtimes, WhatCannotBeReadIsUnknown) {
  const auto from_secret = [](const std::string& name) {
    return "env: [{name: " + name + ", valueFrom: {secretKeyRef: {name: s, key: k}}}]";
  };
  const std::string all_secret = "envFrom: [{secretRef: {name: s}}]";
  // The fields, and whether it may be something that is taken at start.
  const std::pair<std::string, bool> cases[] = {
      {all_secret, false},
      {"envFrom: [{configMapRef: {name: absent}}]", false},
      {"image: postgres, " + all_secret, false},
      {"command: [java, -Xmx1g], " + all_secret, false},
      {"command: [java], " + all_secret, true},
      {from_secret("JAVA_TOOL_OPTIONS"), true},
      {from_secret("GOMEMLIMIT"), false},
      {variable("JAVA_OPTS", "${JVM_SETTINGS}"), true},
      {"args: ['-Xmx${HEAP}']", false},
      {variable("GOMEMLIMIT", "9223372036854775807"), false},
      {variable("MAX_HEAP_SIZE", "1073741824"), true},
      {from_secret("SHOP_HEAP"), true},
      {"args: ['-Xms$((ALL / 2))m']", true},
      {"env: [{name: A, value: $(B)}, {name: B, value: $(A)}], args: [-Xmx$(A)]", false},
      {"command: [sh, -c, 'java $JAVA_OPTS -jar a.jar']", false},
      {"image: mysql, volumeMounts: [{name: v, mountPath: /etc/mysql/conf.d}]", true},
      {"volumeMounts: [{name: m, mountPath: /tmp}]", false},
  };
  for (const auto& [fields, at_start] : cases) {
    const RuntimeMemory memory = memory_in(container(
        fields, "{name: v, secret: {secretName: s}}, {name: m, emptyDir: {medium: Memory}}"));
    EXPECT_THAT(memory.unknown, Not(IsEmpty())) << fields;
    EXPECT_EQ(memory.start_is_unknown, at_start) << fields;
  }
  EXPECT_EQ(memory_in(container("command: [java], " + from_secret("DB_PASSWORD"))).unknown, "");
}

TEST(Runtimes, AnotherContainersSettingIsOnlyAssumed) {
  const std::string shared =
      "envFrom: [{configMapRef: {name: all}}], resources: {limits: {memory: ";
  const std::string yaml =
      pod("containers: [{name: a, " + shared + "4Gi}}}, {name: b, " + shared + "64Mi}}}]") +
      config_map("all", "JAVA_OPTS: -Xmx3g");
  EXPECT_EQ(claim_in(yaml, 0), 3 * kGi);
  EXPECT_EQ(claim_in(yaml, 1), 0);
  EXPECT_THAT(
      settings_in(container("image: redis, args: [redis-cli, config, set, maxmemory, 3gb]")),
      ElementsAre("maxmemory=3Gi?"));
}

TEST(Runtimes, TwoConfigMapsOfOneNameThatDifferAreUnknown) {
  const std::string user = container("envFrom: [{configMapRef: {name: a}}]");
  const std::string small = config_map("a", "JAVA_OPTS: -Xmx1g");
  EXPECT_EQ(claim_in(user + small + small), kGi);
  EXPECT_THAT(memory_in(user + small + config_map("a", "JAVA_OPTS: -Xmx8g")).unknown,
              HasSubstr("ConfigMap a"));
}

TEST(Runtimes, OnlyConfigMapsThatCanMatterAreWanted) {
  Inventory inventory;
  parse_yaml_documents(
      container("env: [{name: COLOUR, valueFrom: {configMapKeyRef: {name: looks, key: k}}}], "
                "envFrom: [{configMapRef: {name: all}}], volumeMounts: [{name: v, mountPath: /c}]",
                "{name: v, configMap: {name: files}}"),
      "test", [&](const Doc& object) { add_object(inventory, object); });
  EXPECT_THAT(wanted_config_maps(inventory), ElementsAre(Pair("default", "all")));
}

std::string spellings_of(const Runtime& runtime, bool at_start) {
  if (!runtime.runs_on.empty()) return fmt::format("As {}", runtime.runs_on);
  std::vector<std::string> all;
  for (const RuntimeOption& option : runtime.options) {
    if ((option.use == MemorySetting::Use::kAtStart) != at_start) continue;
    const bool is_hex = option.unit == SizeUnit::kHexBytes || option.unit == SizeUnit::kHexPercent;
    for (const std::string_view spelling : option.spellings) {
      all.push_back(fmt::format("`{}`{}", spelling, is_hex ? " (hex)" : ""));
    }
  }
  return join(all, ", ");
}

std::string defaults_of(const Runtime& runtime) {
  std::vector<std::string> all;
  for (const MemorySetting& one : runtime.defaults) {
    all.push_back((one.bytes ? memory_quantity(*one.bytes)
                             : fmt::format("{:g}% of the limit", *one.percent_of_limit)) +
                  (one.use == MemorySetting::Use::kAtStart ? " at start" : ""));
  }
  return join(all, "; ");
}

TEST(RuntimeReference, IsCurrent) {
  const std::string marker =
      "<!-- Generated: SNUG_UPDATE_DOCS=1 build/unit_tests --gtest_filter='RuntimeReference.*' "
      "-->\n";
  std::string table =
      "\n| runtime | may grow to | takes at start | with no setting |\n|---|---|---|---|\n";
  for (const Runtime& runtime : runtimes()) {
    if (!runtime.options.empty() && runtime.options[0].name == kSizeFlag) continue;
    table += fmt::format("| {} | {} | {} | {} |\n", runtime.name, spellings_of(runtime, false),
                         spellings_of(runtime, true), defaults_of(runtime));
  }
  const std::string path = source_path("docs/reference/runtimes.md");
  const std::string page = read_file(path);
  const std::size_t start = page.find(marker);
  const std::size_t end = page.find("\n<!-- End of the generated table -->", start);
  ASSERT_NE(end, std::string::npos) << "The markers around the table are gone";
  const std::string current = page.substr(0, start) + marker + table + page.substr(end);
  if (!environment("SNUG_UPDATE_DOCS").empty()) write_file(path, current);
  EXPECT_EQ(read_file(path), current) << "SNUG_UPDATE_DOCS=1 rewrites it";
}

}  // namespace snug::kube_memory_test
