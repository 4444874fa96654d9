#include <fmt/format.h>

#include "base/os/files.h"
#include "cli/call.h"
#include "engine/snapshots.h"

namespace snug {
namespace {

FlagGroup saving_flags() {
  FlagGroup group = output_flags();
  group.title = "Saving";
  group.own(flag::kOut).help = "The snapshot to write. It is required";
  return group;
}

Report receipt(const Snapshot& snapshot, const std::string& path, std::size_t size) {
  const History& history = snapshot.history;
  const Inventory& inventory = snapshot.inventory;
  const std::optional<Window> span = data_span(history);
  const std::string held = !span ? "no history"
                                 : fmt::format("the history of {} from {} to {}",
                                               count_of(std::ssize(history.summaries), "container"),
                                               format_time(span->start), format_time(span->end));
  const Doc facts = Doc::map({{"file", path},
                              {"bytes", size},
                              {"taken_at", format_rfc3339(snapshot.taken_at)},
                              {"workloads", snapshot.history_of.size()},
                              {"pods", inventory.pods.size()},
                              {"nodes", inventory.nodes.size()},
                              {"containers_with_history", history.summaries.size()}});
  const Paragraph saved{fmt::format(
      "Saved {}, {}, {} and {} in {} ({}).", count_of(std::ssize(snapshot.history_of), "workload"),
      count_of(std::ssize(inventory.pods), "pod"), count_of(std::ssize(inventory.nodes), "node"),
      held, path, format_memory(static_cast<double>(size)))};
  return {.title = "Snapshot",
          .sections = {{.blocks = {saved}}},
          .document = Doc::map({{"snapshot", facts}}),
          .flat = table_of(facts, Doc::list({facts}))};
}

Report run_snapshot(Call& call) {
  const std::string path = call.flags.value(flag::kOut);
  if (path.empty() || path == "-") {
    throw Error("a snapshot needs a file to go in", "Add --out before.snug");
  }
  call.keep_inputs();
  const Snapshot snapshot = take_snapshot(call.request, call.env, call.warnings);
  const std::string bytes = encode_snapshot(snapshot);
  write_file(path, bytes);
  return receipt(snapshot, path, bytes.size());
}

}  // namespace

Command snapshot_command() {
  return {
      .name = "snapshot",
      .summary = "Save objects and history in one file",
      .description =
          "Saves the objects and the summaries of their history in one file, which compare and "
          "any command's --snapshot read. It holds no environment values, commands or logins.",
      .examples = {{"Every namespace, before a rollout", "-A --out before.snug"},
                   {"Four weeks of one namespace", "-n shop --history 4w --out shop.snug"}},
      .flags = {scope_flags(), object_flags(), history_flags(), saving_flags()},
      .run = run_snapshot,
      .writes_own_file = true,
  };
}

}  // namespace snug
