#include <gmock/gmock.h>

#include "base/json.h"
#include "sources/edit/drafts.h"
#include "sources/edit/patcher.h"
#include "sources/edit/patches.h"
#include "support/error_of.h"
#include "support/objects.h"
#include "support/temp_folder.h"

namespace snug::sources_object_edits_test {

using testing::HasSubstr;

std::string compact_json(const Doc& doc) { return to_json(doc, JsonStyle::kCompact); }

Doc after(std::string_view text, const ResourcesChange& wanted) {
  Doc object = yaml(text);
  for (const Edit& edit : object_edits(object, {.resources = wanted}, {})) {
    object = edited(object, edit);
  }
  return object;
}

TEST(ObjectEdits, KeepNumbersAndDropEmptyLimits) {
  const Doc object =
      after("{kind: Prometheus, spec: {resources: {requests: {cpu: 4}, limits: {cpu: 8}}}}",
            {.container = "prometheus", .written = {{4000}, {8000}}, .after = {{2000, kGi}}});
  EXPECT_EQ(compact_json(object["spec"]), R"({"resources":{"requests":{"cpu":2,"memory":"1Gi"}}})");
}

TEST(ObjectEdits, WriteAnInjectorsAnnotationsTogether) {
  const Resources today{{250, 64 * kMi}, {500, 128 * kMi}};
  const Doc object = after("{kind: Deployment}", {.container = "vault-agent",
                                                  .injected = true,
                                                  .written = today,
                                                  .before = today,
                                                  .after = {{20, 64 * kMi}, {{}, 128 * kMi}}});
  EXPECT_THAT(object.at_path("spec.template.metadata.annotations").texts(),
              testing::ElementsAre("20m", "64Mi", "", "128Mi"));
}

TEST(ObjectEdits, NameAContainerThatHasNoPlace) {
  const auto edit = [] { after("{kind: Deployment}", {.container = "agent", .injected = true}); };
  EXPECT_THAT(error_of(edit), HasSubstr("no field for the resources of agent"));
}

TEST(JsonPatch, TestsNamesAndMakesMissingMaps) {
  const Path second = {{"list"}, {.key = "name", .item = "b"}};
  const std::vector<Edit> edits = {{second + path_of("a/b.c"), Doc(1)},
                                   {second + path_of("a/b.d"), Doc(2)},
                                   {second + path_of("old")}};
  EXPECT_EQ(compact_json(json_patch(yaml("list: [{name: a}, {name: b, old: 1}]"), edits)),
            R"([{"op":"test","path":"/list/1/name","value":"b"},)"
            R"({"op":"add","path":"/list/1/a~1b","value":{"c":1}},)"
            R"({"op":"add","path":"/list/1/a~1b/d","value":2},)"
            R"({"op":"remove","path":"/list/1/old"}])");
}

TEST(SaveFiles, RefusesAFileThatChangedMeanwhile) {
  const TempFolder folder;
  const std::string path = folder.write("a.yaml", "theirs");
  const auto save = [&](const std::string& read, WallTime read_from) {
    const std::vector<FileChange> files = {{folder.path("new/b.yaml"), {}, "b"}, {path, read, "a"}};
    return error_of([&] { save_files(files, {}, read_from, [](const auto&) { FAIL(); }); });
  };
  EXPECT_THAT(save("older", std::chrono::system_clock::now()), HasSubstr("a.yaml changed while"));
  EXPECT_THAT(save("theirs", WallTime()), HasSubstr("a.yaml changed while"));
}

}  // namespace snug::sources_object_edits_test
