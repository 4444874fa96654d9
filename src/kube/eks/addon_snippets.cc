#include <fmt/format.h>

#include "base/json.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/eks/addon.h"

namespace snug {
namespace {

// JSON with a line for each key, as it would stand two spaces into a block.
std::string literal(const Doc& values) {
  std::vector<std::string> lines;
  for (const Doc& entry : values) {
    lines.push_back(fmt::format("    {}: {}", compact(entry.key()), compact(entry)));
  }
  return "{\n" + join(lines, ",\n") + "\n  }";
}

// HCL reads JSON, except that its strings are templates and it lacks two of the escapes.
std::string as_hcl(std::string_view json) {
  std::string text;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const std::string_view pair = json.substr(at, 2);
    if (pair == "${" || pair == "%{") {
      // Not doubled, which would run together with a "$" before it.
      text += pair == "${" ? "\\u0024" : "\\u0025";
    } else if (json[at] == '\\') {
      text += pair == "\\b" ? "\\u0008" : pair == "\\f" ? "\\u000c" : pair;
      ++at;
    } else {
      text += json[at];
    }
  }
  return text;
}

std::string aws_cli(const Doc& values, const Addon& addon, const std::string& cluster,
                    const std::string& version) {
  const std::string which =
      fmt::format("--cluster-name {}{} --addon-name coredns", shell_word(cluster),
                  addon.region.empty() ? "" : " --region " + shell_word(addon.region));
  std::string update = fmt::format(
      "aws eks update-addon {} \\\n"
      "  {}--resolve-conflicts PRESERVE \\\n"
      "  --configuration-values {}\n",
      which, version.empty() ? "" : "--addon-version " + version + " ",
      shell_word(compact(values)));
  if (addon.values) return update;
  // An update replaces all the values, and those of today were not read.
  return fmt::format(
      "if [ \"$(aws eks describe-addon {} \\\n"
      "  --query addon.configurationValues --output text)\" = None ]; then\n"
      "{}"
      "else\n"
      "  echo 'It may have values of its own: give them to snug dns --addon-config.' >&2; false\n"
      "fi\n",
      which, update);
}

std::string eksctl(const Doc& values, const std::string& version) {
  Doc entry = Doc::map({{"name", "coredns"}});
  if (!version.empty()) entry.set("version", version);
  entry.set("resolveConflicts", "preserve");
  entry.set("configurationValues", compact(values) + "\n");
  return to_yaml(Doc::map({{"addons", Doc::list({entry})}}));
}

std::string terraform(const Doc& values, const std::string& cluster, const std::string& version) {
  return fmt::format(
      "resource \"aws_eks_addon\" \"coredns\" {{\n"
      "  cluster_name                = {}\n"
      "  addon_name                  = \"coredns\"\n"
      "{}"
      "  resolve_conflicts_on_update = \"PRESERVE\"\n"
      "  configuration_values = jsonencode({})\n"
      "}}\n",
      as_hcl(compact(cluster)),
      version.empty() ? "" : "  addon_version               = \"" + version + "\"\n",
      as_hcl(literal(values)));
}

std::string cdk(const Doc& values, const std::string& version) {
  return fmt::format(
      "new blueprints.addons.CoreDnsAddOn(\"{}\", {{\n  configurationValues: {},\n}})\n",
      version.empty() ? "auto" : version, literal(values));
}

}  // namespace

std::vector<Snippet> addon_snippets(const Doc& values, const Addon& addon,
                                    const std::string& version) {
  const std::string cluster = addon.cluster.empty() ? "CLUSTER_NAME" : addon.cluster;
  return {
      {"json", "configurationValues", "json", to_json(values)},
      {"aws_cli", "With the AWS CLI", "sh", aws_cli(values, addon, cluster, version)},
      {"eksctl", "In eksctl's ClusterConfig, for 'eksctl update addon -f'", "yaml",
       eksctl(values, version)},
      {"terraform", "With Terraform", "hcl", terraform(values, cluster, version)},
      {"cdk", "With CDK blueprints", "typescript", cdk(values, version)},
  };
}

}  // namespace snug
