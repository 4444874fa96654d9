#include "sources/read/excludes.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug::excludes_test {

ManifestOptions excluding(const std::vector<std::string>& globs, const std::string& folder) {
  ManifestOptions options;
  for (const std::string& glob : globs) {
    std::ranges::move(exclusions_for(glob, {folder}), std::back_inserter(options.excludes));
  }
  return options;
}

TEST(Excludes, AgreeWithGit) {
  SKIP_WITHOUT("git");
  const TempFolder folder;
  const std::vector<std::string> files{
      "a.yaml",     "tf/a.yaml",   "tf/x/b.yaml", "k8s/tf/a.yaml",      "k8s/old/b.yml",
      "k8s/b.yaml", "k8s/.c.yaml", "old",         "k8s/x/y/old/a.yaml", "*.yaml"};
  for (const std::string& file : files) folder.write(file, "");
  output_of({"git", "init", "-q", folder.path()});
  const std::vector<std::vector<std::string>> lists{{"tf"},
                                                    {"/tf"},
                                                    {"tf/**"},
                                                    {"tf/*"},
                                                    {"old/"},
                                                    {"old"},
                                                    {"*.yaml"},
                                                    {"/*.yaml"},
                                                    {"\\*.yaml"},
                                                    {"**/old/*.y?l"},
                                                    {"k8s/**/old"},
                                                    {"k8s/*.yaml"},
                                                    {"[ab].yaml"},
                                                    {"**"},
                                                    {"**/x/**/a.yaml"},
                                                    {"*.yaml", "!b.yaml"},
                                                    {"tf", "!tf/a.yaml"},
                                                    {"tf/*", "!tf/a.yaml"},
                                                    {"!a.yaml", "*.yaml"}};
  for (const std::vector<std::string>& globs : lists) {
    std::string lines;
    for (const std::string& glob : globs) lines += glob + "\n";
    folder.write(".gitignore", lines);
    for (const std::string& file : files) {
      EXPECT_EQ(is_excluded(folder.path(file), excluding(globs, folder.path())),
                succeeds({"git", "-C", folder.path(), "check-ignore", "-q", file}))
          << lines << file;
    }
  }
}

TEST(Excludes, TakeAPathAsAShellCompletesIt) {
  const TempFolder folder;
  const std::string old = folder.write("repo/old/a.yaml", "");
  const std::string other = folder.write("repo/k8s/old/a.yaml", "");
  for (const std::string& glob :
       {std::string("./old/"), std::string("../repo/old"), folder.path("repo/old")}) {
    const ManifestOptions options = excluding({glob}, folder.path("repo"));
    EXPECT_TRUE(is_excluded(old, options)) << glob;
    EXPECT_FALSE(is_excluded(other, options)) << glob;
  }
}

TEST(Excludes, FollowLinksAndStayUnderTheirFolder) {
  const TempFolder folder;
  folder.write("old/repo/vendor/a.yaml", "");
  const std::string own = folder.write("old/repo/b.yaml", "");
  std::filesystem::create_directory_symlink("vendor", folder.path("old/repo/link"));
  const std::string linked = folder.path("old/repo/link/a.yaml");
  EXPECT_TRUE(is_excluded(linked, excluding({"vendor"}, folder.path("old/repo"))));
  EXPECT_TRUE(is_excluded(linked, excluding({"link"}, folder.path("old/repo"))));
  EXPECT_FALSE(is_excluded(own, excluding({"old", "repo"}, folder.path("old/repo"))));
}

}  // namespace snug::excludes_test
