#include <gmock/gmock.h>

#include "base/json.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/terraform/eval/module.h"
#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug::tf::evaluate_test {

class Evaluate : public testing::Test {
 protected:
  // `local.it`, with a hole as "${name}".
  Doc result_of(const std::string& text) {
    folder.write("root/main.tf", text);
    Root root({folder.path("root"), real_path(folder.path("root")), {}, read_text});
    return doc_of(root.module().named("local", "it"));
  }
  std::string json_of(const std::string& expression) {
    return compact(result_of("locals {\nit = " + expression + "\n}\n"));
  }

  TempFolder folder;
};

TEST_F(Evaluate, AgreesWithOpenTofu) {
  SKIP_WITHOUT("tofu");
  folder.write("root/a.tpl", "%{ for k, v in m ~}\n  ${k}: ${v}\n%{ endfor ~}\n$${x} ${~ n }\n");
  const Doc ours = result_of(R"hcl(
variable "pod" {
  type    = object({ cpu = optional(string, "1"), n = number, more = optional(map(string)) })
  default = { n = "2", dropped = 1 }
}
locals {
  m = { b = 2, a = 1, "c.d" : [{ x = 1 }, { x = 2 }] }
  it = [
    1 + 2 * 3 - -4 / 8, 7 % 4, 1 < 2 && !(2 <= 1) || false, 1 == "1", 1.50, 1e3, var.pod,
    true ? "a" : "b", local.m["c.d"][*].x, local.m["c.d"].*.x, local.m["c.d"].0.x,
    [for k, v in local.m : k if k != "b"], { for v in ["a", "b", "a"] : v => upper(v)... },
    [for k, v in toset(["b", "a", "b"]) : "${k}${v}"], "${1}", "a${1}\u00e9\"\\$${x}%%{y}",
    merge({ a = 1, b = 1 }, null, { b = 2 }), merge([{ a = 1 }, { b = 2 }]...), concat([1], [2]),
    flatten([[1, [2]], 3]), try(local.m.z, local.m.a), can(local.m.z), lookup(local.m, "z", 9),
    coalesce("", "x"), coalescelist([], [1]), keys(local.m), values({ b = 1, a = 2 }), length("é1"),
    contains(["a"], "a"), element([1, 2], 3), distinct([1, 1]), compact(["", "a"]), one([]),
    format("%s-%d%%", "a", 1), join(",", ["a", 1]), split(",", "a,,b"), replace("aba", "a", "x"),
    trimspace(" a\n"), chomp("a\n"), indent(2, "a\nb"), trimprefix("ab", "a"), range(1, 3),
    trimsuffix("ab", "b"), ceil(1.2), tostring(1), tonumber("2"), sort(["b", "a"]), anytrue([]),
    yamldecode("a: [1, b]"), jsondecode(jsonencode({ a = null })), fileset(".", "*.tpl"),
    templatefile("${path.module}/a.tpl", { m = { x = 1, y = 2 }, n = 3 }), file("a.tpl"),
    <<-A
      one
        ${"two"}

      %{ if true ~}
      three
      %{ else ~}
      four
      %{ endif ~}
    A
    ,
    <<-B
      a:
      %{~ for v in [1, 2] ~}
        - ${v}
      %{~ endfor ~}
      b
    B
    ,
    <<-C
      a:
      %{ for v in [1, 2] }
        - ${v}
      %{ endfor }
      ${"b"}: 1
    C
  ]
}
)hcl");
  const std::string printed = output_of(
      {"sh", "-ec", R"(cd "$1"; echo 'base64encode(jsonencode(local.it))' | "$2" console)", "sh",
       folder.path("root"), program_path("tofu")});
  const Doc theirs = parse_json(*decode_base64(split(printed, '"').rbegin()[1]), "");
  for (const Path& path : differences(ours, theirs)) {
    ADD_FAILURE() << text_of(path) << ": " << compact(value_at(ours, path)) << " is not "
                  << compact(value_at(theirs, path));
  }
}

TEST_F(Evaluate, WhatIsNotKnownIsNamedAndSparesTheRest) {
  EXPECT_EQ(json_of(R"({ a = "x-${aws_iam_role.api.arn}", b = 1 })"),
            R"({"a":"x-${aws_iam_role.api.arn}","b":1})");
  EXPECT_EQ(json_of("merge({ a = 1 }, var.more, { b = 2 })"), R"({"a":"${var.more}","b":2})");
  EXPECT_EQ(json_of("try(var.more.cpu, 1)"), R"("${var.more.cpu}")");
  EXPECT_EQ(json_of("lookup(merge(var.more), \"cpu\", 1)"), R"("${var.more}")");
  EXPECT_EQ(json_of("var.big ? 1 : 2"), R"("${var.big}")");
  EXPECT_EQ(json_of("var.big && false"), "false");
  EXPECT_EQ(json_of("md5(\"hunter2\")"), R"x("${md5()}")x");
  EXPECT_EQ(json_of("local.it"), R"("${local.it}")");
}

TEST_F(Evaluate, NoFileOutsideTheCheckoutIsRead) {
  const std::string secret = folder.write("secret", "hunter2");
  folder.write("root/main.tf", "");
  output_of({"ln", "-s", secret, folder.path("root/link")});
  for (const std::string& path : {secret, std::string("../secret"), std::string("link")}) {
    EXPECT_EQ(json_of("file(\"" + path + "\")"), R"("${what file() reads}")");
  }
}

TEST_F(Evaluate, AFewLinesCannotAskForEndlessWork) {
  const auto doubling = [](const std::string& open, const std::string& middle,
                           const std::string& close) {
    std::string text = "locals {\nit = local.a0\na25 = \"" + std::string(1000, 'x') + "\"\n";
    for (int at = 0; at < 25; ++at) {
      const std::string next = "local.a" + std::to_string(at + 1);
      text += "a" + std::to_string(at) + " = " + open + next + middle + next + close + "\n";
    }
    return text + "}\n";
  };
  EXPECT_THROW(result_of("locals {\nit = a.b\n}\nresource a b {\ncount = 1e12\n}\n"), Error);
  EXPECT_THAT(compact(result_of(doubling("\"${", "}${", "}\""))),
              testing::HasSubstr("a very large value"));
  EXPECT_THAT(compact(result_of(doubling("[", ",", "]"))),
              testing::HasSubstr("a very large value"));
}

}  // namespace snug::tf::evaluate_test
