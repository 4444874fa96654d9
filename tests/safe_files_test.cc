// No result replaces an input or gives away a secret, and an edit keeps what a file has.

#include <gmock/gmock.h>
#include <sys/xattr.h>

#include <filesystem>

#include "shop_fixture.h"

namespace snug::testbed::safe_files_test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;

using SafeFiles = ShopTest;

TEST_F(SafeFiles, NoResultReplacesAFileThatWasRead) {
  folder.write("k8s/api.yaml", api());
  folder.write("k8s/hpa.yaml", hpa());
  fs::create_symlink("k8s/api.yaml", folder.path("soft"));
  fs::create_hard_link(folder.path("k8s/api.yaml"), folder.path("hard"));
  for (const std::string command :
       {"recommend -f k8s --out k8s/api.yaml", "report -f k8s --out soft",
        "snapshot -f k8s --out hard", "check -f k8s/api.yaml --out k8s/hpa.yaml",
        "check -f - --out soft < hard", "check -f k8s --write-baseline k8s/api.yaml",
        "init -f k8s --force --out k8s/api.yaml", "fix -f k8s --write --out k8s/hpa.yaml"}) {
    expect_refusal(snug(command), {"would replace"});
    EXPECT_EQ(file("k8s/api.yaml") + file("k8s/hpa.yaml") + file("hard"), api() + hpa() + api());
  }
}

TEST_F(SafeFiles, NorOneThatHelmOrKustomizeRead) {
  SKIP_WITHOUT("helm");
  SKIP_WITHOUT("kustomize");
  write_chart();
  folder.write("chart/files/app.conf", "a=b\n");
  folder.write("base/api.yaml", api());
  folder.write("base/app.env", "A=b\n");
  folder.write("base/kustomization.yaml",
               "{resources: [api.yaml], configMapGenerator: [{name: a, envs: [app.env]}]}\n");
  folder.write("prod/kustomization.yaml", "resources: [../base]\n");
  for (const std::string rest :
       {"chart --out chart/values.yaml", "chart --out chart/files/app.conf",
        "prod --out base/app.env", "prod --out base/kustomization.yaml"}) {
    expect_refusal(snug("check -f " + rest), {"would replace"});
  }
  expect_refusal(fix("chart -n staging --values new.yaml --write --out new.yaml"),
                 {"would replace"});
}

TEST_F(SafeFiles, NorDoesAPatch) {
  folder.write("api.yaml", api());
  snug("snapshot -f api.yaml -n staging --usage usage.csv --out api.snug");
  const std::string command = "fix --snapshot api.snug --patch-dir . --write";
  ASSERT_EQ(snug(command).status, 0);
  EXPECT_EQ(snug(command).status, 0);
  folder.write("staging_deployment_api.yaml", "version: 1\n");
  expect_refusal(snug(command + " --policy staging_deployment_api.yaml"), {"would replace"});
}

TEST_F(SafeFiles, AnEarlierResultAmongTheManifestsIsReplaced) {
  folder.write("api.yaml", api());
  for (const std::string command :
       {"recommend -f . --out a.json", "recommend -f . --out a.yaml", "init -f . --force",
        "check -f . --write-baseline b.json", "check -f . -o sarif --out c.json"}) {
    EXPECT_NE(snug(command).status, 2) << command;
    EXPECT_NE(snug(command).status, 2) << command;
  }
}

TEST_F(SafeFiles, WhatIsPassedAroundHoldsNoSecret) {
  const std::string env = "env: [{name: PASSWORD, value: tulip}, {name: PIN, value: '86420'}]";
  const std::string sources[] = {
      api() + "        " + env + "\n", api(kLarge + " # tulip 86420"s),
      "{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {template: {spec: "
      "{containers: [{name: app, " +
          env + ", resources: " + kLarge + "}]}}}}\n"};
  for (const std::string& source : sources) {
    folder.write("api.yaml", source);
    EXPECT_THAT(fix("api.yaml -n staging").output, HasSubstr("tulip"));
    for (const std::string format : {"html", "json", "yaml", "markdown", "csv"}) {
      const std::string output = fix("api.yaml -n staging -o " + format).output;
      EXPECT_THAT(output, HasSubstr("api.yaml")) << format;
      EXPECT_THAT(output, Not(testing::ContainsRegex("tulip|86420"))) << format << source;
    }
  }
  const Doc result = fix("api.yaml -n staging -o json").json();
  EXPECT_TRUE(result["diff_redacted"].is_true());
  EXPECT_THAT(result["diff"].text(), HasSubstr("\n-… resources: requests: cpu: 2 memory: 4Gi\n"));
}

TEST_F(SafeFiles, NorDoesAListThatIsCopiedOrAnAddonsCommand) {
  SKIP_WITHOUT("helm");
  write_chart();
  folder.write("chart/values.yaml",
               fmt::format("all: [{{password: tulip, resources: {}}}]\n", kLarge));
  folder.write("chart/templates/api.yaml", api("{{ toJson (first .Values.all).resources }}"));
  const std::string arguments = "chart -n staging --values staging.yaml";
  EXPECT_THAT(fix(arguments).output, HasSubstr("tulip"));
  EXPECT_THAT(fix(arguments + " -o json").output, Not(HasSubstr("tulip")));

  folder.write("addon.json", R"({"podAnnotations": {"token": "tulip"}})");
  EXPECT_THAT(snug("fix --addon-config addon.json -o json").output,
              testing::AllOf(HasSubstr("file://addon.json"), Not(HasSubstr("tulip"))));
}

TEST_F(SafeFiles, GitAppliesTheDiffInTheJson) {
  SKIP_WITHOUT("git");
  SKIP_WITHOUT("kustomize");
  folder.write("base/api.yaml", api() + "---\n" + hpa(10));
  folder.write("base/kustomization.yaml", "resources:\n- api.yaml\n");
  folder.write("staging/kustomization.yaml", "namespace: staging\nresources:\n- ../base\n");
  folder.write("plain/api.yaml", api() + "---\n" + hpa(10));
  for (const std::string arguments : {"staging", "plain -n staging"}) {
    const Doc result = fix(arguments + " -o json").json();
    EXPECT_FALSE(result["diff_redacted"].is_true()) << result["diff"].text();
    folder.write("fix.diff", result["diff"].text());
    EXPECT_EQ(shell("git apply --unidiff-zero fix.diff").status, 0);
    EXPECT_EQ(fix(arguments).output, "");
  }
}

TEST_F(SafeFiles, NorDoesTheMessageOfASourceThatIsBroken) {
  SKIP_WITHOUT("helm");
  SKIP_WITHOUT("kustomize");
  folder.write("api.yaml", api());
  folder.write("secret.yaml", "{apiVersion: v1, kind: Secret, stringData: {key: *tulip}}\n");
  write_chart();
  folder.write("chart/values.yaml", "password: *tulip\n");
  folder.write("prod/kustomization.yaml",
               "secretGenerator: [{name: keys, behavior: merge, literals: [KEY=tulip]}]\n");
  const SnugResult result = fix(". -n staging -o json");
  EXPECT_EQ(result.status, 3);
  for (const char* cause : {"secret.yaml:1: unknown anchor", "values.yaml", "cannot merge"}) {
    EXPECT_THAT(result.output, HasSubstr(cause));
  }
  EXPECT_THAT(result.output + result.errors, Not(HasSubstr("tulip")));
}

std::string attribute_of(const std::string& path, const char* name) {
  std::string value(256, '\0');
  value.resize(std::max<ssize_t>(getxattr(path.c_str(), name, value.data(), value.size()), 0));
  return value;
}

TEST_F(SafeFiles, AnEditKeepsTheAclAndGainsNone) {
  constexpr const char* kAcl = "system.posix_acl_access";
  // As Linux stores user::rw-, user:7:rw-, group::---, mask::rw-, other::---.
  const std::string acl =
      "\2\0\0\0\1\0\6\0\377\377\377\377\2\0\6\0\7\0\0\0\4\0\0\0\377\377\377\377"
      "\20\0\6\0\377\377\377\377\40\0\0\0\377\377\377\377"s;
  const std::string limited = api("{requests: {cpu: 2}, limits: {cpu: 4}}");
  const std::string with = folder.write("with.yaml", limited);
  const std::string without = folder.write("k8s/without.yaml", limited);
  if (setxattr(with.c_str(), kAcl, acl.data(), acl.size(), 0) != 0 ||
      setxattr(with.c_str(), "user.team", "shop", 4, 0) != 0) {
    GTEST_SKIP() << "needs a file system with ACLs and extended attributes";
  }
  setxattr(folder.path("k8s").c_str(), "system.posix_acl_default", acl.data(), acl.size(), 0);
  EXPECT_EQ(shell("fix . --write").status, 0);
  EXPECT_EQ(file("with.yaml"), api("{requests: {cpu: 2}}"));
  EXPECT_EQ(attribute_of(with, kAcl), acl);
  EXPECT_EQ(attribute_of(with, "user.team"), "shop");
  EXPECT_EQ(attribute_of(without, kAcl), "");
}

TEST_F(SafeFiles, AFileWithHardLinksIsRefused) {
  fs::create_hard_link(folder.write("api.yaml", api()), folder.path("twin"));
  expect_refusal(fix("api.yaml -n staging --write"), {"api.yaml has hard links"});
  EXPECT_EQ(file("api.yaml"), api());
  EXPECT_EQ(fs::hard_link_count(folder.path("twin")), 2);
}

TEST_F(SafeFiles, ALeftoverTemporaryFileBlocksNothingAndStays) {
  folder.write("api.yaml", api());
  const SnugResult result = shell(
      R"(echo old >api.yaml.$$.tmp; exec "$snug" fix api.yaml -n staging --usage usage.csv --write)");
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_NE(file("api.yaml"), api());
  EXPECT_EQ(shell("cat *.tmp").output, "old\n");
}

TEST_F(SafeFiles, AnAddonsJsonMayHoldSurrogateEscapes) {
  const std::string inner =
      R"("{\"podLabels\": {\"a\": \"\\ud83d\\ude80\", \"b\": \"\ud83d\ude80\"}}")";
  for (const std::string& text :
       {R"({"podLabels": {"a": "\ud83d\ude80"}})"s, inner,
        R"({"addon": {"tags": {"a": "\uD83D\uDE80"}, "configurationValues": )" + inner + "}}"}) {
    folder.write("addon.json", text);
    const SnugResult result = snug("fix --addon-config addon.json --write");
    EXPECT_THAT(result.errors, HasSubstr("wrote: addon.json")) << text;
    EXPECT_THAT(result.errors, HasSubstr("\"a\":\"🚀\"")) << text;
    EXPECT_EQ(snug("dns --addon-config addon.json").status, 0) << text;
  }
}

TEST_F(SafeFiles, APriceMayHaveItsDollarSign) {
  folder.write("api.yaml", api());
  const auto cost = [&](const std::string& arguments) {
    return snug("recommend -f api.yaml -n staging --usage usage.csv -o csv " + arguments).output;
  };
  const std::string plain = cost("--cpu-price 0.155 --memory-price 0.02");
  EXPECT_NE(plain, cost(""));
  EXPECT_EQ(cost("--cpu-price '$0.155' --memory-price '0.02 USD'"), plain);
  folder.write(".snug.yaml", "version: 1\nprices: {cpu: $0.155, memory: US$ 0.02}\n");
  EXPECT_EQ(cost(""), plain);

  folder.write(".snug.yaml", "version: 1\nprices: {nodes: types.csv}\n");
  const auto fit = [&](const std::string& price, const std::string& memory = "131072") {
    folder.write("types.csv",
                 fmt::format("name,vcpu,memory_mib,price_per_hour\nbig,8,{},{}\n", memory, price));
    return snug("fit -f api.yaml --instance big -o csv").output;
  };
  EXPECT_THAT(fit("0.155"), HasSubstr("big"));
  for (const char* price : {"$0.155", "\" $ 0.155 \"", "\"$0,155\""}) {
    EXPECT_EQ(fit(price), fit("0.155")) << price;
  }
  for (const char* memory : {"131.072", "\"131,072\"", "131 072", "131072.0"}) {
    EXPECT_EQ(fit("0.155", memory), fit("0.155")) << memory;
  }
}

}  // namespace snug::testbed::safe_files_test
