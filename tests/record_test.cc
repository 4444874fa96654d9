// snug record on the real API server. metrics-server needs kubelets, so a stand-in in front of the
// API server plays the metrics API.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>
#include <mutex>

#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "live_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::record_test {

using testing::HasSubstr;

constexpr const char* kHeader =
    "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";

class RecordTest : public LiveTest {
 protected:
  void SetUp() override {
    LiveTest::SetUp();
    if (IsSkipped()) return;
    front_.emplace(
        [this](const SeenRequest& request) {
          if (!contains(request.path, "/metrics.k8s.io/")) {
            return forward(request, cluster->url(), cluster->certificate().pem);
          }
          const std::lock_guard lock(mutex_);
          ++asked;
          if (request.header("Authorization") != "Bearer " + valid_token_) return StandInReply{401};
          return StandInReply{200, to_json(Doc::map({{"items", items_}}))};
        },
        StandInTls{cluster->certificate()});
    kubeconfig = cluster->kubeconfig_for(Cluster::kAdminToken, space, front_->url());
  }

  void log_in(const std::string& token) {
    write_file(kubeconfig, read_file(cluster->kubeconfig_for(token, space, front_->url())));
  }

  void accept_only(const std::string& token) {
    const std::lock_guard lock(mutex_);
    valid_token_ = token;
  }

  void serve(const std::vector<std::string>& pods, Timestamp at, const char* cpu = "200123456n",
             const char* memory = "307200Ki") {
    const Doc container =
        Doc::map({{"name", "app"}, {"usage", Doc::map({{"cpu", cpu}, {"memory", memory}})}});
    const std::lock_guard lock(mutex_);
    items_ = Doc::list();
    for (const std::string& pod : pods) {
      items_.push(Doc::map({{"metadata", Doc::map({{"name", pod}, {"namespace", space}})},
                            {"timestamp", format_rfc3339(at)},
                            {"containers", Doc::list({container})}}));
    }
  }

  std::string line(Timestamp at, const std::string& workload, const std::string& pod) const {
    return fmt::format("{},{},{},{},app,0.200123,314572800\n", at, space, workload, pod);
  }

  // `setup` is shell commands that come first.
  SnugResult record(const Arguments& flags, const std::string& setup = ":") const {
    return {
        run_program({Arguments{"sh", "-c", setup + "; exec \"$@\"", "sh", built_path("snug"),
                               "record", "-o", "json", "--kubeconfig", kubeconfig, "--out", file} +
                     flags})
            .value()};
  }

  // The next round would come after the end.
  SnugResult record_once(const Arguments& flags = {}, const std::string& setup = ":") const {
    return record(Arguments{"--duration", "1s", "--interval", "1h"} + flags, setup);
  }

  // Records while `meanwhile` runs, and then sends the signal.
  SnugResult record_during(const std::function<void()>& meanwhile, int signal) {
    const std::string pid_file = folder.path("pid");
    auto result = std::async(std::launch::async, [&] {
      return record({"--interval", "1s", "--duration", "2m"}, "echo $$ >" + pid_file);
    });
    await_round();
    meanwhile();
    kill(std::stoi(read_file(pid_file)), signal);
    return result.get();
  }

  // One that began after this call has ended.
  void await_round() {
    const int before = asked;
    wait_until("a round", [&] { return asked >= before + 2; });
  }

  TempFolder folder;
  std::string file = folder.path("usage.csv");
  std::string kubeconfig;
  std::atomic<int> asked = 0;

 private:
  std::mutex mutex_;
  Doc items_ = Doc::list();
  std::string valid_token_ = Cluster::kAdminToken;
  std::optional<StandIn> front_;
};

TEST_F(RecordTest, WritesEachSampleOnceAndJoinsPodsThatComeLater) {
  const std::string api = start_api();
  serve({api}, kEnd);
  std::string job;
  const SnugResult result = record_during(
      [&] {
        expect_refusal(record_once(), {"another snug record", file});
        const std::string spec = std::string("restartPolicy: Never, ") + kOneContainer;
        create("batch/v1", "CronJob", "nightly",
               "schedule: '0 0 1 1 *', suspend: true, jobTemplate: {spec: {" +
                   pod_template("nightly", spec) + "}}");
        cluster->kubectl({"create", "job", "run", "--from=cronjob/nightly", "-n", space});
        job = cluster->wait_for_pods(space, 2).at(1);
        serve({api, job, "api-7d9f8b6c5d-x2k4p", "unknown"}, kEnd + 15);
        await_round();
      },
      SIGTERM);
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_EQ(read_file(file), kHeader + line(kEnd, "api", api) + line(kEnd + 15, "api", api) +
                                 line(kEnd + 15, "nightly", job) +
                                 line(kEnd + 15, "api", "api-7d9f8b6c5d-x2k4p"));
  EXPECT_EQ(number_at(result.json(), "recording.rows_added"), 4);
}

TEST_F(RecordTest, AnExpiredLoginIsAGapUntilTheUserLogsInAgain) {
  const std::string api = start_api();
  const std::string token =
      cluster->token_with_role(space, "[{apiGroups: ['*'], resources: ['*'], verbs: [list]}]");
  serve({api}, kEnd);
  const SnugResult result = record_during(
      [&] {
        accept_only(token);
        serve({api}, kEnd + 15);
        await_round();
        serve({api}, kEnd + 30);
        log_in(token);
        await_round();
      },
      SIGHUP);
  EXPECT_EQ(result.status, 3) << result.errors;
  EXPECT_THAT(to_json(result.json()["warnings"]), HasSubstr("refused the login"));
  EXPECT_EQ(read_file(file), kHeader + line(kEnd, "api", api) + line(kEnd + 30, "api", api));
}

TEST_F(RecordTest, ResumesAfterACutRowAndRecommendReadsTheFile) {
  const std::string api = start_api();
  std::string whole = kHeader;
  for (Timestamp at = kLastDay.start; at < kEnd; at += kMinute) whole += line(at, "api", api);
  const std::string last = line(kEnd, "api", api);
  write_file(file, whole + last.substr(0, last.size() - 4));
  serve({api}, kEnd);
  EXPECT_THAT(record_once().errors, HasSubstr("was cut"));
  EXPECT_EQ(number_at(record_once().json(), "recording.rows_added"), 0);
  EXPECT_EQ(read_file(file), whole + last);

  serve({api}, kEnd + kMinute, "200m", "400Mi");
  EXPECT_EQ(record_once().status, 0);
  const SnugResult advice = run_snug({"recommend", "-o", "json", "--usage", file, "--kubeconfig",
                                      cluster->kubeconfig(), "-n", space});
  EXPECT_EQ(advice.status, 0) << advice.errors;
  expect_sized_for(row(advice.json(), "api/app"), 200, 400);
}

TEST_F(RecordTest, KeepsToTheSelectorAndLeavesAnImpossibleValueEmpty) {
  create_deployment("api");
  create_deployment("web");
  const std::vector<std::string> pods = cluster->run_pods(space, 2);
  serve(pods, kEnd, "18446744073709551615n");
  EXPECT_EQ(record_once({"-A", "-l", "app=web"}).status, 0);
  EXPECT_EQ(read_file(file),
            fmt::format("{}{},{},web,{},app,,314572800\n", kHeader, kEnd, space, pods.at(1)));
}

TEST_F(RecordTest, AFullDiskLeavesWholeRows) {
  const std::string api = start_api();
  std::string whole = kHeader;
  const std::size_t length = line(kEnd, "api", api).size();
  constexpr std::size_t kBlock = 512;
  for (int i = 1; whole.size() + length <= kBlock; ++i) whole += line(kEnd - i, "api", api);
  write_file(file, whole);
  serve({api}, kEnd);
  expect_refusal(record_once({}, "ulimit -f 1"), {"cannot write " + file});
  EXPECT_EQ(read_file(file), whole);
}

TEST_F(RecordTest, LeavesAFileThatItCannotAddToAlone) {
  const std::string rows = kHeader + line(kEnd, "api", "api-0");
  for (const std::string& content :
       {std::string("my notes"), rows + "Total", rows + "Total\n", rows + "1,2\n",
        std::string("timestamp;namespace;workload;pod;container;cpu_cores;memory_bytes\n")}) {
    write_file(file, content);
    expect_refusal(record_once(), {file});
    EXPECT_EQ(read_file(file), content);
  }
  EXPECT_EQ(asked, 0);
}

TEST_F(RecordTest, AFaultAtTheStartEndsItAndLeavesNoFile) {
  expect_refusal(record({"--kubeconfig", cluster->kubeconfig()}), {"metrics-server"});
  expect_refusal(record_once(), {"nothing was recorded"});
  accept_only("another");
  expect_refusal(record({}), {"refused the login"});
  expect_refusal(record({"--interval", "2h"}), {"at most 1h"});
  EXPECT_NE(access(file.c_str(), F_OK), 0);
}

}  // namespace snug::testbed::record_test
