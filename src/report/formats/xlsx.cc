#include "report/format.h"
#include "report/views/summary.h"
#include "report/workbook/listing.h"

namespace snug {

std::string render_xlsx(const Report& report, const Terminal& /*terminal*/) {
  const Overview overview = overview_of(report.analyses);
  std::vector<SheetListing> listings = subject_listings(report, overview);
  std::vector<Sheet> sheets{front_sheet(report, overview, listings)};
  for (SheetListing& listing : listings) sheets.push_back(std::move(listing.sheet));
  return workbook_file(report.title, std::move(sheets));
}

}  // namespace snug
