#include <fmt/format.h>
#include "base/yaml.h"
#include "base/yaml_comment.h"
#include "report/reports.h"

namespace snug {
namespace {

Doc withheld_document(const Withheld& one) {
  return Doc::map({{"object", one.object},
                   {"namespace", one.ns},
                   {"workload", text_or_null(one.workload)},
                   {"container", text_or_null(one.container)},
                   {"reason", one.reason}});
}

}  // namespace

Report defaults_report(const AdmissionPlan& plan, const std::string& policy_file) {
  std::string text =
      yaml_comment(fmt::format("Admission objects for the defaults in {}. They fill in what new "
                               "pods leave unset, and change "
                               "no running pod.",
                               policy_file));
  Doc withheld = Doc::list();
  for (const Withheld& one : plan.withheld) {
    text += yaml_comment(one.text());
    withheld.push(withheld_document(one));
  }
  for (const Doc& object : plan.objects) text += "---\n" + to_yaml(object);
  return {
      .title = "Defaults",
      .sections = {{.blocks = {Code{"yaml", text}}}},
      .document = Doc::map(
          {{"defaults",
            Doc::map({{"nodes", plan.nodes}, {"objects", plan.objects}, {"withheld", withheld}})}}),
      .flat = table_of(withheld_document({}), withheld),
      .yaml_file = text};
}

}  // namespace snug
