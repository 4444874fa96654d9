// Faults that a real API server cannot be made to have. tests/watch_test.cc has the real one.

#include "cluster/watch/mirror.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <future>
#include <mutex>

#include "base/os/files.h"
#include "base/text.h"
#include "cluster/watch/mirrored_source.h"
#include "support/error_of.h"
#include "support/server_process.h"
#include "support/stand_in.h"
#include "support/temp_folder.h"

namespace snug::mirror_test {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kPods = "/api/v1/pods";
constexpr const char* kKilled =
    R"("status":{"containerStatuses":[{"name":"app","lastState":{"terminated":)"
    R"({"reason":"OOMKilled","finishedAt":"2026-01-01T00:00:00Z"}}}]})";

std::string pod(const std::string& name, int version, const std::string& more = R"("spec":{})") {
  return fmt::format(
      R"({{"metadata":{{"name":"{}","namespace":"shop","resourceVersion":"{}"}},{}}})", name,
      version, more);
}

std::string event(const char* type, const std::string& object) {
  return fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, object);
}

StandInReply error_event(int code, const char* message = "no") {
  return {.body = event("ERROR", fmt::format(R"({{"code":{},"message":"{}"}})", code, message))};
}

StandInReply stays_open(const std::string& events = "\n") {
  return {.body = events, .delivery = Delivery::kStall};
}

// An API server on which only pods can be watched, since each open watch takes one of its threads.
class MirrorFaults : public testing::Test {
 protected:
  using Answer = std::optional<StandInReply>;

  struct Script {
    std::vector<std::string> pods{pod("a", 10)};
    int version = 10;
    std::deque<StandInReply> watches;  // After these, a watch stays open.
    std::function<Answer(const SeenRequest&)> first;
  };

  void change(const std::function<void(Script&)>& edit) {
    const std::lock_guard lock(mutex);
    edit(script);
  }

  StandInReply answer(const SeenRequest& request) {
    const std::lock_guard lock(mutex);
    if (const Answer own = script.first ? script.first(request) : std::nullopt) return *own;
    if (request.path != kPods) return {.body = R"({"items":[],"groups":[]})"};
    if (request.parameter("watch").empty()) {
      return {.body = fmt::format(R"({{"metadata":{{"resourceVersion":"{}"}},"items":[{}]}})",
                                  script.version, join(script.pods, ","))};
    }
    if (script.watches.empty()) return stays_open();
    StandInReply reply = script.watches.front();
    script.watches.pop_front();
    return reply;
  }

  // Each is the resourceVersion of a watch of pods, or "list".
  std::vector<std::string> asked() const {
    std::vector<std::string> all;
    for (const SeenRequest& request : server->requests()) {
      if (request.path != kPods || request.parameter("limit") == "1") continue;
      all.push_back(request.parameter("watch").empty() ? "list"
                                                       : request.parameter("resourceVersion"));
    }
    return all;
  }
  void wait_for_requests(std::size_t count) const {
    wait_until("requests", [&] { return asked().size() >= count; });
  }

  // Only a login needs TLS, which is slow.
  void connect(const std::string& user = "", Seconds request_timeout = 0) {
    static const Certificate certificate = make_certificate();
    mirror.reset();
    folder.write("ca.crt", certificate.pem);
    server = std::make_unique<StandIn>(
        [this](const SeenRequest& seen) { return answer(seen); },
        user.empty() ? std::nullopt : std::optional(StandInTls{certificate}));
    const std::string config = folder.write("config", fmt::format(R"(current-context: dev
contexts: [{{name: dev, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: "{}", certificate-authority: ca.crt}}}}]
users: [{{name: u, user: {{{}}}}}])",
                                                                  server->url(), user));
    const Log log = [this](LogLevel, std::string_view what, const Doc&) {
      const std::lock_guard lock(mutex);
      logged.emplace_back(what);
    };
    mirror.emplace(ClusterOptions{config, "", request_timeout}, log, timing);
  }

  Inventory read(Extras extras = {}) {
    Scope scope;
    warnings = {};
    return mirror->inventory(scope, warnings, extras);
  }
  std::vector<std::string> pod_names() {
    std::vector<std::string> names;
    for (const Pod& one : read().pods) names.push_back(one.meta.name);
    return names;
  }
  void wait_for_log(const char* what) {
    wait_until(what, [&] {
      const std::lock_guard lock(mutex);
      return has(logged, what);
    });
  }

  TempFolder folder;
  WatchTiming timing{
      .first_pause = 10ms, .longest_pause = 50ms, .catching_up = 200ms, .patience = 60s};
  std::mutex mutex;
  Script script;
  std::vector<std::string> logged;
  Warnings warnings;
  std::unique_ptr<StandIn> server;
  std::optional<Mirror> mirror;
};

TEST_F(MirrorFaults, EventsAndBookmarksMoveTheNextWatchOn) {
  const std::string big = fmt::format(R"("padding":"{}")", std::string(200'000, 'x'));
  script.watches = {{.body = event("ADDED", pod("c", 11, big)) + event("ADDED", pod("b", 12)) +
                             event("DELETED", pod("a", 13, kKilled))},
                    {.body = event("BOOKMARK", pod("", 99))}};
  connect();
  EXPECT_THAT(server->requests(), IsEmpty());
  read();
  wait_for_requests(4);
  EXPECT_THAT(pod_names(), ElementsAre("b", "c"));
  EXPECT_THAT(asked(), ElementsAre("list", "10", "13", "99"));
  EXPECT_THAT(warnings.messages, IsEmpty());
  EXPECT_THAT(mirror->take_witnessed().kills, SizeIs(1));
  for (const SeenRequest& request : server->requests()) {
    if (request.parameter("watch").empty()) continue;
    EXPECT_EQ(request.parameter("allowWatchBookmarks"), "true");
    EXPECT_THAT(parse_integer(request.parameter("timeoutSeconds")).value_or(0),
                AllOf(testing::Ge(300), testing::Le(600)));
  }
}

TEST_F(MirrorFaults, AWatchThatCannotGoOnIsFollowedByAListWhoseKillsCount) {
  const std::string too_large = "Too large resource version: 10, current: 5";
  const std::pair<const char*, StandInReply> faults[] = {
      {"410", {410}},
      {"410 in the stream", error_event(410)},
      {"500 in the stream", error_event(500)},
      {"too large", {504, too_large}},
      {"too large in the stream", error_event(504, too_large.c_str())},
      {"not JSON", stays_open("{]\n")},
      {"not an event", stays_open("{\"items\":[]}\n")}};
  for (const auto& [name, fault] : faults) {
    SCOPED_TRACE(name);
    mirror.reset();
    change([&, reply = fault](Script& all) {
      all = {.watches = {reply}, .first = [this](const SeenRequest& request) {
               if (!request.parameter("watch").empty()) {
                 script.pods = {pod("b", 20, kKilled)};
                 script.version = 20;
               }
               return Answer();
             }};
    });
    connect();
    read();
    wait_for_requests(4);
    EXPECT_THAT(mirror->take_witnessed().kills, SizeIs(1));
    EXPECT_THAT(pod_names(), ElementsAre("b"));
    EXPECT_THAT(asked(), ElementsAre("list", "10", "list", "20"));
  }
}

TEST_F(MirrorFaults, AWatchThatBreaksResumesWithNoList) {
  const std::string added = event("ADDED", pod("b", 11));
  const std::pair<const char*, StandInReply> faults[] = {
      {"429", {.status = 429, .headers = {{"Retry-After", "1"}}}},
      {"429 in the stream", error_event(429)},
      {"503", {503}},
      {"ends at once", {}},
      {"a reset", {.delivery = Delivery::kReset}},
      {"a login page", {200, "<html>\n", "text/html"}},
      {"cut in a line", {.body = added, .cut_after = 30}},
      {"ends in a line", {.body = added.substr(0, 30)}}};
  for (const auto& [name, fault] : faults) {
    SCOPED_TRACE(name);
    mirror.reset();
    change([&, reply = fault](Script& all) { all = {.watches = {reply, stays_open(added)}}; });
    connect();
    read();
    wait_for_requests(3);
    wait_until("the new pod", [&] { return pod_names().size() == 2; });
    EXPECT_THAT(asked(), ElementsAre("list", "10", "10"));
  }
}

TEST_F(MirrorFaults, ASilentWatchIsOpenedAnewAndSoIsOneThatGetsNoAnswer) {
  timing.longest_silence = 300ms;
  script.watches = {stays_open(event("ADDED", pod("b", 11))), {.delivery = Delivery::kSilence}};
  script.version = 11;
  connect("", /*request_timeout=*/3);
  read();
  wait_for_requests(4);
  EXPECT_EQ(std::ranges::count(asked(), "list"), 1);
}

TEST_F(MirrorFaults, AServerThatIsBehindTheWatchIsListedAgain) {
  script.watches = {{.body = event("ADDED", pod("lost", 500))}, {503}};
  connect();
  read();
  wait_for_requests(5);
  EXPECT_THAT(asked(), ElementsAre("list", "10", "500", "list", "10"));
  EXPECT_THAT(pod_names(), ElementsAre("a"));
}

TEST_F(MirrorFaults, AKindThatMayNotBeWatchedIsListedAtEachRead) {
  script.watches = {{403}, {403}};
  connect();
  read();
  wait_for_log("watch refused");
  change([](Script& all) { all.pods.push_back(pod("b", 11)); });
  EXPECT_THAT(pod_names(), ElementsAre("a", "b"));
  EXPECT_THAT(warnings.messages, IsEmpty());
  wait_for_requests(4);
  read();
  wait_for_requests(6);
  read();
  EXPECT_THAT(asked(), ElementsAre("list", "10", "list", "10", "list", "10")) << "now it may";
}

TEST_F(MirrorFaults, AWatchThatHadWorkedOutlastsAStartingServersRefusals) {
  timing.longest_silence = 300ms;
  int refusals = 0;
  script.watches = {stays_open(), {403}, stays_open(event("ADDED", pod("b", 11, kKilled)))};
  script.version = 11;
  script.first = [&](const SeenRequest& request) -> Answer {
    if (request.parameter("limit") == "1" && ++refusals == 1) return StandInReply{403};
    return std::nullopt;
  };
  connect();
  read();
  wait_until("the kill", [&] { return !mirror->take_witnessed().kills.empty(); });
  mirror.reset();
  EXPECT_EQ(std::ranges::count(asked(), "list"), 1);
  server.reset();
}

TEST_F(MirrorFaults, ANewTokenInTheKubeconfigIsUsedOnlyForTheSameServer) {
  timing.patience = 0s;
  script.first = [](const SeenRequest& request) -> Answer {
    if (request.header("Authorization") == "Bearer new") return std::nullopt;
    return StandInReply{401};
  };
  connect("token: old");
  const auto rewrite = [&](const std::string& from, const std::string& to) {
    std::string config = read_file(folder.path("config"));
    folder.write("config", config.replace(config.find(from), from.size(), to));
  };
  rewrite("token: old", "token: new");
  rewrite(server->url(), server->url() + "/another");
  EXPECT_THAT(error_of([&] { read(); }), HasSubstr("refused the login"));
  rewrite("/another", "");
  EXPECT_THAT(pod_names(), ElementsAre("a"));
}

TEST_F(MirrorFaults, ARotatedTokenIsUsedAfterA401) {
  folder.write("token", "old");
  script.first = [this](const SeenRequest& request) -> Answer {
    if (request.parameter("watch").empty() || request.header("Authorization") == "Bearer new") {
      return std::nullopt;
    }
    folder.write("token", "new");
    return StandInReply{401};
  };
  script.watches = {stays_open(event("ADDED", pod("b", 11)))};
  connect("tokenFile: token");
  // A read in between might list, and so hide whether the watch came back.
  read();
  wait_for_requests(3);
  EXPECT_THAT(asked(), ElementsAre("list", "10", "10"));
  wait_until("the new pod", [&] { return pod_names().size() == 2; });
}

TEST_F(MirrorFaults, ALoginProgramThatFailedIsRunAgain) {
  timing.patience = 50ms;
  folder.write_script("login", fmt::format("cat {} 2>/dev/null", folder.path("credential")));
  connect("exec: {command: ./login, apiVersion: client.authentication.k8s.io/v1beta1}");
  EXPECT_THAT(error_of([&] { read(); }), HasSubstr("login program"));
  folder.write("credential", R"({"apiVersion": "client.authentication.k8s.io/v1beta1",
                                 "kind": "ExecCredential", "status": {"token": "t"}})");
  wait_until("a read", [&] { return error_of([&] { read(); }) == "no error"; });
}

TEST_F(MirrorFaults, WhileTheServerIsAwayTheLastObjectsShowTheirAge) {
  const auto away = [](const SeenRequest&) { return StandInReply{501, "gone"}; };
  timing.longest_silence = 300ms;
  timing.patience = 1s;
  script.first = away;
  connect();
  EXPECT_THAT(error_of([&] { read(); }), HasSubstr("gone"));
  change([](Script& all) { all.first = nullptr; });
  read({.managers = true});

  change([](Script& all) { all.first = [](const SeenRequest&) { return StandInReply{503}; }; });
  wait_for_log("watch lost");
  const Timestamp lost_by = now();
  wait_until("the next second", [&] { return now() > lost_by; });
  const std::size_t before = server->requests().size();
  EXPECT_THAT(read({.managers = true}).pods, SizeIs(1));
  EXPECT_TRUE(warnings.incomplete);
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("its objects are as they were at")));
  EXPECT_LE(mirror->current_as_of(), lost_by);
  const std::vector<SeenRequest> requests = server->requests();
  for (std::size_t i = before; i < requests.size(); ++i) {
    EXPECT_THAT(requests[i].path, testing::AnyOf("/apis", kPods));
  }

  change([](Script& all) { all = {.watches = {stays_open(event("ADDED", pod("b", 11)))}}; });
  wait_for_log("watch restored");
  wait_until("a whole read", [&] { return pod_names().size() == 2 && !warnings.incomplete; });
  EXPECT_GT(mirror->current_as_of(), lost_by);
}

TEST_F(MirrorFaults, AFailedListKeepsOldPodsButNoOldAutoscalers) {
  script.watches = {{403}};
  connect();
  read();
  wait_for_log("watch refused");
  change([](Script& all) {
    all.first = [](const SeenRequest& request) -> Answer {
      if (request.path == kPods || contains(request.path, "autoscalers")) return StandInReply{501};
      return std::nullopt;
    };
  });
  const Inventory partly = read();
  EXPECT_THAT(partly.pods, SizeIs(1));
  EXPECT_THAT(partly.unread_autoscalers, SizeIs(1));
  EXPECT_TRUE(warnings.incomplete);
  EXPECT_THAT(warnings.messages,
              AllOf(Contains(HasSubstr("pods failed, so those are as they were")),
                    Contains(HasSubstr("an HPA could scale"))));

  change([](Script& all) { all.first = [](const SeenRequest&) { return StandInReply{501}; }; });
  EXPECT_THAT(read().unread_autoscalers, SizeIs(1)) << "an outage lifts no hold";
  change([](Script& all) { all.first = nullptr; });
  EXPECT_THAT(read().unread_autoscalers, IsEmpty());
  EXPECT_FALSE(warnings.incomplete);
}

TEST_F(MirrorFaults, ManyConfigMapsTakeTurns) {
  constexpr std::size_t kCount = MirroredSource::kConfigMapsEachRead + 1;
  std::vector<std::string> imports;
  for (std::size_t i = 0; i < kCount; ++i) {
    imports.push_back(fmt::format(R"({{"configMapRef":{{"name":"m{}"}}}})", i));
  }
  script.pods = {pod("a", 10,
                     fmt::format(R"("spec":{{"containers":[{{"image":"java","envFrom":[{}]}}]}})",
                                 join(imports, ",")))};
  connect();
  const auto gets = [&] {
    EXPECT_THAT(read().config_maps.read, SizeIs(kCount));
    return static_cast<std::size_t>(std::ranges::count_if(
        server->requests(),
        [](const SeenRequest& request) { return contains(request.path, "/configmaps/"); }));
  };
  EXPECT_EQ(gets(), kCount);
  EXPECT_THAT(gets(), AllOf(testing::Gt(kCount), testing::Lt(2 * kCount)));
  EXPECT_EQ(gets(), 2 * kCount);
}

TEST_F(MirrorFaults, StoppingEndsARequestToASilentServer) {
  script.first = [](const SeenRequest&) { return StandInReply{.delivery = Delivery::kSilence}; };
  connect("", /*request_timeout=*/kHour);
  auto reading = std::async(std::launch::async, [&] { return error_of([&] { read(); }); });
  wait_until("the request", [&] { return !server->requests().empty(); });
  mirror->stop();
  // The stand-in would end it after a minute, with another error.
  EXPECT_THAT(reading.get(), HasSubstr("sent nothing"));
  EXPECT_THAT(server->requests(), SizeIs(1));
}

}  // namespace snug::mirror_test
