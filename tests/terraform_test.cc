#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "base/text.h"
#include "fix_fixture.h"

namespace snug::testbed::terraform_test {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr const char* kLimited = R"(resources {
            limits = {
              cpu    = "3" # too low
              memory = "4Gi"
            }
            requests = {
              cpu    = "2"
              memory = "4Gi"
            }
          })";

std::string deployment(const std::string& resources = kLimited, const std::string& head = "",
                       const std::string& name = "\"api\"") {
  return fmt::format(R"(resource "kubernetes_deployment_v1" "api" {{
{}  metadata {{
    name      = {}
    namespace = "shop"
  }}
  spec {{
    template {{
      spec {{
        container {{
          name  = "app"
          image = "api:1"
          {}
        }}
      }}
    }}
  }}
}}
)",
                     head, name, resources);
}

std::string requesting(const std::string& cpu) {
  return "resources {\n            requests = { cpu = " + cpu + " }\n          }";
}

std::string release(const std::string& arguments, const std::string& chart = "./chart") {
  return fmt::format(
      "resource \"helm_release\" \"api\" {{\n  name      = \"api\"\n  namespace = \"shop\"\n"
      "  chart     = \"{}\"\n\n{}}}\n",
      chart, arguments);
}

std::string without(std::string text, const std::string& part, const std::string& instead = "") {
  return text.replace(text.find(part), part.size(), instead);
}

class Terraform : public FixTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("tofu");
    SKIP_WITHOUT("helm");
    folder.write(".git/HEAD", "");
  }

  // In their week, shop/api and shop/web use 200m and 300Mi.
  void write_usage() {
    std::string rows = "timestamp,namespace,workload,container,pod,cpu_cores,memory_bytes\n";
    const std::int64_t end = std::time(nullptr) / 3600 * 3600;
    for (const char* name : {"api", "web"}) {
      for (std::int64_t at = end - 8 * 86400; at < end; at += 300) {
        rows += fmt::format("{},shop,{},app,{}-1,0.2,{}\n", at, name, name, 300 << 20);
      }
    }
    folder.write("usage.csv", rows);
  }

  void write_chart() {
    folder.write("chart/Chart.yaml", "{apiVersion: v2, name: api, version: 1.0.0}");
    folder.write("chart/values.yaml", "resources: {}\n");
    folder.write("chart/templates/api.yaml", R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  template:
    spec:
      containers:
        - {name: app, image: "api:1", resources: {{ toJson .Values.resources }}}
)");
  }

  // What it prints. The files were in OpenTofu's format before, and must be afterwards.
  std::string fixed(const std::string& flags) {
    const std::string check = "'" + program_path("tofu") + "' fmt -check -recursive >&2";
    const SnugResult result =
        shell(check + "; \"$snug\" fix --write -o json " + flags + "; " + check);
    EXPECT_EQ(result.status, 0) << result.errors;
    return result.output;
  }
  std::string without_cpu_limits() { return fixed("-f . --only cpu-limit-set"); }
  std::string with_advice(const std::string& path = ".") {
    write_usage();
    return fixed("--only advice --usage usage.csv -f " + path);
  }

  Doc checked(const std::string& flags = "-f .") const {
    return shell("\"$snug\" check -o json " + flags).json();
  }
  std::vector<std::string> unread() const {
    std::vector<std::string> all;
    const Doc result = checked();
    for (const Doc& input : result["inputs"]) {
      if (input["status"].text() != "read")
        all.push_back(input["name"].text() + ": " + input["reason"].text());
    }
    return all;
  }
  std::vector<std::string> places_of(const std::string& rule) const {
    std::vector<std::string> places;
    const Doc result = checked();
    for (const Doc& one : result["findings"]) {
      if (one["rule"].text() == rule)
        places.push_back(one["file"].text() + ":" + one["line"].text());
    }
    return places;
  }
};

TEST_F(Terraform, AWorkloadLosesTheLineOfItsCpuLimit) {
  folder.write("main.tf", deployment());
  EXPECT_THAT(places_of("cpu-limit-set"), ElementsAre("main.tf:14"));
  without_cpu_limits();
  EXPECT_EQ(file("main.tf"), without(deployment(), "              cpu    = \"3\" # too low\n"));
}

TEST_F(Terraform, AnEmptyLimitsStaysSinceTheProviderWouldKeepTheOldOnes) {
  folder.write("main.tf",
               deployment("resources {\n            limits = { cpu = \"1\" }\n          }"));
  without_cpu_limits();
  EXPECT_THAT(file("main.tf"),
              HasSubstr("limits = {}\n            requests = {\n              cpu = \"1\"\n"));
}

TEST_F(Terraform, AContainerWithNoResourcesGetsABlock) {
  folder.write("main.tf", deployment("tty   = true"));
  with_advice();
  EXPECT_THAT(file("main.tf"),
              ContainsRegex("true\n\n +resources \\{\n +requests = \\{\n +cpu    = \"2..m\"\n"));
}

TEST_F(Terraform, WindowsLineEndsAndTheByteOrderMarkStay) {
  const auto on_windows = [](const std::string& text) {
    return "\xEF\xBB\xBF" + join(split(text, '\n'), "\r\n");
  };
  folder.write("main.tf", on_windows(deployment("resources {\nlimits = {\ncpu = 1\n}\n}")));
  shell("fix -f . --write");
  const std::string after = file("main.tf");
  EXPECT_THAT(after, HasSubstr("requests = {\r\n"));
  EXPECT_TRUE(after.starts_with("\xEF\xBB\xBF"));
  EXPECT_EQ(std::ranges::count(after, '\r'), std::ranges::count(after, '\n'));
}

TEST_F(Terraform, ANumberIsEditedInTheFileThatGivesIt) {
  folder.write("modules/app/main.tf", "variable \"cpu\" {}\n" + deployment(requesting("var.cpu")));
  folder.write("prod/main.tf",
               "variable \"size\" {\n  default = \"1\"\n}\n"
               "module \"api\" {\n  source = \"../modules/app\"\n  cpu    = var.size\n}\n");
  folder.write("prod/terraform.tfvars", "size = \"2\"\n");
  EXPECT_THAT(row_names(checked()), ElementsAre("api/app"));
  with_advice();
  EXPECT_THAT(file("prod/terraform.tfvars"), ContainsRegex("size = \"2..m\""));
  EXPECT_THAT(file("prod/main.tf"), HasSubstr("default = \"1\""));
}

TEST_F(Terraform, ALiteralThatSomethingElseUsesStays) {
  const std::string text = "locals {\n  cpu = \"2\"\n}\n" + deployment(requesting("local.cpu")) +
                           "resource \"aws_batch_job\" \"x\" {\n  vcpus = md5(local.cpu)\n}\n";
  folder.write("main.tf", text);
  EXPECT_THAT(with_advice(), HasSubstr("aws_batch_job.x"));
  EXPECT_THAT(file("main.tf"), HasSubstr("cpu = \"2\""));
}

TEST_F(Terraform, AVariableOfTheTypeNumberIsNotGivenAString) {
  folder.write("main.tf", "variable \"cpu\" {\n  type    = number\n  default = 2\n}\n" +
                              deployment(requesting("var.cpu")));
  with_advice();
  EXPECT_THAT(file("main.tf"), Not(ContainsRegex("default = \"")));
}

TEST_F(Terraform, AModuleOfTwoEnvironmentsLosesItsLimitButTakesNoHistoryOfOne) {
  folder.write("modules/app/main.tf", deployment());
  for (const char* root : {"prod/main.tf", "staging/main.tf"}) {
    folder.write(root, "module \"api\" {\n  source = \"../modules/app\"\n}\n");
  }
  for (const char* path : {".", "staging", "modules", "staging -f modules"}) {
    with_advice(path);
    EXPECT_THAT(file("modules/app/main.tf"),
                HasSubstr("cpu    = \"2\"\n              memory = \"4Gi\""))
        << path;
  }
  folder.write("modules/app/main.tf", deployment());
  without_cpu_limits();
  EXPECT_THAT(file("modules/app/main.tf"), Not(HasSubstr("\"3\"")));
}

TEST_F(Terraform, EachInstanceOfAForEachGetsItsOwnNumber) {
  folder.write("main.tf", deployment(requesting("each.value"),
                                     "  for_each = { api = \"2\", idle = \"3\" }\n", "each.key"));
  EXPECT_THAT(row_names(checked()), ElementsAre("api/app", "idle/app"));
  write_usage();
  shell("\"$snug\" fix -f . --usage usage.csv --write");
  EXPECT_THAT(file("main.tf"), HasSubstr("idle = \"3\""));
}

TEST_F(Terraform, TextThatMayServeOtherEnvironmentsIsNotCut) {
  folder.write("workspaces/main.tf",
               deployment(requesting("\"2\""), "  count = terraform.workspace == \"x\" ? 0 : 1\n"));
  folder.write("files/main.tf", deployment(requesting("\"2\"")));
  folder.write("files/vars/prod.tfvars", "region = \"a\"\n");
  folder.write("modules/unused/main.tf", deployment(requesting("\"2\"")));
  folder.write("repeated/main.tf", deployment(requesting("\"2\""), "  for_each = data.a.b.c\n"));
  for (const std::string root : {"workspaces", "files", "modules/unused", "repeated"}) {
    EXPECT_THAT(with_advice(root), HasSubstr("may serve several environments")) << root;
    EXPECT_THAT(file(root + "/main.tf"), HasSubstr("cpu = \"2\"")) << root;
  }
}

TEST_F(Terraform, AnAutoscalerMovesWithItsRequestOrElseHoldsIt) {
  const auto scaler = [](const std::string& percent) {
    return R"(resource "kubernetes_horizontal_pod_autoscaler_v2" "api" {
  metadata {
    name      = "api"
    namespace = kubernetes_deployment_v1.api.metadata[0].namespace
  }
  spec {
    max_replicas = 9
    scale_target_ref {
      kind = "Deployment"
      name = kubernetes_deployment_v1.api.metadata.0.name
    }
    metric {
      type = "Resource"
      resource {
        name = "cpu"
        target {
          type                = "Utilization"
          average_utilization = )" +
           percent + "\n        }\n      }\n    }\n  }\n}\n";
  };
  folder.write("main.tf", deployment(requesting("\"2\"")));
  folder.write("hpa.tf", scaler("data.a.b.percent"));
  EXPECT_THAT(with_advice(), HasSubstr("data.a.b.percent is not known"));
  EXPECT_THAT(file("main.tf"), HasSubstr("cpu = \"2\""));

  folder.write("other/app/main.tf", deployment(requesting("\"2\"")));
  folder.write("other/main.tf", "module \"app\" {\n  source = \"./app\"\n}\n" + scaler("50"));
  with_advice("other/app");
  EXPECT_THAT(file("other/app/main.tf"), HasSubstr("cpu = \"2\""));
  shell("rm -r other");

  folder.write("hpa.tf", scaler("50"));
  with_advice();
  EXPECT_THAT(file("main.tf"), ContainsRegex("cpu = \"[45]..m\""));
}

TEST_F(Terraform, ALimitRangeKeepsTheCpuLimit) {
  folder.write("main.tf", deployment() + R"(resource "kubernetes_limit_range" "usual" {
  metadata {
    name      = "usual"
    namespace = "shop"
  }
  spec {
    limit {
      type    = "Container"
      default = { cpu = "500m" }
    }
  }
}
)");
  EXPECT_THAT(without_cpu_limits(), HasSubstr("LimitRange usual"));
  EXPECT_THAT(file("main.tf"), HasSubstr("\"3\""));
}

TEST_F(Terraform, WhatTerraformIgnoresIsNotEdited) {
  const std::string text =
      deployment(kLimited,
                 "  lifecycle {\n    ignore_changes = "
                 "[spec[0].template[0].spec[0].container[0].resources]\n  }\n");
  folder.write("main.tf", text);
  EXPECT_THAT(without_cpu_limits(), HasSubstr("ignore_changes"));
  EXPECT_EQ(file("main.tf"), text);
}

TEST_F(Terraform, ManifestsAreEditedAsHclAndAsYaml) {
  const std::string text = R"(resource "kubernetes_manifest" "api" {
  manifest = {
    "apiVersion" = "v1"
    "kind"       = "Pod"
    "metadata"   = { "name" = "api" }
    "spec" = {
      "containers" = [{ "name" = "app", "resources" = { "limits" = { "cpu" = 1, "memory" = "1Gi" }, "requests" = { "cpu" = 0.5 } } }]
    }
  }
}
resource "kubectl_manifest" "web" {
  yaml_body = <<-YAML
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers:
        - name: app
          image: ${aws_ecr_repository.web.repository_url}:1
          resources:
            limits:
              cpu: 250m
              memory: 1Gi # enough
  YAML
}
)";
  folder.write("main.tf", text);
  EXPECT_THAT(places_of("cpu-limit-set"), UnorderedElementsAre("main.tf:7", "main.tf:22"));
  without_cpu_limits();
  EXPECT_EQ(file("main.tf"),
            without(without(without(text, "\"cpu\" = 1, "), "              cpu: 250m\n"),
                    "  YAML\n", "            requests:\n              cpu: 250m\n  YAML\n"));
}

TEST_F(Terraform, SettingsAreEditedRemovedAndAddedInTheirOwnStyle) {
  write_chart();
  const auto block = [](const std::string& name, const std::string& value) {
    return fmt::format("  set {{\n    name  = \"resources.{}\"\n    value = {}\n  }}\n", name,
                       value);
  };
  folder.write("main.tf", release(block("limits.cpu", "3")));
  without_cpu_limits();
  EXPECT_EQ(file("main.tf"), release(block("requests.cpu", "\"3\"")));

  folder.write("main.tf",
               release("  set = [\n    { name = \"resources.requests.cpu\", value = 2 }\n  ]\n"));
  with_advice();
  EXPECT_THAT(file("main.tf"),
              ContainsRegex("value = \"2..m\" \\},\n    \\{ name = \"resources.requests.memory\", "
                            "value = \"3..Mi\" \\},\n  \\]"));
}

TEST_F(Terraform, ValuesAreEditedInEachFormAroundWhatIsComputed) {
  write_chart();
  const std::string yaml = "resources:\n  requests:\n    cpu: 2 # cores\n    memory: 4Gi\n";
  const std::string role = "role: ${role}\n%{ if role != \"\" ~}\nirsa: true\n%{ endif ~}\n";
  const std::pair<std::string, std::string> forms[] = {
      {"file(\"${path.module}/plain.yaml\")", "plain.yaml"},
      {"templatefile(\"template.yaml\", { role = aws_iam_role.api.arn })", "template.yaml"},
      {"templatefile(\"filled.yaml\", { cpu = 2 })", "main.tf"},
      {"<<E\nrole: ${aws_iam_role.api.arn}\n" + yaml + "E\n  ", "main.tf"},
      {"yamlencode({ role = aws_iam_role.api.arn, resources = { requests = { cpu = 2 } } })",
       "main.tf"},
      {"\"resources: {requests: {cpu: \\\"2\\\"}}\\n\"", "main.tf"}};
  for (const auto& [values, edited] : forms) {
    shell("rm -f *.yaml");
    if (contains(values, "plain")) folder.write("plain.yaml", yaml);
    if (contains(values, "template.yaml")) folder.write("template.yaml", role + yaml);
    if (contains(values, "filled")) folder.write("filled.yaml", without(yaml, "2 #", "${cpu} #"));
    folder.write("main.tf", release("  values = [" + values + "]\n"));
    EXPECT_THAT(unread(), IsEmpty()) << values;
    with_advice();
    EXPECT_THAT(file(edited), ContainsRegex("cpu[ :=\\\"]+(2..m|0\\.2)")) << values;
  }
}

TEST_F(Terraform, AReleaseWithNoValuesGetsSome) {
  write_chart();
  folder.write("main.tf", release("  wait = true\n"));
  with_advice();
  EXPECT_THAT(file("main.tf"), HasSubstr("  values = [yamlencode({\n    resources = {\n"));
  EXPECT_EQ(file("chart/values.yaml"), "resources: {}\n");
}

TEST_F(Terraform, WhatAReleaseHidesHoldsItsCutAndIsNeitherRunNorShown) {
  write_chart();
  folder.write("post.sh", "#!/bin/sh\ntouch ran\n");
  const std::string cpu =
      "  set {\n    name  = \"resources.requests.cpu\"\n    value = \"2\"\n  }\n";
  for (const char* hidden :
       {"  values = [data.a.b.text]\n", "  postrender {\n    binary_path = \"./post.sh\"\n  }\n",
        "  set_sensitive {\n    name  = \"autoscaling.enabled\"\n    value = \"hunter2\"\n  }\n"}) {
    folder.write("main.tf", release(cpu + hidden));
    with_advice();
    EXPECT_THAT(file("main.tf"), HasSubstr("value = \"2\"")) << hidden;
    EXPECT_THAT(to_json(checked()), Not(HasSubstr("hunter2")));
  }
  EXPECT_EQ(shell("test ! -e ran").status, 0);
}

TEST_F(Terraform, TheValuesOfAnAbsentChartAreMendedInEveryInstance) {
  const std::string limit = "        cpu    = \"3\"\n";
  const std::string text = release(
      "  values = [yamlencode({\n    resources = {\n      requests = { cpu = \"2\" }\n      limits "
      "= {\n" +
          limit + "        memory = \"1Gi\"\n      }\n    }\n  })]\n",
      "oci://charts.example.org/api");
  folder.write("modules/api/main.tf", text);
  for (const char* root : {"prod/main.tf", "staging/main.tf"}) {
    folder.write(root, "module \"api\" {\n  source = \"../modules/api\"\n}\n");
  }
  without_cpu_limits();
  EXPECT_EQ(file("modules/api/main.tf"), without(text, limit));
}

TEST_F(Terraform, EachCoreDnsAddonIsCheckedAndEditedWhereItStands) {
  folder.write("a/main.tf", R"(resource "aws_eks_addon" "dns" {
  addon_name           = "coredns"
  configuration_values = <<-JSON
    {
      "computeType": "Fargate"
    }
  JSON
}
)");
  folder.write("b/main.tf", R"(module "eks" {
  source = "terraform-aws-modules/eks/aws"
  addons = {
    coredns = {
      configuration_values = jsonencode({
        replicaCount = 1 # for now
      })
    }
    vpc-cni = { configuration_values = jsonencode({ resources = {} }) }
  }
}
)");
  folder.write("d/main.tf",
               "module \"eks\" {\n  source = \"a/eks/aws\"\n  addons = {\n    coredns    = { "
               "most_recent = true, preserve = true }\n    "
               "kube-proxy = {}\n  }\n}\n");
  folder.write("c/main.tf",
               "resource \"aws_eks_addon\" \"dns\" {\n  addon_name = \"coredns\"\n}\n");
  EXPECT_THAT(places_of("dns-single-replica"), ElementsAre("b/main.tf:4"));
  EXPECT_THAT(unread(), ElementsAre(HasSubstr("vpc-cni: Its values set resources")));
  EXPECT_EQ(shell("\"$snug\" dns -f . -o json").json()["dns"].children().size(), 4);
  fixed("-f .");
  EXPECT_THAT(file("a/main.tf"), HasSubstr("\"cpu\": \"250m\""));
  EXPECT_THAT(file("b/main.tf"), HasSubstr("replicaCount = 2 # for now"));
  EXPECT_THAT(file("c/main.tf"), HasSubstr("configuration_values = jsonencode({\n"));
  EXPECT_THAT(file("d/main.tf"), HasSubstr("coredns = {\n      most_recent = true\n"));
  EXPECT_THAT(places_of("dns-autoscaling-off"), IsEmpty());
  EXPECT_EQ(shell("\"$snug\" check -f a --workload coredns").status, 0);
  EXPECT_EQ(shell("\"$snug\" check -f a -n shop").status, 2);
}

TEST_F(Terraform, WhatCannotBeReadIsNamed) {
  folder.write("a/main.tf",
               "variable \"cpu\" {\n  default = \"1\"\n}\n" + deployment(requesting("var.cpu")));
  folder.write("a/prod.tfvars", "cpu = \"4\"\n");
  folder.write("b/main.tf.json", R"({"resource": {"helm_release": {"api": {"name": "api"}}}})");
  folder.write("c/terragrunt.hcl", "inputs = {\n  requests = { cpu = 1 }\n}\n");
  folder.write("d/main.tf",
               "module \"addons\" {\n  source = \"aws-ia/eks-blueprints-addons/aws\"\n}\n");
  folder.write("e/main.tf", deployment());
  folder.write("e/override.tf", "resource \"kubernetes_deployment_v1\" \"api\" {}\n");
  EXPECT_THAT(
      unread(),
      ElementsAre(HasSubstr("var.cpu is not known"), HasSubstr("in JSON"), HasSubstr("Terragrunt"),
                  HasSubstr("addons: It seems to deploy"), HasSubstr("override file")));
}

TEST_F(Terraform, ABrokenFileFailsTheRunOnlyIfItBearsOnKubernetes) {
  folder.write("app/main.tf", deployment());
  folder.write("skeleton/main.tf", "resource {{ name }}\n");
  EXPECT_EQ(shell("\"$snug\" check -f .").status, 0);
  folder.write("app/more.tf", "\nresource \"helm_release\" \"x\" {\n");
  const SnugResult result = shell("\"$snug\" check -f .");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.errors, HasSubstr("app/more.tf:2: this block has no end"));
}

}  // namespace snug::testbed::terraform_test
