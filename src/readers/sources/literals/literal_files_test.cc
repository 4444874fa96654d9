#include "sources/literals/literal_files.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace snug::sources_literal_files_test {

using testing::ElementsAre;

// The literals of a text, each followed by ? if nothing hints at it.
std::vector<std::string> literals_in(std::string_view text) {
  std::vector<std::string> found;
  for (const Literal& one : scan_literals(text).literals)
    found.push_back(one.number + one.suffix + (one.is_hinted ? "" : "?"));
  return found;
}

TEST(Literals, VersionsNamesAndCommentsAreNoQuantities) {
  EXPECT_THAT(literals_in("image: app-2:1.2.3 # 4Gi\n// 1Gi\nwait: 30s\nport: 80\nsize: "
                          "'.5Gi'\ncpu: ${CPU:-500m}\n"),
              ElementsAre("80?", ".5Gi", "500m"));
}

class LiteralEdits : public testing::Test {
 protected:
  void read(const std::string& name, const std::string& text) {
    path = "/nowhere/" + name;
    files = {};
    files.add(path, {.edited = std::make_shared<const EditedTexts>(EditedTexts{{path, text}})},
              [] { return true; });
  }
  Spot cpu_limit() const {
    const auto& entries = files.all().at(0).found.entries;
    const auto found = std::ranges::find_if(
        entries, [](const auto& one) { return one.is_limit_of(Resource::kCpu); });
    return {0, static_cast<std::size_t>(found - entries.begin()), true};
  }
  std::string with(const TextSplice& splice) const {
    return files.texts_with({splice}, {})->at(path);
  }
  std::string without_limit(const std::string& name, const std::string& text) {
    read(name, text);
    return with(files.without(cpu_limit()));
  }
  std::string with_amount(const std::string& name, const std::string& text, Resource which,
                          std::int64_t unit, std::int64_t amount) {
    read(name, text);
    return with(files.with_amount({}, which, unit, amount));
  }

  std::string path;
  LiteralFiles files;
};

TEST_F(LiteralEdits, AnEntryGoesWithTheMapsThatItLeavesEmpty) {
  EXPECT_EQ(without_limit("a.yaml",
                          "app:\r\n  size:\r\n    limits:\r\n      cpu: 1 # why\r\n  port: 80\r\n"),
            "app:\r\n  port: 80\r\n");
  EXPECT_EQ(without_limit("a.yaml", "limits:\n  cpu: 1\n  # more\n  memory: 1Gi\n"),
            "limits:\n  # more\n  memory: 1Gi\n");
  EXPECT_EQ(without_limit("a.yaml", "limits:\n  cpu: 1\n{{ toYaml .More }}\n"),
            "limits:\n{{ toYaml .More }}\n");
}

TEST_F(LiteralEdits, AnEntryOfAProgramTakesItsCommaAlong) {
  EXPECT_EQ(without_limit("a.py", "x = {'limits': {'cpu': f(1, 2), 'memory': '1Gi'}}"),
            "x = {'limits': {'memory': '1Gi'}}");
  EXPECT_EQ(without_limit("a.json", "{\"limits\": {\n  \"memory\": 1,\n  \"cpu\": 2\n}}"),
            "{\"limits\": {\n  \"memory\": 1\n}}");
  EXPECT_EQ(without_limit("a.jsonnet", "limits+: {\n  cpu: '2',\n},\n"), "limits+: {\n},\n");
}

TEST_F(LiteralEdits, ANumberKeepsTheFormThatItsProgramTakes) {
  EXPECT_EQ(with_amount("a.ts", "cpu: '2'", Resource::kCpu, kCore, 250), "cpu: '250m'");
  EXPECT_EQ(with_amount("a.ts", "cpu: cores(2)", Resource::kCpu, kCore, 250), "cpu: cores(0.25)");
  EXPECT_EQ(with_amount("a.yaml", "memoryGi: 4", Resource::kMemory, kGi, 1100 * kMi),
            "memoryGi: 2");
  EXPECT_EQ(with_amount("a.yaml", "memory: 4Gi", Resource::kMemory, kGi, 1100 * kMi),
            "memory: 1100Mi");
}

TEST_F(LiteralEdits, AMissingRequestGoesUnderItsHeaderOrGetsOne) {
  read("a.yaml", "resources:\n  limits:\n    cpu: 1\n  requests:\n    memory: 1Gi\n");
  EXPECT_TRUE(contains(with(files.room_for(cpu_limit(), {}).value_or(TextSplice{})),
                       "  requests:\n    cpu: \n    memory"));
  read("a.yaml", "resources:\n  limits:\n    cpu: 1\nother:\n  requests:\n    memory: 1Gi\n");
  EXPECT_TRUE(with(files.room_for(cpu_limit(), {}).value_or(TextSplice{}))
                  .starts_with("resources:\n  requests:\n    cpu: \n  limits:"));
}

}  // namespace snug::sources_literal_files_test
