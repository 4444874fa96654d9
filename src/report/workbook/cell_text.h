#pragma once

#include <vector>

#include "report/workbook/sheet.h"

namespace snug {

// Makes every text one that Excel takes and shows as it is. A byte that cannot be shown is spelled
// "\x1b", and what a cell has no room for goes on in a last sheet.
void fit_texts(std::vector<Sheet>& sheets);

}  // namespace snug
