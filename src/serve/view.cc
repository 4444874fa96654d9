#include "serve/view.h"

#include "report/reports.h"

namespace snug {

Report View::report(ReportShape shape) const {
  const Answer& answer = *status.answer;
  Report made = report_of(std::vector<NamedAnalysis>{{.analysis = answer.analysis}}, shape);
  made.warnings = answer.warnings.messages;
  made.complete = !answer.warnings.incomplete;
  made.generated = generated;
  if (generated) {
    const std::string notice = std::string(kSampleNotice) + " For your own, run 'snug serve -A'.";
    made.sections.insert(made.sections.begin(), {.blocks = {Paragraph{notice, Tone::kCaution}}});
  }
  return made;
}

}  // namespace snug
