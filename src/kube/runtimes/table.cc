// A row for each runtime; table.h explains the fields. To add one, add its row and a case in
// memory_test.cc. That test also writes the table of docs/reference/runtimes.md.

#include "kube/runtimes/table.h"

#include <utility>

namespace snug {
namespace {

using enum MemorySetting::Use;
using enum SizeUnit;

constexpr std::string_view kStart = "start";

Runtime with_fixed_heap(std::string_view name, std::vector<Word> images, Bytes heap) {
  return {.name = name,
          .runs_on = kJvm,
          .images = std::move(images),
          .defaults = {{.name = "default heap", .use = kAtStart, .bytes = heap}}};
}

Runtime jvm() {
  // Start scripts turn each of these into both -Xms and -Xmx.
  const std::vector<std::string_view> fixed_heaps{
      "MAX_HEAP_SIZE", "ES_HEAP_SIZE",  "ELASTICSEARCH_HEAP_SIZE", "OPENSEARCH_HEAP_SIZE",
      "SOLR_HEAP",     "ZOO_HEAP_SIZE", "LOGSTASH_HEAP_SIZE"};
  return {
      .name = kJvm,
      .images = {"*jdk*",      "*jre*",     "java",    "java1*",   "java2*",  "*temurin*",
                 "*corretto*", "*tomcat*",  "jetty",   "wildfly",  "jenkins", "cp-kafka*",
                 "*zookeeper", "cassandra", "pulsar*", "trino",    "flink",   "spark",
                 "neo4j",      "sonarqube", "nexus3",  "*semeru*", "*zulu*",  "*liberica*",
                 "maven",      "gradle",    "druid"},
      .programs = {"java", "*.jar", "catalina.sh"},
      .variables = {"JAVA_HOME", "SPRING_PROFILES_ACTIVE", "BPL_JVM_*"},
      .option_variables = {"*JAVA*", "*JVM*", "*HEAP*", "CATALINA_OPTS", "PULSAR_MEM",
                           "BOOKIE_MEM"},
      .hints = {"*elasticsearch*", "*opensearch*", "*kafka*", "*presto*", "*trino*", "*druid*"},
      .config_mounts = {"*jvm*", "*java*", "*trino*", "*presto*", "*cassandra*"},
      .options =
          {{kJvmHeap, kBytes, {"-Xmx", "-mx", "-XX:MaxHeapSize"}},
           {kJvmHeap, kMebibytes, fixed_heaps},
           {kJvmHeap,
            kMebibytes,
            {"JVM_XMX", "JAVA_XMX", "DRUID_XMX", "LS_HEAP_SIZE", "HADOOP_HEAPSIZE",
             "HBASE_HEAPSIZE", "JVM_MAXIMUM_MEMORY", "NEO4J_server_memory_heap_max__size",
             "server.memory.heap.max_size"}},
           {kJvmHeapPercent, kPercent, {"-XX:MaxRAMPercentage", "STRIMZI_DYNAMIC_HEAP_PERCENTAGE"}},
           {"MaxRAMFraction", kFraction, {"-XX:MaxRAMFraction"}},
           {"MaxDirectMemorySize", kBytes, {"-XX:MaxDirectMemorySize"}, kPool, "direct"},
           {"-Xms",
            kBytes,
            {"-Xms", "-ms", "-XX:InitialHeapSize", "-XX:MinHeapSize"},
            kAtStart,
            kStart},
           {"-Xms", kMebibytes, fixed_heaps, kAtStart, kStart},
           {"-Xms",
            kMebibytes,
            {"JVM_XMS", "JAVA_XMS", "DRUID_XMS", "JVM_MINIMUM_MEMORY",
             "NEO4J_server_memory_heap_initial__size", "server.memory.heap.initial_size"},
            kAtStart,
            kStart},
           {"InitialRAMPercentage", kPercent, {"-XX:InitialRAMPercentage"}, kAtStart, kStart},
           {"InitialRAMFraction", kFraction, {"-XX:InitialRAMFraction"}, kAtStart, kStart},
           // Strimzi caps it for some programs.
           {"InitialRAMPercentage",
            kPercent,
            {"STRIMZI_DYNAMIC_HEAP_PERCENTAGE"},
            kAtStart,
            kStart,
            true},
           {"MaxRAM", kBytes, {"-XX:MaxRAM"}, kTotal, "all", true},
           // One file serves both of Flink's programs.
           {"Flink process size",
            kBytes,
            {"taskmanager.memory.process.size"},
            kTotal,
            "task",
            true},
           {"Flink process size", kBytes, {"jobmanager.memory.process.size"}, kTotal, "job", true}},
      .defaults = {{.name = "default heap", .percent_of_limit = 25}}};
}

Runtime seastar(std::string_view name, std::vector<Word> programs) {
  return {.name = name,
          .images = programs,
          .programs = std::move(programs),
          .is_server = true,
          .options = {{"--memory", kBytes, {"memory"}, kAtStart}},
          .common_spellings = {"memory"}};
}

}  // namespace

// One that runs on another comes before it.
const std::vector<Runtime>& runtimes() {
  static const std::vector<Runtime> kRows{
      {.name = "Elasticsearch",
       .runs_on = kJvm,
       .images = {"elasticsearch", "elasticsearch-oss"},
       // Half on a data node, and 40% on a small one or one for machine learning.
       .defaults = {{.name = "automatic heap", .percent_of_limit = 40},
                    {.name = "automatic heap", .use = kAtStart, .percent_of_limit = 50}}},
      with_fixed_heap("OpenSearch", {"opensearch"}, kGi),
      with_fixed_heap("Kafka", {"kafka", "cp-kafka"}, kGi),
      with_fixed_heap("Logstash", {"logstash", "logstash-oss"}, kGi),
      with_fixed_heap("Solr", {"solr"}, 512 * kMi),
      // These images and operators choose a heap of their own.
      {.name = "Keycloak",
       .runs_on = kJvm,
       .images = {"keycloak", "keycloak-rhel*"},
       .defaults = {{.name = "default heap", .percent_of_limit = 70},
                    {.name = "default heap", .use = kAtStart, .percent_of_limit = 50}}},
      {.name = "Kafka Connect",
       .runs_on = kJvm,
       .images = {"connect"},
       .defaults = {{.name = "default heap", .percent_of_limit = 75},
                    {.name = "default heap", .use = kAtStart, .percent_of_limit = 75}}},
      jvm(),
      {.name = "Go", .options = {{"GOMEMLIMIT", kBytes, {"GOMEMLIMIT"}, kTotal}}},
      {.name = "Node",
       .images = {"node", "nodejs*"},
       .programs = {"node", "npm", "yarn", "pnpm"},
       .variables = {"NODE_ENV"},
       .option_variables = {"NODE_OPTIONS"},
       .options = {{"--max-old-space-size", kMebibytes, {"max-old-space-size", "max-heap-size"}},
                   {"--max-old-space-size-percentage",
                    kPercent,
                    {"max-old-space-size-percentage"}}},
       .defaults = {{.name = "default heap", .percent_of_limit = 50}}},
      {.name = ".NET",
       .images = {"aspnet", "dotnet*"},
       .programs = {"dotnet"},
       .variables = {"ASPNETCORE_*", "DOTNET_*"},
       .options = {{"GCHeapHardLimit",
                    kHexBytes,
                    {"DOTNET_GCHeapHardLimit", "COMPlus_GCHeapHardLimit"}},
                   {"GCHeapHardLimitPercent",
                    kHexPercent,
                    {"DOTNET_GCHeapHardLimitPercent", "COMPlus_GCHeapHardLimitPercent"}}},
       .defaults = {{.name = "default heap", .percent_of_limit = 75}}},
      {.name = "Redis",
       .images = {"redis", "redis-cluster", "redis-stack*", "valkey", "valkey-cluster", "keydb"},
       .programs = {"redis-server", "valkey-server", "keydb-server"},
       .hints = {"*redis*", "*valkey*", "*keydb*", "6379"},
       .is_server = true,
       .clients = {"redis-cli", "valkey-cli", "redis-sentinel", "valkey-sentinel"},
       .config_mounts = {"*"},
       .options = {{"maxmemory", kRedisBytes, {"maxmemory", "REDIS_MAXMEMORY"}}}},
      {.name = "memcached",
       .images = {"memcached"},
       .programs = {"memcached"},
       .hints = {"*memcache*", "11211"},
       .is_server = true,
       .clients = {"curl"},
       .options = {{"-m", kMebibytes, {"-m", "memory-limit", "MEMCACHED_CACHE_SIZE"}}},
       .common_spellings = {"-m", "memory-limit"},
       .defaults = {{.name = "default cache", .bytes = 64 * kMi}}},
      {.name = "PostgreSQL",
       .images = {"postgres", "postgresql", "postgresql-repmgr", "postgis", "pgvector",
                  "timescaledb*", "spilo*", "crunchy-postgres*"},
       .programs = {"postgres", "patroni"},
       .hints = {"*postgres*", "*pgsql*", "*patroni*", "5432"},
       .is_server = true,
       .clients = {"psql", "pg_isready", "pg_dump"},
       .config_mounts = {"*conf*", "*/etc/postgres*"},
       .options = {{"shared_buffers",
                    kPages,
                    {"shared_buffers", "-B", "POSTGRESQL_SHARED_BUFFERS"},
                    kAtStart}},
       .common_spellings = {"-B"},
       .defaults = {{.name = "default shared_buffers", .use = kAtStart, .bytes = 128 * kMi}}},
      {.name = "MySQL",
       .images = {"mysql", "mysql-server", "mariadb", "mariadb-galera", "percona", "percona-server",
                  "percona-xtradb-cluster"},
       .programs = {"mysqld", "mariadbd"},
       .hints = {"*mysql*", "*mariadb*", "*percona*", "3306"},
       .is_server = true,
       .clients = {"mysql", "mariadb", "mysqldump", "mysqladmin"},
       .config_mounts = {"*conf*", "*cnf*", "*/etc/mysql*"},
       .options = {{"innodb_buffer_pool_size",
                    kBytes,
                    {"innodb_buffer_pool_size", "loose_innodb_buffer_pool_size",
                     "MYSQL_INNODB_BUFFER_POOL_SIZE"},
                    kAtStart}},
       .defaults = {{.name = "default buffer pool", .use = kAtStart, .bytes = 128 * kMi}}},
      {.name = "MongoDB",
       .images = {"mongo", "mongodb", "mongodb-community-server", "mongodb-enterprise-server",
                  "percona-server-mongodb"},
       .programs = {"mongod"},
       .hints = {"*mongo*", "27017"},
       .is_server = true,
       .clients = {"mongosh", "mongo", "mongodump", "mongos"},
       .config_mounts = {"*conf*", "*/etc/mongo*"},
       .options = {{"cacheSizeGB", kGibibytes, {"wiredTigerCacheSizeGB", "cacheSizeGB"}}},
       .defaults = {{.name = "default cache", .percent_of_limit = 50}}},
      {.name = "Varnish",
       .images = {"varnish"},
       .programs = {"varnishd"},
       .hints = {"*varnish*"},
       .is_server = true,
       .clients = {"varnishlog", "varnishncsa"},
       .options = {{"malloc", kBytes, {"malloc", "-smalloc", "VARNISH_SIZE"}},
                   {"Transient", kBytes, {"Transient"}, kPool, "transient"}},
       .common_spellings = {"malloc", "Transient"}},
      seastar("Redpanda", {"redpanda"}),
      seastar("ScyllaDB", {"scylla"}),
      {.name = "the collector",
       .hints = {"*opentelemetry-collector*", "*otelcol*", "*otel-collector*", "otc-container"},
       .options = {{"limit_mib", kMebibytes, {"limit_mib"}, kTotal}}},
      {.name = "the program",
       .is_server = true,
       .options = {{kSizeFlag, kBytes, {kSizeFlag}, kPool, "", true}}},
  };
  return kRows;
}

}  // namespace snug
