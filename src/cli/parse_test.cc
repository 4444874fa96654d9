#include "cli/parse.h"

#include <gmock/gmock.h>

#include "base/os/files.h"
#include "cli/request_flags.h"
#include "cli/shared_flags.h"
#include "support/error_of.h"
#include "support/programs.h"

namespace snug::cli_parse_test {

Request request_of(const Flags& flags) {
  Warnings warnings;
  return request_from(flags, warnings);
}

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Invocation parse(std::string_view line) {
  const auto words = split(line, ' ');
  return parse_arguments("snug", {words.begin(), words.end()});
}

Request sources(const std::string& flags) { return request_of(parse("recommend " + flags).flags); }

TEST(Parse, TakesKubectlsSpellings) {
  for (const char* line :
       {"recommend -n shop -o json", "recommend -nshop -ojson", "recommend -n=shop -o=json",
        "recommend --namespace shop --output=json", "-n shop -o json recommend",
        "-o wide recommend -A=false --namespace=shop -o json"}) {
    const Invocation invocation = parse(line);
    EXPECT_EQ(invocation.command->name, "recommend") << line;
    EXPECT_THAT(request_of(invocation.flags).scope.namespaces, ElementsAre("shop")) << line;
    EXPECT_EQ(invocation.flags.value(flag::kOutput), "json") << line;
  }
}

TEST(Parse, LeavesValuesAsTheyAre) {
  EXPECT_EQ(parse("-n demo recommend").command->name, "recommend");
  EXPECT_EQ(parse("recommend -lapp=web,a!=b").flags.value(flag::kSelector), "app=web,a!=b");
  EXPECT_THAT(parse("recommend --usage [a,b] --usage -").flags.values(flag::kUsage),
              ElementsAre("[a,b]", "-"));
  EXPECT_EQ(parse("recommend -Ao csv").flags.value(flag::kOutput), "csv");
}

TEST(Parse, NamesTheMistakeAndTheNextStep) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"recomend -A", "there is no command 'recomend'. Did you mean 'recommend'?"},
      {"analyze", "there is no command 'analyze'. 'snug --help' lists them."},
      {"recommend --promethues x",
       "snug recommend has no flag '--promethues'. Did you mean '--prometheus'? "
       "'snug recommend --help' lists them."},
      {"recommend --all", "Did you mean '--all-namespaces'?"},
      {"recommend -z", "snug recommend has no flag '-z'. 'snug recommend --help' lists them."},
      {"demo --usage x", "snug demo has no flag '--usage'."},
      {"recommend shop", "snug recommend takes only flags, not 'shop'."},
      {"fit deploy/", "A namespace follows -n, and a file -f."},
      {"fit --region eu-west-1", "set prices.nodes in the policy."},
      {"check --only cpu-limit-set", "snug check has no flag '--only'. It is for fix."},
      {"recommend -n", "--namespace needs a value. Write it as --namespace NAME."},
      {"recommend --prometheus -A", "--prometheus needs a value."},
      {"recommend --prometheus= -A", "--prometheus needs a value."},
      {"recommend --all-namespaces=shop", "--all-namespaces takes no value."},
      {"recommend --history 7", "--history takes a length of time, not '7'."},
      {"recommend --history 0d", "--history takes a length of time, not '0d'."},
      {"recommend --end today", "--end takes a time, not 'today'."},
      {"recommend --read-path atuo", "Did you mean 'auto'?"},
      {"recommend --prometheus-labels a,b", "takes three label names"},
      {"recommend --usage a --prometheus b", "cannot go with --prometheus."},
      {"recommend --usage a --pool b", "--pool needs the cluster's objects"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(error_of([&] { request_of(parse(mistake.first).flags); }),
                HasSubstr(mistake.second));
  }
}

TEST(Parse, PointsFromKrrsWordsToItsOwn) {
  const std::vector<std::pair<std::string, std::string>> habits = {
      {"simple -p http://host", "Run 'snug recommend -A --strategy krr'"},
      {"recommend --strategy simple", "--strategy krr"},
      {"simple_limit", "sizing.cpuLimit"},
      {"recommend -p http://host", "has no flag '-p'. Coming from KRR? Use --prometheus URL."},
      {"recommend --history_duration=24", "Use --history with a unit"},
      {"recommend --prometheus-label cluster -l prod", "--prometheus-selector LABEL=VALUE"},
      {"recommend --eks-profile-name a", "the keys come from the AWS CLI"},
      {"recommend -f json", "there is no file 'json'. For that format, use -o json."},
      {"recommend -o csv-raw", "The nearest is -o csv."},
      {"recommend -f json.yaml -o csv --strategy krr", "no error"},
  };
  for (const auto& habit : habits) {
    EXPECT_THAT(error_of([&] { parse(habit.first); }), HasSubstr(habit.second));
  }
}

// Each flag in the first column of the page's tables is snug's too, or gets a pointer.
TEST(Parse, KnowsEachFlagOnTheKrrPage) {
  const std::string page = read_file(source_path("docs/jobs/krr.md"));
  int flags = 0;
  for (const std::string_view line : split(page, '\n')) {
    if (!line.starts_with("| `")) continue;
    for (const std::string_view code : split(split(line, '|')[1], '`')) {
      if (!code.starts_with('-')) continue;
      ++flags;
      const std::string call = "recommend " + std::string(split(code, ' ')[0]) + " x";
      EXPECT_THAT(error_of([&] { parse(call); }),
                  testing::AnyOf("no error", HasSubstr("Coming from KRR?")));
    }
  }
  EXPECT_GT(flags, 30);
}

TEST(Parse, NeverQuotesAPassword) {
  for (const char* line :
       {"recommend http://me:hunter2@host", "http://me:hunter2@host",
        "recommend --promethues=http://me:hunter2@host", "recommend --token hunter2",
        "recommend --prometheus ftp://me:hunter2@host"}) {
    EXPECT_THAT(error_of([&] { request_of(parse(line).flags); }),
                testing::Not(testing::AnyOf(HasSubstr("hunter2"), "no error")));
  }
}

TEST(Sources, AUsageFileNeedsNoCluster) {
  EXPECT_FALSE(sources("--usage a.csv").cluster);
  EXPECT_TRUE(sources("--usage a.csv --context prod").cluster);
  EXPECT_FALSE(sources("--usage a.csv --context prod").in_default_namespace);
  EXPECT_TRUE(sources("--context prod").in_default_namespace);
}

TEST(Sources, GatherNamespaces) {
  EXPECT_THAT(sources("-n a,b -n c -n a").scope.namespaces, ElementsAre("a", "b", "c"));
  EXPECT_THAT(sources("-n a -A").scope.namespaces, IsEmpty());
}

TEST(Sources, WindowEndsAtEnd) {
  const Window window =
      sources("--end 1970-02-01T00:00:00Z").bound_to({}).prometheus_options.window;
  EXPECT_EQ(window.end, 31 * kDay);
  EXPECT_EQ(window.start, 17 * kDay);
}

TEST(Sources, PrometheusGetsOnlyTheLoginInItsUrl) {
  const auto plain = sources("--prometheus localhost:9090/").prometheus.value_or(Endpoint{});
  EXPECT_EQ(plain.url.text(), "http://localhost:9090");
  EXPECT_EQ(plain.login(nullptr), Credentials{});
  const auto guarded = sources("--prometheus https://me:a%40b@host").prometheus.value_or(plain);
  EXPECT_EQ(guarded.url.text(), "https://host");
  EXPECT_EQ(guarded.login(nullptr), (Credentials{.username = "me", .password = "a@b"}));
}

TEST(Sources, ReadTimeoutsAsKubectlDoes) {
  for (const auto& [text, seconds] :
       std::map<std::string, Seconds>{{"0", 0}, {"45", 45}, {"2m", 120}, {"1500ms", 2}}) {
    const auto cluster = sources("--request-timeout " + text).cluster.value_or(ClusterOptions{});
    EXPECT_EQ(cluster.request_timeout, seconds) << text;
  }
}

}  // namespace snug::cli_parse_test
