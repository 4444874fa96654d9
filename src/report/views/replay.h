#pragma once

#include "report/report.h"
#include "resize/replay.h"

namespace snug {

// The loop beside the others, its kills, and for a page its steps over the usage.
std::vector<Section> replay_sections(const LoopReplay& replay, const History& history,
                                     bool with_charts);
Table flat_replay(const LoopReplay& replay);
Doc replay_document(const LoopReplay& replay);
// Sets `timeline` and `continuous` in an entry of `backtest.containers`.
void add_timeline(Doc& entry, const LoopReplay& replay, const ContainerKey& key);

}  // namespace snug
