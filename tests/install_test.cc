// make install, make package and make image, on the program that is already built.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug::install_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class InstallTest : public testing::Test {
 protected:
  static void make(const Arguments& arguments) {
    output_of(Arguments{"env", "MAKEFLAGS=", "make", "-C", source_path(""), "--old-file=all",
                        "BUILD=" + built_path(".")} +
              arguments);
  }

  // Runs in the test's folder, far from the checkout.
  std::string shell(const std::string& line) const {
    return output_of({"sh", "-ec", "cd \"$0\"; " + line, folder.path()});
  }

  void expect_demo_from(const std::string& program) const {
    EXPECT_THAT(shell(program + " demo -n shop"), HasSubstr("image-worker"));
  }

  void expect_deb_runs() const {
    const std::string control = shell("dpkg-deb --field dist/snug_*.deb Maintainer Depends");
    for (const char* part : {"A Team <team@example.org>", "libc6 (>= ", "libcurl4", "libsimdjson",
                             "ca-certificates"}) {
      EXPECT_THAT(control, HasSubstr(part));
    }
    shell("dpkg-deb --raw-extract dist/snug_*.deb deb; cd deb; md5sum --check DEBIAN/md5sums");
    expect_demo_from("deb/usr/bin/kubectl-snug");
    EXPECT_THAT(shell("objdump -t deb/usr/bin/snug"), HasSubstr("no symbols"));
    EXPECT_THAT(shell("zcat deb/usr/share/man/man1/kubectl-snug.1.gz"), HasSubstr(".TH SNUG"));
  }

  // Takes the steps of `kubectl krew install`, which refuses links in an archive.
  void expect_tarball_runs() const {
    const Doc spec = parse_yaml(read_file(folder.path("dist/snug.yaml")), "snug.yaml")["spec"];
    EXPECT_EQ("snug " + spec["version"].text().substr(1) + "\n", run_snug({"--version"}).output);
    const Doc platform = spec["platforms"].children().at(0);
    const std::string archive(trim(shell("cd dist; ls *.tar.gz")));
    EXPECT_EQ(platform["uri"].text(), "https://example.org/files/" + archive);
    EXPECT_EQ(platform["sha256"].text(), shell("sha256sum dist/" + archive).substr(0, 64));
    shell(fmt::format("mkdir store; tar -C store -xf dist/{}; ln -s store/{} kubectl-snug", archive,
                      platform["bin"].text()));
    EXPECT_EQ(shell("find store ! -type f ! -type d"), "");
    expect_demo_from("./kubectl-snug");
    for (const std::string name : {"libsimdjson", "libfmt", "libxlsxwriter", "libminizip"}) {
      EXPECT_THAT(shell("ldd store/snug"), HasSubstr("/store/lib/" + name));
      EXPECT_THAT(shell("grep ======== store/NOTICES"), HasSubstr(name));
    }
    EXPECT_THAT(shell("ls store/lib"), Not(testing::ContainsRegex("libcurl|libcrypto|libc\\.")));
  }

  TempFolder folder;
};

TEST_F(InstallTest, InstallsTwiceRunsAndLeavesNothingOfItsOwn) {
  folder.write("a stage/opt/bin/other", "");
  const Arguments place = {"DESTDIR=" + folder.path("a stage"), "PREFIX=/opt"};
  make(Arguments{"install"} + place);
  make(Arguments{"install"} + place);
  expect_demo_from("'a stage/opt/bin/snug'");
  EXPECT_THAT(shell("'a stage/opt/bin/kubectl-snug' help fix"), HasSubstr("kubectl snug fix"));
  EXPECT_EQ(shell("'a stage/opt/bin/kubectl_complete-snug' check -o sa"), "sarif\n:4\n");
  shell(
      "cd 'a stage/opt/share'; ls man/man1/snug.1 bash-completion/completions/snug "
      "zsh/site-functions/_snug fish/vendor_completions.d/snug.fish doc/snug/deploy/cronjob.yaml");
  make(Arguments{"uninstall"} + place);
  EXPECT_EQ(shell("find . ! -type d"), "./a stage/opt/bin/other\n");
}

TEST_F(InstallTest, BothPackagesUnpackAndRun) {
  SKIP_WITHOUT("dpkg-shlibdeps");
  SKIP_WITHOUT("patchelf");
  make({"package", "DIST=" + folder.path("dist"), "MAINTAINER=A Team <team@example.org>",
        "DOWNLOAD_URL=https://example.org/files/"});
  expect_deb_runs();
  expect_tarball_runs();
}

TEST_F(InstallTest, TheImageIsReproducibleAndHoldsAllThatItLoads) {
  SKIP_WITHOUT("dpkg-query");
  SKIP_WITHOUT("skopeo");
  make({"image", "DIST=" + folder.path("dist")});
  shell(fmt::format("umask 077; TZ=Asia/Tokyo '{}' '{}' again; cmp dist/*.tar again/*.tar",
                    source_path("scripts/package-image"), built_path("snug")));

  const Doc config =
      parse_json(shell("skopeo inspect --config oci-archive:$(ls dist/*)"), "skopeo");
  EXPECT_EQ(config.at_path("config.User").text(), "65532:65532");
  // skopeo verifies each digest.
  shell(
      "skopeo --insecure-policy copy oci-archive:$(ls dist/*) dir:blobs; mkdir root; "
      "tar -C root -xf blobs/$(ls -S blobs | head -n 1)");

  const std::string loader = "root/lib*/ld-linux* --library-path root/usr/lib/* ";
  expect_demo_from(loader + "root/usr/bin/snug");
  // Any that the image lacks would come from this machine.
  EXPECT_THAT(shell(loader + "--list root/usr/bin/snug"),
              AllOf(HasSubstr("libsqlite3.so.0 => root/"), Not(HasSubstr("=> /"))));
  for (const char* name : {"libc6", "libmicrohttpd", "libgnutls", "libcli11", "ca-certificates"}) {
    EXPECT_THAT(shell("grep ======== root/usr/share/doc/snug/NOTICES"), HasSubstr(name));
  }
  EXPECT_GT(std::stoi(shell("grep -c '^-----BEGIN' root/etc/ssl/certs/ca-certificates.crt")), 100);
  EXPECT_EQ(shell("ls root/usr/bin"), "snug\n");
}

}  // namespace snug::install_test
