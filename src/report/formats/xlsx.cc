#include "report/format.h"
#include "report/workbook/front_sheet.h"
#include "report/workbook/subjects.h"

namespace snug {

std::string render_xlsx(const Report& report, const Terminal& /*terminal*/) {
  std::vector<SheetListing> listings = subject_listings(report);
  std::vector<Sheet> sheets{front_sheet(report, listings)};
  for (SheetListing& listing : listings) sheets.push_back(std::move(listing.sheet));
  return workbook_file(report.title, std::move(sheets));
}

}  // namespace snug
