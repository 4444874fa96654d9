// `snug fix` on plain files: the diff, --write and its failures.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <filesystem>

#include "base/os/files.h"
#include "base/yaml.h"
#include "fix_fixture.h"
#include "kube/edit.h"

namespace snug::testbed::fix_test {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string pod(const std::string& name, const std::string& resources) {
  return fmt::format(
      "apiVersion: v1\nkind: Pod\nmetadata: {{name: {}}}\nspec:\n  containers:\n"
      "  - name: app  # ours\n    image: app\n    resources: {}\n",
      name, resources);
}

const std::string kLimited = "{requests: {cpu: 100m}, limits: {cpu: 500m}}";
const std::string kFreed = "{requests: {cpu: 100m}}";

TEST_F(FixTest, GitAppliesTheDiffOfFilesAsPeopleSaveThem) {
  SKIP_WITHOUT("git");
  const auto forms = [](const std::string& resources) {
    const std::string plain = pod("a", resources);
    std::string windows = "\xEF\xBB\xBF";
    std::string wide = "\xFF\xFE";
    for (const char letter : plain) {
      windows += letter == '\n' ? "\r\n" : std::string(1, letter);
      wide += {letter, '\0'};
    }
    return std::map<std::string, std::string>{
        {"k8s/two words.yaml", plain + "---\n" + pod("b", resources)},
        {"k8s/größe \"1\".yaml", plain.substr(0, plain.size() - 1)},
        {"k8s/windows.yaml", windows},
        {"k8s/wide.yaml", wide}};
  };
  for (const char* command :
       {"fix -f k8s --write", "fix -f k8s | git apply", R"(fix -f "$PWD/k8s" | git apply)",
        "git init -q; cd k8s; fix -f . | git apply",
        "mkdir beside; cd beside; fix -f ../k8s | git -C .. apply"}) {
    for (const auto& [name, text] : forms(kLimited)) folder.write(name, text);
    const SnugResult result = shell(command);
    EXPECT_EQ(result.status, 0) << command << result.errors;
    for (const auto& [name, text] : forms(kFreed)) EXPECT_EQ(file(name), text) << command;
    EXPECT_EQ(shell("fix -f k8s").output, "");
  }
}

TEST_F(FixTest, WritesNothingIfItsReportWouldBeLost) {
  folder.write("a.yaml", pod("a", kLimited));
  for (const std::string flags : {"--out missing/pr.md", "-o sarif"}) {
    EXPECT_EQ(shell("fix a.yaml --write " + flags).status, 2) << flags;
    EXPECT_EQ(file("a.yaml"), pod("a", kLimited)) << flags;
  }
}

TEST_F(FixTest, EditsListsStreamsAndEachDefinition) {
  const auto json = [](const char* kind, const char* limits) {
    return fmt::format(R"({{{}"metadata":{{"name":"a"}},"spec":{{"containers":[{{"name":"app",)"
                       R"("image":"app","resources":{{"requests":{{"cpu":"1m"}}{}}}}}]}}}})",
                       kind, limits);
  };
  const auto stream = [&](const char* limits) {
    const std::string whole = json(R"("apiVersion":"v1","kind":"Pod",)", limits);
    return whole + "\n" + whole + "\n" + R"({"apiVersion":"v1","kind":"PodList","items":[)" +
           json("", limits) + ",\n" + json("", limits) + "]}\n";
  };
  folder.write("all.json", stream(R"(,"limits":{"cpu":"2"})"));
  const SnugResult result = shell("fix all.json --write");
  EXPECT_EQ(file("all.json"), stream("")) << result.errors;
}

TEST_F(FixTest, EditsAnAnchorOnceIfItsUsersAgree) {
  const std::string other = "  - {name: other, image: app, resources: *size}\n";
  folder.write("a.yaml", pod("a", "&size " + kLimited) + other);
  shell("fix a.yaml --write");
  EXPECT_EQ(file("a.yaml"), pod("a", "&size " + kFreed) + other);
}

TEST_F(FixTest, KeepsModesAndLinks) {
  fs::permissions(folder.write("real.yaml", pod("a", kLimited)), fs::perms(0640));
  fs::create_symlink("real.yaml", folder.path("link.yaml"));
  EXPECT_THAT(shell("fix link.yaml --write").errors, HasSubstr("wrote: real.yaml"));
  EXPECT_EQ(file("real.yaml"), pod("a", kFreed));
  EXPECT_TRUE(fs::is_symlink(folder.path("link.yaml")));
  EXPECT_EQ(fs::status(folder.path("real.yaml")).permissions(), fs::perms(0640));
}

TEST_F(FixTest, WritesNoFileIfOneCannotBeWritten) {
  const std::string large = pod("b", kLimited) + "#" + std::string(4000, '.') + "\n";
  folder.write("a.yaml", pod("a", kLimited));
  folder.write("b.yaml", large);
  for (const std::string fault : {"ulimit -f 2", "chmod a-w b.yaml"}) {
    expect_refusal(shell(fault + "; fix . --write"), {"b.yaml", "Every file is unchanged"});
    EXPECT_EQ(file("a.yaml"), pod("a", kLimited));
    EXPECT_EQ(file("b.yaml"), large);
    EXPECT_EQ(shell("ls -A").output, "a.yaml\nb.yaml\n");
  }
}

TEST_F(FixTest, FixesTheRestOfABrokenFileAndExitsWith3) {
  const std::string broken = "---\napiVersion: v1\nkind: [Pod\n";
  folder.write("a.yaml", pod("a", kLimited) + broken);
  EXPECT_EQ(shell("fix a.yaml --write").status, 3);
  EXPECT_EQ(file("a.yaml"), pod("a", kFreed) + broken);
}

TEST_F(FixTest, LeavesTheRecordOfAKilledPod) {
  folder.write("a.yaml", pod("a", "{limits: {memory: 128Mi}}") +
                             "status: {phase: Running, containerStatuses: [{name: app, "
                             "lastState: {terminated: {reason: OOMKilled}}}]}\n");
  const SnugResult result = shell(R"("$snug" fix a.yaml)");
  EXPECT_EQ(result.output, "");
  EXPECT_THAT(result.errors, HasSubstr("record of a pod"));
}

TEST_F(FixTest, EditsTheAddonsValuesInsideTheirString) {
  for (const char* values : {R"("{\"replicaCount\":3}")", R"("replicaCount: 3 # ours\n")"}) {
    folder.write("addon.json",
                 fmt::format(R"({{"addon": {{"addonName": "coredns", "addonVersion":)"
                             R"( "v1.11.4-eksbuild.2", "configurationValues": {}}}}})",
                             values));
    const std::string command = R"("$snug" fix --addon-config addon.json --write)";
    EXPECT_THAT(shell(command).errors, HasSubstr("aws eks update-addon"));
    const Doc after = parse_yaml(
        parse_yaml(file("addon.json"), "").at_path("addon.configurationValues").text(), "");
    EXPECT_EQ(after["replicaCount"].text(), "3");
    EXPECT_TRUE(after.at_path("autoScaling.enabled").is_true());
    EXPECT_EQ(shell(command).output, "");
    EXPECT_EQ(shell(R"("$snug" dns --addon-config addon.json)").status, 0);
  }
  EXPECT_THAT(file("addon.json"), HasSubstr("# ours"));
}

RC_GTEST_FIXTURE_PROP(FixTest, ChangesOnlyCpuLimitsInGeneratedManifests, ()) {
  const std::vector<std::string> shapes = {
      " {requests: {cpu: 10m}, limits: {cpu: 300m, memory: 1Gi}} # flow",
      "\n      requests: {cpu: 10m} # block\n      limits:\n        # why\n        cpu: '0.3'",
      "\n      <<: *size\n      requests: {cpu: 20m}", " *size", " {requests: {cpu: 5m}}"};
  std::string text = pod("a", "&size " + kLimited);
  const auto picks =
      *rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(shapes)));
  for (std::size_t at = 0; at < picks.size(); ++at) {
    text += fmt::format("  - name: c{}\n    image: app\n    resources:{}\n", at, picks[at]);
  }
  folder.write("a.yaml", text);
  RC_ASSERT(shell("fix a.yaml --write").status == 0);

  Doc wanted = parse_yaml(text, "");
  for (std::size_t at = 0; at <= picks.size(); ++at) {
    const Path container = path_of("spec.containers") + Path{{.index = at}};
    wanted = edited(wanted, {container + path_of("resources.limits.cpu"), {}, true});
  }
  RC_ASSERT(same_value(parse_yaml(file("a.yaml"), ""), wanted));
  RC_ASSERT(std::ranges::count(file("a.yaml"), '#') == std::ranges::count(text, '#'));
  RC_ASSERT(shell("fix a.yaml").output.empty());
}

}  // namespace snug::testbed::fix_test
